/* The operands of a Slice, in any opset. */
#ifndef PLUGINS_SUPPORT_AXES_SLICE_H
#define PLUGINS_SUPPORT_AXES_SLICE_H

#include <onnxpare/plugin.h>

struct slice {
    int count;
    int64_t axes[PARE_MAX_RANK]; /* distinct, and not negative */
    int64_t steps[PARE_MAX_RANK];
    pare_dim starts[PARE_MAX_RANK]; /* as written, so not clamped; some may be unknown */
    pare_dim ends[PARE_MAX_RANK];
};

/* False for another node, and when the axes or the steps are not known. */
bool slice_read(const pare_node *node, struct slice *slice);
/* Whether entry `i` of the node's operands provably takes all of its axis, in order. */
bool slice_takes_whole_axis(const pare_node *node, const struct slice *slice, int i);
/* An index into an axis of this size, counted from the front. Unknown when its sign is, and when
 * it may lie before the first element. */
pare_dim index_from_front(pare_dim index, pare_dim size);

#endif
