/* Slice. Its bounds count from the end when they are negative, and are then clamped. */
#include "ops/shapes/rules.h"

/* The positions that one axis keeps. */
struct stretch {
    pare_dim start;
    pare_dim length;
};

/* Exporters write "as far as it goes" as the extreme of int64 or of int32. */
static bool is_past_end(pare_dim bound)
{
    int64_t number;
    return pare_dim_is_constant(bound, &number) && (number >= PARE_MAX_SIZE || number == INT32_MAX);
}

static bool is_before_start(pare_dim bound)
{
    int64_t number;
    return pare_dim_is_constant(bound, &number) &&
           (number < -PARE_MAX_SIZE || number == INT32_MIN || number == -INT32_MAX);
}

/* The bound as a position from the front, before clamping. */
static pare_dim position_of(pare_dim bound, pare_dim size)
{
    bool is_short = pare_dim_less(size, pare_dim_of(INT32_MAX)) != PARE_NO;
    if (pare_dim_same(bound, size) || (is_short && is_past_end(bound)))
        return size;
    if (is_short && is_before_start(bound))
        return pare_dim_of(-1);

    pare_truth is_negative = pare_dim_less(bound, pare_dim_of(0));
    if (is_negative == PARE_MAYBE)
        return pare_dim_unknown();
    return is_negative == PARE_YES ? pare_dim_add(size, bound) : bound;
}

static struct stretch slice_forward(pare_dim size, pare_dim start, pare_dim end, int64_t step)
{
    pare_dim zero = pare_dim_of(0);
    start = pare_dim_max(position_of(start, size), zero);
    end = pare_dim_min(position_of(end, size), size);
    /* A size such as `n - 2` is not negative, though its form does not show that. */
    bool is_whole = pare_dim_is(start, 0) && pare_dim_same(end, size);
    pare_dim span = is_whole ? size : pare_dim_max(pare_dim_sub(end, start), zero);
    return (struct stretch){start, pare_dim_ceil_div(span, pare_dim_of(step))};
}

static struct stretch slice_backward(pare_dim size, pare_dim start, pare_dim end, int64_t step)
{
    /* With such an end ONNX Runtime goes on to the front, and the specification takes nothing. */
    if (pare_dim_is(end, INT32_MAX) || pare_dim_is(end, INT64_MAX) || step == INT64_MIN)
        return (struct stretch){pare_dim_unknown(), pare_dim_unknown()};

    pare_dim zero = pare_dim_of(0);
    pare_dim last = pare_dim_sub(size, pare_dim_of(1));
    start = position_of(start, size);
    if (!pare_dim_same(start, last))
        start = pare_dim_min(pare_dim_max(start, zero), last);
    end = pare_dim_max(position_of(end, size), pare_dim_of(-1));
    pare_dim span = pare_dim_sub(start, end);
    if (!pare_dim_same(span, size))
        span = pare_dim_max(span, zero);
    return (struct stretch){start, pare_dim_ceil_div(span, pare_dim_of(-step))};
}

static struct stretch slice_axis(pare_dim size, pare_dim start, pare_dim end, pare_dim step)
{
    int64_t number;
    if (!pare_dim_is_constant(step, &number) || number == 0)
        return (struct stretch){pare_dim_unknown(), pare_dim_unknown()};
    return number > 0 ? slice_forward(size, start, end, number)
                      : slice_backward(size, start, end, number);
}

static pare_status infer_slice(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    struct shape starts = shape_of_operand(node, "starts");
    struct shape ends = shape_of_operand(node, "ends");
    struct shape steps = shape_of_operand(node, "steps");
    pare_status status = check_axes(c, node, shape.rank);
    if (status != PARE_OK)
        return status;

    int64_t axes[PARE_MAX_RANK];
    int count = resolve_axes(node, shape.rank, starts.rank, axes);
    if (count < 0 || (starts.rank >= 0 && starts.rank != count)) {
        shape = shape_of_rank(shape.rank);
        return infer_result(c, node, &shape);
    }

    struct source_axis sources[PARE_MAX_RANK];
    for (int i = 0; i < shape.rank; i++)
        sources[i] = (struct source_axis){.axis = i, .step = 1};

    bool is_constant = true;
    for (int i = 0; i < count; i++) {
        pare_dim step = pare_operand_value(node, "steps") ? shape_at(&steps, i) : pare_dim_of(1);
        struct stretch kept =
            slice_axis(shape.dims[axes[i]], shape_at(&starts, i), shape_at(&ends, i), step);
        shape.dims[axes[i]] = kept.length;
        is_constant &= pare_dim_is_constant(kept.start, &sources[axes[i]].start) &&
                       pare_dim_is_constant(step, &sources[axes[i]].step);
    }
    if (!is_constant)
        return infer_result(c, node, &shape);
    struct contents contents = contents_pick(pare_node_input(node, 0), &shape, sources);
    return infer_filled(c, 0, dtype_of_input(node, 0), &shape, &contents);
}

const struct shape_rule slice_shape_rules[] = {
    {"", "Slice", infer_slice},
    {0},
};
