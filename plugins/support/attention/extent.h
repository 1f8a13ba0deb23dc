/* The extent of an attention block: the shape of its weights, [batch, heads, rows, columns] or
 * [batch, rows, columns]. Its parts may reach that shape by broadcasting, which the fused
 * operators do for few of their axes. */
#ifndef PLUGINS_SUPPORT_ATTENTION_EXTENT_H
#define PLUGINS_SUPPORT_ATTENTION_EXTENT_H

#include "support/attention/block.h"
#include "support/attention/equalities.h"
#include "support/axes/axis-set.h"

struct extent {
    pare_match *m;
    const struct equalities *equalities;
    const struct attention_block *block;
    int rank;
};

/* The size of an axis of the value, as broadcasting lines it up with that of the extent. */
pare_dim aligned_size(const struct extent *extent, const pare_value *value, int axis);
/* Those of `axes` on which the value may be smaller than the extent. */
axis_set short_axes(const struct extent *extent, const pare_value *value, axis_set axes);
/* Drafts the size of an axis of the extent, as a list of one. */
pare_value *draft_full_size(const struct extent *extent, int axis);
/* Drafts an Expand that gives these axes their full sizes; with no axes, gives `value`. */
pare_value *draft_widened(const struct extent *extent, pare_value *value, axis_set axes);
/* The same for keys that are no longer transposed, where `axes` are those of the block's. */
pare_value *draft_widened_keys(const struct extent *extent, pare_value *keys, axis_set axes);
/* Whether the block's Reshapes provably keep its rows, and bring the scores back to their shape. */
bool reshapes_keep_extent(const struct extent *extent);

#endif
