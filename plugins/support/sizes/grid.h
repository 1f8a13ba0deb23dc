/* Index tensors that only count: each element is a start plus its position along one axis. */
#ifndef PLUGINS_SUPPORT_SIZES_GRID_H
#define PLUGINS_SUPPORT_SIZES_GRID_H

#include <onnxpare/plugin.h>

/* That start, found by following the value back to a Range or a constant; unknown when the value
 * does not provably count along `axis`. */
pare_dim count_start(const pare_value *value, int axis);
/* The same for elements first, first + step, ... of a constant. */
pare_dim tensor_count_start(const pare_tensor *tensor, int axis, size_t first, size_t step);

#endif
