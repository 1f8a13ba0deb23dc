/* Drafting the size that an axis has when the model runs. */
#ifndef PLUGINS_SUPPORT_SIZES_SIZE_OF_H
#define PLUGINS_SUPPORT_SIZES_SIZE_OF_H

#include <onnxpare/plugin.h>

/* The axes whose sizes a Shape gives: `*count` of them, from the one returned. The rank of its
 * input must be known. */
int axes_of_shape(const pare_node *shape, int *count);

pare_value *draft_shape(pare_match *m, pare_value *value);

/* These give a list of one int64. */
pare_value *draft_one_int(pare_match *m, int64_t number);
/* Reads the size from a value that `value` is computed from, where one has it, so that no Shape
 * keeps `value` from being fused. The rank must be known, and the axis not negative. */
pare_value *draft_size_of(pare_match *m, pare_value *value, int axis);

#endif
