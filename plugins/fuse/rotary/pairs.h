/* Pairs: a rotary embedding turns the elements of the last axis two at a time. A pair is either
 * two neighbours, or the elements at one place of the two halves. */
#ifndef PLUGINS_FUSE_ROTARY_PAIRS_H
#define PLUGINS_FUSE_ROTARY_PAIRS_H

#include <onnxpare/plugin.h>

/* A value that is put together from the first and the second elements of its pairs. */
struct join {
    pare_value *first;
    pare_value *second;
    bool is_interleaved;
};

/* The stretch of a value's last axis that is taken apart into those. */
struct pairs {
    pare_value *source;
    int64_t start;
    int64_t count;
};

/* Reads the result of a Concat of two halves, or of two values that are stacked and flattened. */
bool join_of(const pare_value *value, struct join *join);
/* Whether the join's two values are the first and the second elements of the same pairs. */
bool pairs_of(const struct join *join, struct pairs *pairs);
/* Whether the value is the stretch that holds just these pairs. */
bool holds_pairs(pare_value *value, const struct pairs *pairs);
/* The size of the value, if it is the stretch that follows these pairs; else 0. */
int64_t size_of_rest(pare_value *value, const struct pairs *pairs);

/* The second element of each pair of a table is provably the first times this: 1 or -1. Else 0. */
int sign_within_pairs(const pare_value *table, int64_t count, bool is_interleaved);

#endif
