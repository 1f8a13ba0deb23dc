/* What the core needs of dims beyond the public API: their pool, and their symbols' scopes. */
#ifndef CORE_DIM_DIM_H
#define CORE_DIM_DIM_H

#include "base/arena.h"

#include <onnxpare/dim.h>

/* Interns one model's expressions. Running out of memory marks the arena as failed. */
struct dim_pool *dim_pool_new(struct arena *arena);
void dim_pool_free(struct dim_pool *pool);

/* The symbol of a `dim_param`. Its depth is 0. */
pare_dim dim_named(struct dim_pool *pool, const char *name);
/* The nameless symbol for one axis of one value. It has a meaning only in graphs of this depth
 * or deeper. Equal arguments give the same symbol. */
pare_dim dim_of_axis(struct dim_pool *pool, size_t value_id, int axis, int depth);
/* The greatest depth of the dim's symbols; 0 when it has none. */
int dim_depth(pare_dim dim);
/* Whether the dim is known, has a meaning at this depth, and is no negative constant. */
bool dim_is_size_at(pare_dim dim, int depth);
/* Like pare_dim_same, but an unknown dim is identical to another. */
bool dim_identical(pare_dim a, pare_dim b);

/* Learning. Dims that are worked out afterwards make use of it. */

/* Allows learning about the symbol of an input's axis. Returns what is known of that size. */
pare_dim dim_of_input_axis(pare_dim symbol);
/* These take in what holds in every run, and return whether it was of use and is new. */
bool dim_learn_equal(pare_dim a, pare_dim b);
bool dim_learn_nonzero(pare_dim dim);
/* Brings the bounds of all dims in line with what is learned. */
void dim_pool_update_ranges(struct dim_pool *pool);
/* After this, dims that were worked out with what had been learned must be worked out again. */
void dim_pool_forget(struct dim_pool *pool);

#endif
