/* Arguments that name a part of the model, such as `x:1,3,224,224`. */
#ifndef PLUGINS_SUPPORT_ARGUMENTS_ARGUMENT_H
#define PLUGINS_SUPPORT_ARGUMENTS_ARGUMENT_H

#include "support/arguments/problem.h"

#include <onnxpare/plugin.h>

/* The input that `NAME:REST` names, with `rest` set. Both parts may hold colons. */
pare_value *argument_input(const pare_graph *graph, const char *item, const char **rest,
                           struct problem *problem);

/* The type of the tensors in a sequence, an optional or a map; any other type itself. */
const pare_type *innermost_type(const pare_type *type);

/* A size of -1 is left open. */
struct shape_argument {
    int rank;
    int64_t sizes[PARE_MAX_RANK];
};

/* Reads one size. Returns where it ends, or NULL when there is none. */
const char *argument_size(const char *text, int64_t *size);
/* Reads `1,3,224,224`; empty text is the shape of a scalar. */
bool argument_shape(const char *text, struct shape_argument *shape, struct problem *problem);
/* Whether the input is a tensor whose declared rank and fixed dims allow the shape. */
bool argument_shape_fits(const struct shape_argument *shape, const pare_value *input,
                         struct problem *problem);

#endif
