/* Segments of an axis that has a fixed size, and single places that a Gather picks. */
#ifndef PLUGINS_SUPPORT_AXES_FIXED_SEGMENT_H
#define PLUGINS_SUPPORT_AXES_FIXED_SEGMENT_H

#include <onnxpare/plugin.h>

struct fixed_segment {
    pare_value *source;
    int64_t axis; /* not negative */
    int64_t size; /* of the whole axis */
    int64_t start;
    int64_t end;
};

/* False when the value is not provably such a segment, or is an empty one. */
bool fixed_segment_of(const pare_value *value, struct fixed_segment *part);

#endif
