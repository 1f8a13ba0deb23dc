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
