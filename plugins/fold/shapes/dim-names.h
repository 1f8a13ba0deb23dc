/* Names for the dims that a file declares. One name stands for one dim.
 *
 * What is named depends only on the order of the calls, so a model whose names came from here
 * gets the same ones again.
 */
#ifndef PLUGINS_FOLD_SHAPES_DIM_NAMES_H
#define PLUGINS_FOLD_SHAPES_DIM_NAMES_H

#include "support/graph/map.h"

/* Starts as zeros but for the first two members, and lasts until the callback returns. */
struct dim_names {
    pare_match *m;
    bool are_placeholders; /* every name is `unk__` and a number, as ONNX calls an unknown size */
    struct map owners;     /* what each name stands for */
    struct map aliases;    /* the names of dims that cannot go by their own text */
    size_t next_number;
};

/* Keeps the names in a declaration that stays from being given to other dims. False when
 * one of them may also stand for another size. */
bool dim_names_reserve(struct dim_names *names, const pare_type *declared,
                       const pare_type *inferred);
/* The dim as a file can hold it: a constant, a name such as "past + seq", or a numbered one.
 * Each `variant` but 0 gives the dim another name. */
pare_dim dim_names_spell(struct dim_names *names, pare_dim dim, uint64_t variant);
/* Whether the dim can be written without making up a name. */
bool dim_has_text(pare_dim dim);

#endif
