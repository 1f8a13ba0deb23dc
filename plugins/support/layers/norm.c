#include "support/layers/norm.h"

#include "support/graph/draft.h"
#include "support/graph/rounding.h"
#include "support/layers/affine.h"

#include <float.h>

/* Exporters put no more Casts in a row; nor steps after a normalization. */
enum { MAX_STEPS = 3 };

/* tf2onnx writes a mean over the axes from 2 on as a pool. */
static const char MEANS[] = "ReduceMean|GlobalAveragePool";

static bool is_half_precision(pare_dtype dtype)
{
    return dtype == PARE_FLOAT16 || dtype == PARE_BFLOAT16;
}

/* The value from before a Cast that widens it to float32. */
static pare_value *unwidened(pare_value *value)
{
    const pare_node *cast = pare_value_producer(value);
    pare_value *narrow = pare_node_input(cast, 0);
    bool widens = pare_node_is(cast, "Cast") && pare_value_dtype(value) == PARE_FLOAT &&
                  is_half_precision(pare_value_dtype(narrow));
    return widens ? narrow : value;
}

/* The producer of a value that has one user, past Casts to float32 or to `dtype`. */
static const pare_node *inner_node(const pare_value *value, const char *operators, pare_dtype dtype)
{
    for (int i = 0; i < MAX_STEPS && pare_only_user(value); i++) {
        const pare_node *node = pare_value_producer(value);
        if (pare_value_dtype(value) != PARE_FLOAT && pare_value_dtype(value) != dtype)
            return NULL;
        if (!pare_node_is(node, "Cast"))
            return pare_node_is(node, operators) ? node : NULL;
        value = pare_node_input(node, 0);
    }
    return NULL;
}

/* The first axis, counted from the end, of a mean that keeps its dims and takes all axes from
 * there on; else 0. */
static int64_t first_mean_axis(const pare_node *mean)
{
    int rank = pare_value_rank(pare_node_input(mean, 0));
    if (pare_node_is(mean, "GlobalAveragePool"))
        return rank > 2 ? 2 - rank : 0;

    int64_t axes[PARE_MAX_RANK];
    int count = pare_operand_ints(mean, "axes", axes, PARE_MAX_RANK);
    if (pare_node_int(mean, "keepdims", 1) != 1 || count == PARE_UNKNOWN)
        return 0;
    if (count < 1)
        return rank > 0 && pare_node_int(mean, "noop_with_empty_axes", 0) == 0 ? -rank : 0;
    if (count == 1 && axes[0] == -1)
        return -1;
    if (!pare_normalize_axes(axes, (size_t)count, rank))
        return 0;

    for (int i = 0; i < count; i++) {
        if (axes[i] < rank - count)
            return 0;
    }
    return -count;
}

/* The value that a Pow or a Mul squares; else NULL. */
static pare_value *squared_value(const pare_node *square)
{
    pare_value *base = pare_node_input(square, 0);
    pare_value *other = pare_node_input(square, 1);
    if (pare_node_is(square, "Mul"))
        return unwidened(base) == unwidened(other) ? unwidened(base) : NULL;

    double exponent = 0;
    bool squares = pare_constant_number(other, &exponent) && exponent == 2 &&
                   (pare_value_rank(other) == 0 || pare_broadcasts_into(other, base));
    return squares ? unwidened(base) : NULL;
}

/* Exporters may compute `x - mean` once for the variance and again for the result. */
static bool same_value(const pare_value *a, const pare_value *b)
{
    const pare_node *first = pare_value_producer(a);
    const pare_node *second = pare_value_producer(b);
    return a == b || (pare_node_is(first, "Sub") && pare_node_is(second, "Sub") &&
                      pare_node_input(first, 0) == pare_node_input(second, 0) &&
                      pare_node_input(first, 1) == pare_node_input(second, 1));
}

/* Reads `mean(input * input) + epsilon`. The axis is 0 unless the mean is over the last ones. */
static bool read_variance(const pare_value *variance, pare_dtype dtype, struct norm *norm)
{
    const pare_node *sum = inner_node(variance, "Add", dtype);
    struct step step;
    if (!step_of(pare_node_output(sum, 0), &step) || step.shift < 0 || step.shift > FLT_MAX)
        return false;

    const pare_node *mean = inner_node(step.input, MEANS, dtype);
    norm->input = squared_value(inner_node(pare_node_input(mean, 0), "Pow|Mul", dtype));
    norm->axis = first_mean_axis(mean);
    norm->epsilon = (float)step.shift;
    return norm->input != NULL;
}

static bool read_divisor(const pare_value *divisor, pare_dtype dtype, struct norm *norm)
{
    return read_variance(pare_node_input(inner_node(divisor, "Sqrt", dtype), 0), dtype, norm);
}

bool is_variance(const pare_value *value)
{
    struct norm norm;
    return read_variance(value, pare_value_dtype(value), &norm);
}

pare_value *norm_numerator_for(const pare_value *divisor)
{
    struct norm norm;
    return read_divisor(divisor, pare_value_dtype(divisor), &norm) ? norm.input : NULL;
}

pare_status norm_read(pare_match *m, pare_value *numerator, const pare_value *divisor,
                      struct norm *norm)
{
    pare_value *input = unwidened(numerator);
    pare_dtype dtype = pare_value_dtype(input);
    if (!read_divisor(divisor, dtype, norm))
        return pare_reject(m, "the divisor must be Sqrt(variance + epsilon), with no other users");
    if (dtype != PARE_FLOAT && !is_half_precision(dtype))
        return pare_reject(m, "the fused operator would compute %s in float32",
                           pare_dtype_name(dtype));
    if (!same_value(norm->input, input))
        return pare_reject(m, "the variance must be the mean square of the numerator");
    if (norm->axis == 0)
        return pare_reject(m, "the variance must be over the last axes, and keep its dims");
    norm->input = input;
    return PARE_OK;
}

pare_status norm_read_centred(pare_match *m, pare_value *numerator, const pare_value *divisor,
                              struct norm *norm)
{
    pare_status status = norm_read(m, numerator, divisor, norm);
    if (status != PARE_OK)
        return status;

    const pare_node *difference = pare_value_producer(norm->input);
    const pare_node *mean = pare_parent(difference, 1, MEANS);
    pare_value *x = unwidened(pare_node_input(difference, 0));
    if (!pare_node_is(difference, "Sub") || !x || unwidened(pare_node_input(mean, 0)) != x)
        return pare_reject(m, "the numerator must be x less its mean");
    if (first_mean_axis(mean) != norm->axis)
        return pare_reject(m, "the mean must be over the axes of the variance, and keep its dims");
    norm->input = x;
    return PARE_OK;
}

static bool fill_with_ones(const pare_tensor *const *sources, const void *context, size_t first,
                           size_t count, void *out)
{
    (void)sources;
    (void)first;
    const pare_dtype *dtype = context;
    const float one = 1;
    size_t size = pare_dtype_bits(*dtype) / 8;
    for (size_t i = 0; i < count; i++)
        pare_convert(PARE_FLOAT, &one, *dtype, (char *)out + i * size, 1);
    return true;
}

/* Drafts `op(value, operand)`; without an operand, gives the value itself. */
static pare_value *draft_step(pare_match *m, const char *op, pare_value *value, pare_value *operand)
{
    return operand ? draft_binary(m, op, value, operand) : value;
}

pare_status norm_commit(pare_match *m, const char *op, const struct norm *norm, pare_value *scale,
                        pare_value *bias)
{
    int rank = (int)-norm->axis;
    int64_t dims[PARE_MAX_RANK];
    int64_t count = 1;
    for (int i = 0; i < rank; i++) {
        if (!pare_dim_is_constant(pare_value_dim(norm->input, norm->axis + i), &dims[i]) ||
            dims[i] < 1 || dims[i] > INT32_MAX / count)
            return pare_reject(m, "the normalized axes must have fixed sizes");
        count *= dims[i];
    }

    const pare_value *y = pare_node_output(pare_root(m), 0);
    pare_status status = require_float_operator(m, op, y);
    if (status != PARE_OK)
        return status;

    pare_dtype dtype = pare_value_dtype(y);
    pare_value *input = norm->input;
    if (pare_value_dtype(input) != dtype) {
        pare_node *cast = pare_new_node(m, "Cast", &input, 1, 1);
        pare_set_int(cast, "to", dtype);
        input = pare_node_output(cast, 0);
    }
    const pare_tensor *ones =
        pare_tensor_lazy(m, dtype, rank, dims, fill_with_ones, NULL, 0, &dtype, sizeof dtype);
    pare_value *operands[] = {input, pare_new_constant(m, ones)};
    pare_node *node = pare_new_node(m, op, operands, 2, 1);
    pare_set_int(node, "axis", norm->axis);
    pare_set_float(node, "epsilon", norm->epsilon);
    pare_value *scaled = draft_step(m, "Mul", pare_node_output(node, 0), scale);
    return commit_reordered_as(m, draft_step(m, "Add", scaled, bias));
}

bool ends_norm(const pare_value *value)
{
    for (int i = 0; i <= MAX_STEPS; i++) {
        const pare_node *node = pare_value_producer(value);
        if (pare_node_is(node, "LayerNormalization|RMSNormalization") ||
            pare_node_is(node, "com.microsoft::SkipLayerNormalization") ||
            pare_parent(node, 0, "Reciprocal") || pare_parent(node, 1, "Sqrt|Reciprocal") ||
            pare_parent_path(node, "Div@1 Sqrt@1", NULL))
            return true;
        value = pare_node_is(node, "Cast") ? pare_node_input(node, 0) : affine_input(node);
    }
    return false;
}
