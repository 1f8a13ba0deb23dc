/* Repeats: values that hold each slice of an axis several times in a row, as grouped-query
 * attention does with the heads of its keys and values. */
#ifndef PLUGINS_SUPPORT_ATTENTION_REPEAT_H
#define PLUGINS_SUPPORT_ATTENTION_REPEAT_H

#include "support/axes/permutation.h"

enum { MAX_REPEAT_STEPS = 4 };

struct repeat {
    int64_t slices; /* before the repeat */
    int64_t times;
    int axis; /* of the value that was asked about */

    /* The dims of that value without the repeat. An Expand may also broadcast other axes, and
     * where it might, the dim here is not provably that of the value. */
    pare_dim dims[PARE_MAX_RANK];

    pare_node *copier; /* the Gather, Expand or Tile */
    int copied_axis;   /* `axis`, before the steps */
    /* What a Transpose right behind the copier does to the joined axes; of rank 0 without one. */
    struct permutation early_move;
    /* The Transposes and constant factors between the repeat and the value, last one first. */
    pare_node *steps[MAX_REPEAT_STEPS];
    int step_count;
};

/* False when the value is not provably a repeat, or anything else reads its elements. */
bool repeat_of(const pare_value *value, struct repeat *repeat);
/* Drafts the value without the repeat. With `broadcasts`, its other axes get their full sizes. */
pare_value *draft_unrepeated(pare_match *m, const struct repeat *repeat, bool broadcasts);

#endif
