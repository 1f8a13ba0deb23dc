#include "support/axes/dims.h"

pare_dim stride_of(const pare_value *value, int64_t axis)
{
    int rank = pare_value_rank(value);
    if (axis >= rank)
        return pare_dim_unknown();
    return pare_dim_product(pare_value_dims(value) + axis + 1, (size_t)(rank - axis - 1));
}

bool same_leading_dims(const pare_value *a, const pare_value *b, int count)
{
    for (int axis = 0; axis < count; axis++) {
        if (pare_dim_equal(pare_value_dim(a, axis), pare_value_dim(b, axis)) != PARE_YES)
            return false;
    }
    return true;
}

int reshaped_axis(const pare_value *from, int axis, const pare_value *to, int first)
{
    if (axis >= pare_value_rank(from))
        return PARE_UNKNOWN;

    pare_dim leading = pare_dim_product(pare_value_dims(from), (size_t)axis);
    for (int i = first; i < pare_value_rank(to); i++) {
        if (pare_dim_equal(pare_value_dim(from, axis), pare_value_dim(to, i)) == PARE_YES &&
            pare_dim_equal(stride_of(from, axis), stride_of(to, i)) == PARE_YES &&
            pare_dim_equal(leading, pare_dim_product(pare_value_dims(to), (size_t)i)) == PARE_YES)
            return i;
    }
    return PARE_UNKNOWN;
}
