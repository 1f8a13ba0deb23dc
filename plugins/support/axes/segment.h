/* Segments: values that are one stretch of one axis of another, by a Slice, a Split or a Gather. */
#ifndef PLUGINS_SUPPORT_AXES_SEGMENT_H
#define PLUGINS_SUPPORT_AXES_SEGMENT_H

#include <onnxpare/plugin.h>

/* Passes compare no more segments of one value, or operands of one Concat, to stay linear. */
enum { MAX_SEGMENTS = 256 };

struct segment {
    pare_value *source;
    int64_t axis; /* not negative */
    pare_dim start;
    pare_dim length;
};

/* False when the value is not provably a segment. */
bool segment_of(const pare_value *value, struct segment *segment);
/* Whether the node's attribute `axis` is this axis, which is not negative, of its first input. */
bool works_on_axis(const pare_node *node, int64_t axis);

#endif
