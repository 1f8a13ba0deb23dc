/* Operators that make a tensor from a few numbers, or from a shape. */
#include "ops/evaluate/selection.h"

#include <math.h>

static const pare_tensor *shape_operator(struct evaluation *e)
{
    int64_t start = pare_node_int(e->node, "start", 0);
    if (!normalize_index(&start, e->input.rank))
        start = start < 0 ? 0 : e->input.rank;
    if ((size_t)start + e->count > (size_t)e->input.rank)
        return refuse_malformed(e);
    return store(e, PARE_INT64, &e->input.dims[start]);
}

static const pare_tensor *size_operator(struct evaluation *e)
{
    uint64_t size = pare_tensor_count(e->x);
    return store_output(e, 0, PARE_UINT64, &size, 1);
}

static const pare_tensor *constant_of_shape(struct evaluation *e)
{
    void *zero = NULL;
    const pare_tensor *value = pare_node_tensor(e->node, "value");
    if (!value)
        value = pare_tensor_new(e->m, PARE_FLOAT, 0, NULL, &zero);
    if (!value || pare_tensor_rank(value) > PARE_MAX_RANK)
        return refuse_malformed(e);
    return broadcast_to(e, reshape_to(e, value, &(struct extent){0}), &e->shape);
}

/* Runtimes divide in floating point, in one precision or another. All must give one length. */
static bool range_length(pare_dtype dtype, const double bounds[3], int64_t *length)
{
    double distance = bounds[1] - bounds[0];
    double exact = fmax(ceil(distance / bounds[2]), 0);
    if (bounds[2] == 0 || !isfinite(distance) || !isfinite(bounds[2]) || exact > WORK_LIMIT)
        return false;
    *length = (int64_t)exact;
    if (!pare_dtype_is_float(dtype))
        return fabs(bounds[0]) < 0x1p52 && fabs(bounds[1]) < 0x1p52;

    pare_dtype precision = dtype == PARE_DOUBLE ? PARE_DOUBLE : PARE_FLOAT;
    double quotient = pare_dtype_round(precision, distance) / bounds[2];
    return exact == fmax(ceil(quotient), 0) &&
           exact == fmax(ceil(pare_dtype_round(precision, quotient)), 0);
}

/* Adds the step over and over, as the operator's own function body and runtimes do. */
static const pare_tensor *range(struct evaluation *e)
{
    pare_dtype dtype = pare_tensor_dtype(e->x);
    double bounds[3];
    for (size_t i = 0; i < 3; i++) {
        const pare_tensor *input = input_tensor(e, i);
        if (pare_tensor_count(input) != 1 || !pare_dtype_is_ordinary(pare_tensor_dtype(input)) ||
            !pare_tensor_read_as(input, 0, 1, PARE_DOUBLE, &bounds[i]))
            return refuse_malformed(e);
    }
    struct extent shape = {.rank = 1};
    if (!range_length(dtype, bounds, &shape.dims[0]))
        return refuse(e, "its length is not defined, or depends on rounding");
    if (pare_node_int(e->node, "stash_type", PARE_FLOAT) != PARE_FLOAT)
        return refuse(e, "its stash_type is not float");
    double *reals = declare_output(e, dtype, &shape) ? reserve(e, e->count, sizeof *reals) : NULL;
    if (!reals)
        return NULL;

    bool adds_floats = pare_dtype_is_float(dtype) && dtype != PARE_DOUBLE;
    double next = bounds[0];
    for (size_t i = 0; i < e->count; i++) {
        reals[i] = next;
        next = pare_dtype_round(adds_floats ? PARE_FLOAT : PARE_DOUBLE, next + bounds[2]);
    }
    return store(e, PARE_DOUBLE, reals);
}

static const pare_tensor *eye_like(struct evaluation *e)
{
    uint8_t *ones = reserve(e, e->count, sizeof *ones);
    if (!ones || e->shape.rank != 2)
        return refuse_malformed(e);

    int64_t diagonal = pare_node_int(e->node, "k", 0);
    int64_t place[2] = {0};
    for (size_t i = 0; i < e->count; i++, next_place(&e->shape, place))
        ones[i] = place[1] - place[0] == diagonal;
    return store(e, PARE_UINT8, ones);
}

const struct evaluator generator_evaluators[] = {
    {"ConstantOfShape", 1, .evaluate = constant_of_shape},
    {"EyeLike", 1, .evaluate = eye_like},
    {"Range", 3, range, .own_shape = true},
    {"Shape", 1, .evaluate = shape_operator},
    {"Size", 1, .evaluate = size_operator},
    {0},
};
