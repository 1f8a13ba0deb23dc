/* The parts of which the normalizations are spelled. */
#ifndef PLUGINS_SUPPORT_LOWERING_MOMENTS_H
#define PLUGINS_SUPPORT_LOWERING_MOMENTS_H

#include "support/lowering/lowering.h"

/* The values that are normalized together, and the type in which that is computed. */
struct population {
    pare_value *value;
    pare_dtype dtype;
    int64_t axes[PARE_MAX_RANK];
    size_t axis_count;
};

/* The root's first input, with no axes yet. A 16-bit float is widened, as its squares overflow. */
struct population widened_input(pare_match *m);
/* Adds the axes of the root's first input from `axis` on. False when they are not known. */
bool add_axes_from(pare_match *m, struct population *population, int64_t axis);

pare_value *draft_mean(pare_match *m, const struct population *population, pare_value *value);
/* Binds "mean", "centered" and "variance". The reduced axes stay, with a size of 1. */
void bind_moments(pare_match *m, const struct population *population);
/* Sqrt(variance + epsilon), with the root's epsilon. */
pare_value *draft_deviation(pare_match *m, pare_value *variance, pare_dtype dtype);
/* Binds the moments and "deviation", and gives centered / deviation. */
pare_value *draft_standardized(pare_match *m, const struct population *population);
/* Shapes a list so that it broadcasts along axis 1 of a tensor of this rank. */
pare_value *draft_per_channel(pare_match *m, pare_value *list, int rank);
/* value * scale + bias, where those two are the root's inputs 1 and 2, along axis 1. */
pare_value *draft_channel_affine(pare_match *m, pare_value *value, int rank);

#endif
