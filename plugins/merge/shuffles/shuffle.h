/* Shuffles: where a chain of reshapes and Transposes takes the elements of a tensor.
 *
 * The axes are cut into factors that every node of the chain leaves whole. A reshape then only
 * groups the factors anew, and a Transpose reorders the groups. Axes of size 1 have no factor.
 */
#ifndef PLUGINS_MERGE_SHUFFLES_SHUFFLE_H
#define PLUGINS_MERGE_SHUFFLES_SHUFFLE_H

#include "support/axes/permutation.h"

enum { MAX_SHUFFLE_FACTORS = 2 * PARE_MAX_RANK };

struct factor {
    pare_dim size;
    int place;       /* among the factors, in the source */
    int source_axis; /* that it is part of, in the source */
    int axis;        /* that it is part of now */
};

struct shuffle {
    int count;
    struct factor factors[MAX_SHUFFLE_FACTORS]; /* in their present order */
};

/* Each is false when the factors cannot be followed. */
bool shuffle_start(struct shuffle *shuffle, const pare_value *source);
bool shuffle_follow(struct shuffle *shuffle, const pare_node *node);

/* The Transpose of `source` that puts its elements in the present order, if there is one. Where
 * it can, it gives the shape of `result` too. */
bool shuffle_as_first_transpose(const struct shuffle *shuffle, const pare_value *source,
                                const pare_value *result, struct permutation *permutation);
/* The Transpose that gives `result` from a reshaped source, if there is one. */
bool shuffle_as_last_transpose(const struct shuffle *shuffle, const pare_value *result,
                               struct permutation *permutation);

#endif
