/* Index tensors that only count: each element is its own position along one axis. */
#ifndef PLUGINS_SUPPORT_GRID_H
#define PLUGINS_SUPPORT_GRID_H

#include <onnxpare/plugin.h>

/* Follows the value back to a Range or a constant. `axis` is not negative. */
bool counts_along(const pare_value *value, int axis);
/* Whether elements first, first + step, ... of a constant each hold their position on `axis`. */
bool tensor_counts_along(const pare_tensor *tensor, int axis, size_t first, size_t step);

#endif
