/* Symbolic contents: the elements of a small integer or bool tensor, as dims. */
#ifndef PLUGINS_OPS_SHAPES_CONTENTS_H
#define PLUGINS_OPS_SHAPES_CONTENTS_H

#include "ops/shapes/shape.h"

struct contents {
    int count; /* or PARE_UNKNOWN */
    pare_dim items[PARE_MAX_CONTENTS];
};

/* Where the positions along an axis of a result come from: position i reads position
 * `(start + i * step) % size` of the source's `axis`. Zeros stand for an axis that is new. */
struct source_axis {
    int axis;
    int64_t start;
    int64_t step;
};

/* How many elements the axes [first, end) hold; PARE_UNKNOWN when contents cannot be as long. */
int contents_span(const struct shape *shape, int64_t first, int64_t end);
/* False for a value that cannot have contents. Those that are not known are unknown dims. */
bool contents_read(const pare_value *value, struct contents *contents);
/* Rearranges the contents of `value` into `shape`, which has one source for each axis. */
struct contents contents_pick(const pare_value *value, const struct shape *shape,
                              const struct source_axis *sources);
/* The contents of `value` when it is broadcast or tiled to `shape`. */
struct contents contents_repeat(const pare_value *value, const struct shape *shape);
/* The number as an element of this type; unknown where it might wrap around. */
pare_dim contents_fit(pare_dim number, pare_dtype dtype);
/* The number, or unknown where a double might not hold it exactly. */
pare_dim contents_fit_double(pare_dim number);

/* Like infer_shape, with the contents that the output has. */
pare_status infer_filled(pare_inference *c, size_t output, pare_dtype dtype,
                         const struct shape *shape, const struct contents *contents);
/* The first output holds the elements of the first input, in their order. */
pare_status infer_reshaped(pare_inference *c, const pare_node *node, const struct shape *shape);

#endif
