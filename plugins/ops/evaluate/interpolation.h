/* How much an element counts for a point that lies `distance` elements from it. */
#ifndef PLUGINS_OPS_EVALUATE_INTERPOLATION_H
#define PLUGINS_OPS_EVALUATE_INTERPOLATION_H

#include <math.h>
#include <stdint.h>

static inline double linear_weight(double distance)
{
    return fmax(0, 1 - fabs(distance));
}

/* Keys's cubic convolution, with the coefficient `a`. */
static inline double cubic_weight(double distance, double a)
{
    double d = fabs(distance);
    if (d <= 1)
        return ((a + 2) * d - (a + 3)) * d * d + 1;
    return d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

static inline int64_t clamp_index(double index, int64_t size)
{
    return (int64_t)fmax(0, fmin(index, (double)(size - 1)));
}

#endif
