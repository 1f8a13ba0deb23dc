/* Heads: [batch, heads, length, size] values that were parted from a [batch, length, width]. */
#ifndef PLUGINS_SUPPORT_ATTENTION_HEADS_H
#define PLUGINS_SUPPORT_ATTENTION_HEADS_H

#include "support/attention/equalities.h"

struct heads {
    int64_t count;
    int64_t size;

    /* Element i of head h is at `start + h * stride + i` of each row of `source`. */
    pare_value *source; /* [batch, length, width], or [batch, length, heads, size] */
    int64_t start;
    int64_t stride;
    int64_t width; /* of a row */

    pare_node *split; /* the Split along the heads that the value comes from, if any */
};

/* False when the value is not provably made that way, by nodes that serve no other reader. */
bool heads_of(const struct equalities *equalities, const pare_value *value, struct heads *heads);

/* Where a block's [batch, heads, length, size] result next has its heads side by side: as
 * [batch, length, heads * size] or, failing that, as [batch, length, heads, size]. Else NULL. */
pare_value *joined_heads(const struct equalities *equalities, const pare_value *result);
/* Replaces that value by a [batch, length, heads * size]. */
void replace_joined_heads(pare_match *m, pare_value *joined, pare_value *flat, int64_t count,
                          int64_t size);

#endif
