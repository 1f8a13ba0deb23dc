/* Cuts: values that are one stretch of one axis of another, by a Slice, a Split or a Gather. */
#ifndef PLUGINS_SUPPORT_CUT_H
#define PLUGINS_SUPPORT_CUT_H

#include <onnxpare/plugin.h>

/* Passes compare no more cuts of one value, or operands of one Concat, to stay linear. */
enum { MAX_CUTS = 256 };

struct cut {
    pare_value *source;
    int64_t axis; /* not negative */
    pare_dim start;
    pare_dim length;
};

/* False when the value is not provably a cut. */
bool cut_of(const pare_value *value, struct cut *cut);
/* Whether the node's attribute `axis` is this axis, which is not negative, of its first input. */
bool works_on_axis(const pare_node *node, int64_t axis);

#endif
