/* Questions about some of a value's dims. */
#ifndef PLUGINS_SUPPORT_AXES_DIMS_H
#define PLUGINS_SUPPORT_AXES_DIMS_H

#include <onnxpare/plugin.h>

/* How many elements lie between neighbours on an axis that is not negative. */
pare_dim stride_of(const pare_value *value, int64_t axis);
/* Whether the first `count` dims are provably equal. */
bool same_leading_dims(const pare_value *a, const pare_value *b, int count);
/* The axis of `to`, from `first` on, that holds just the places of this axis of `from`, when one
 * value is a reshape of the other. PARE_UNKNOWN when none provably does. */
int reshaped_axis(const pare_value *from, int axis, const pare_value *to, int first);

#endif
