/* The value of an input, as a user writes it. */
#ifndef PLUGINS_EDIT_VALUES_LITERAL_H
#define PLUGINS_EDIT_VALUES_LITERAL_H

#include "support/arguments/problem.h"

#include <onnxpare/plugin.h>

/* A tensor that fits the input's declaration, from `16000`, `2,3`, `true` or the path of a .npy
 * file. One number fills the input. NULL, with `problem` set, when there is no such tensor. */
const pare_tensor *literal_for(pare_match *m, const pare_value *input, const char *text,
                               struct problem *problem);

#endif
