#include "support/graph/moderate.h"

bool dims_are_moderate(int rank, const int64_t *dims)
{
    double product = 1;
    for (int axis = 0; axis < rank; axis++) {
        if (dims[axis] < 0)
            return false;
        if (dims[axis] > 0)
            product *= (double)dims[axis];
    }
    /* Half of what a tensor may have, as the product is rounded. */
    return product < (double)SIZE_MAX / 256;
}
