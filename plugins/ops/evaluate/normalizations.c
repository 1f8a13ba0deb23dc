/* Operators that bring runs of elements to a mean of 0 and a variance of 1, then scale them. */
#include "ops/evaluate/selection.h"

#include <math.h>

enum centering { AROUND_MEAN, AROUND_ZERO };

/* The first input, with each run of `length` elements normalized. */
static double *normalize_runs(struct evaluation *e, size_t length)
{
    size_t runs = e->count / length;
    double *reals = load_finite(e, e->x);
    double *means = reserve(e, runs, sizeof *means);
    double *factors = reserve(e, runs, sizeof *factors);
    if (!reals || !means || !factors)
        return NULL;

    double epsilon = pare_node_float(e->node, "epsilon", 0);
    for (size_t run = 0; run < runs; run++) {
        double *x = reals + run * length;
        for (size_t i = 0; e->variant == AROUND_MEAN && i < length; i++)
            means[run] += x[i];
        means[run] /= (double)length;

        double squares = 0;
        for (size_t i = 0; i < length; i++)
            squares += (x[i] - means[run]) * (x[i] - means[run]);
        factors[run] = 1 / sqrt(squares / (double)length + epsilon);
        if (!isfinite(factors[run]) || squares > pare_dtype_largest(PARE_FLOAT))
            return refuse(e, "its variance is out of range");
        for (size_t i = 0; i < length; i++)
            x[i] = (x[i] - means[run]) * factors[run];
    }
    store_output(e, 1, PARE_DOUBLE, means, runs);
    store_output(e, 2, PARE_DOUBLE, factors, runs);
    return reals;
}

/* An input, broadcast to the result's shape. */
static const double *load_parameter(struct evaluation *e, size_t index, bool per_channel)
{
    const pare_tensor *parameter = input_tensor(e, index);
    if (per_channel) {
        struct extent column = extent_part(&e->shape, 1, e->shape.rank);
        for (int axis = 1; axis < column.rank; axis++)
            column.dims[axis] = 1;
        parameter = reshape_to(e, parameter, &column);
    }
    return load_finite(e, broadcast_to(e, parameter, &e->shape));
}

static const pare_tensor *scale_and_shift(struct evaluation *e, double *reals, bool per_channel)
{
    bool shifts = input_tensor(e, 2) != NULL;
    const double *scale = load_parameter(e, 1, per_channel);
    const double *bias = shifts ? load_parameter(e, 2, per_channel) : NULL;
    if (!reals || !scale || (shifts && !bias))
        return NULL;

    for (size_t i = 0; i < e->count; i++)
        reals[i] = shifts ? reals[i] * scale[i] + bias[i] : reals[i] * scale[i];
    return store(e, PARE_DOUBLE, reals);
}

static const pare_tensor *layer_normalization(struct evaluation *e)
{
    int axis = 0;
    if (!extents_equal(&e->input, &e->shape) || !read_axis(e, &axis))
        return refuse_malformed(e);
    size_t length = extent_span(&e->input, axis, e->input.rank);
    return scale_and_shift(e, normalize_runs(e, length), false);
}

static const pare_tensor *group_normalization(struct evaluation *e)
{
    if (!keeps_shape(e) || e->input.rank < 2)
        return refuse_malformed(e);
    int64_t groups = pare_node_int(e->node, "num_groups", e->input.dims[1]);
    if (groups < 1 || e->input.dims[1] % groups != 0)
        return refuse_malformed(e);
    size_t length = extent_span(&e->input, 1, e->input.rank) / (size_t)groups;
    return scale_and_shift(e, normalize_runs(e, length), true);
}

static const pare_tensor *batch_normalization(struct evaluation *e)
{
    if (!keeps_shape(e) || e->input.rank < 2)
        return refuse_malformed(e);
    if (pare_node_int(e->node, "training_mode", 0) || !pare_node_int(e->node, "is_test", 1))
        return refuse(e, "it is in training mode");
    double *reals = load_finite(e, e->x);
    const double *means = load_parameter(e, 3, true);
    const double *variances = load_parameter(e, 4, true);
    if (!reals || !means || !variances)
        return NULL;

    double epsilon = pare_node_float(e->node, "epsilon", 0);
    for (size_t i = 0; i < e->count; i++) {
        if (!(variances[i] + epsilon > 0))
            return refuse(e, "its variance is out of range");
        reals[i] = (reals[i] - means[i]) / sqrt(variances[i] + epsilon);
    }
    return scale_and_shift(e, reals, true);
}

const struct evaluator normalization_evaluators[] = {
    {"BatchNormalization", 5, .evaluate = batch_normalization},
    {"GroupNormalization InstanceNormalization", 3, group_normalization, .variant = AROUND_MEAN},
    {"LayerNormalization", 2, layer_normalization, .variant = AROUND_MEAN},
    {"RMSNormalization", 2, layer_normalization, .variant = AROUND_ZERO},
    {0},
};
