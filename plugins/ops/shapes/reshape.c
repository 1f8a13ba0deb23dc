/* Operators that give the same elements, in the same order, under other dims. */
#include "ops/shapes/rules.h"

static bool has_dim(const struct shape *shape, pare_dim dim)
{
    for (int i = 0; i < shape->rank; i++) {
        if (pare_dim_same(shape->dims[i], dim))
            return true;
    }
    return false;
}

/* An entry such as `n - 2` may be -1, and is then no size. It cannot be when another entry is,
 * when the input has it as a size, or when the entries multiply to the number of elements. */
static void forget_possible_wildcards(struct shape *target, const struct shape *input)
{
    pare_dim wildcard = pare_dim_of(-1);
    if (has_dim(target, wildcard) ||
        pare_dim_same(shape_product(target, 0, target->rank), shape_product(input, 0, input->rank)))
        return;

    for (int i = 0; i < target->rank; i++) {
        if (pare_dim_equal(target->dims[i], wildcard) != PARE_NO &&
            !has_dim(input, target->dims[i]))
            target->dims[i] = pare_dim_unknown();
    }
}

/* The size that the other axes leave for this one. A -1 fails when they hold no elements, but
 * an entry that is not known may then be anything, as it may beside a -1. */
static pare_dim remaining_size(const struct shape *target, int axis, pare_dim total)
{
    pare_dim others =
        pare_dim_mul(shape_product(target, 0, axis), shape_product(target, axis + 1, target->rank));
    if (!pare_dim_is(target->dims[axis], -1) &&
        (has_dim(target, pare_dim_of(-1)) || pare_dim_equal(others, pare_dim_of(0)) != PARE_NO))
        return pare_dim_unknown();
    return pare_dim_floor_div(total, others);
}

/* Drops a size that both shapes have and that is not 0, which leaves a simpler equation. */
static void require_equal_counts(pare_inference *c, struct shape input, struct shape result)
{
    for (int i = 0; i < input.rank; i++) {
        for (int j = 0; j < result.rank; j++) {
            if (pare_dim_same(input.dims[i], result.dims[j]) &&
                pare_dim_equal(input.dims[i], pare_dim_of(0)) == PARE_NO) {
                input.dims[i] = pare_dim_of(1);
                result.dims[j] = pare_dim_of(1);
            }
        }
    }

    /* A Reshape that only says how long an axis is must not come to look idle: runtimes need it. */
    pare_dim count = shape_product(&result, 0, result.rank);
    if (input.rank != result.rank || !pare_dim_is_constant(count, NULL))
        pare_require_equal(c, shape_product(&input, 0, input.rank), count);
}

static pare_status infer_reshape(pare_inference *c, const pare_node *node)
{
    struct shape input = shape_of_input(node, 0);
    struct shape target = shape_of_operand(node, "shape");
    for (int i = 0; i < target.rank; i++) {
        if (pare_dim_is(target.dims[i], 0) && !pare_node_int(node, "allowzero", 0))
            target.dims[i] = shape_at(&input, i);
    }
    forget_possible_wildcards(&target, &input);

    pare_dim total = shape_product(&input, 0, input.rank);
    struct shape shape = target;
    int wildcards = 0;
    for (int i = 0; i < target.rank; i++) {
        wildcards += pare_dim_is(target.dims[i], -1);
        if (pare_dim_is(target.dims[i], -1) || !pare_dim_is_known(target.dims[i]))
            shape.dims[i] = remaining_size(&target, i, total);
    }
    if (wildcards > 1)
        return pare_contradiction(c, "its shape holds -1 more than once");
    if (dims_conflict(total, shape_product(&shape, 0, shape.rank)))
        return pare_contradiction(c, "its shape does not fit the number of elements");

    bool has_elements = pare_dim_equal(total, pare_dim_of(0)) == PARE_NO;
    for (int i = 0; i < shape.rank; i++) {
        if (has_elements || (wildcards == 1 && !pare_dim_is(target.dims[i], -1)))
            pare_require_nonzero(c, shape.dims[i]);
    }
    require_equal_counts(c, input, shape);
    return infer_reshaped(c, node, &shape);
}

static pare_status infer_flatten(pare_inference *c, const pare_node *node)
{
    struct shape input = shape_of_input(node, 0);
    int64_t axis = pare_node_int(node, "axis", 1);
    pare_status status = axis == input.rank ? PARE_OK : resolve_axis(c, &input, &axis);
    if (status != PARE_OK)
        return status;

    pare_dim rows = axis == 0 ? pare_dim_of(1) : shape_product(&input, 0, axis);
    struct shape shape = {2, {rows, shape_product(&input, axis, input.rank)}};
    return infer_reshaped(c, node, &shape);
}

static struct shape without_ones(const struct shape *input)
{
    struct shape shape = shape_of_rank(input->rank < 0 ? PARE_UNKNOWN : 0);
    for (int i = 0; i < input->rank; i++) {
        pare_truth is_one = pare_dim_equal(input->dims[i], pare_dim_of(1));
        if (is_one == PARE_MAYBE)
            shape.rank = PARE_UNKNOWN;
        if (is_one == PARE_NO)
            shape_push(&shape, input->dims[i]);
    }
    return shape;
}

static bool is_listed(const int64_t *axes, int count, int axis)
{
    for (int i = 0; i < count; i++) {
        if (axes[i] == axis)
            return true;
    }
    return false;
}

static pare_status infer_squeeze(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    pare_status status = check_axes(c, node, shape.rank);
    if (status != PARE_OK)
        return status;

    int64_t axes[PARE_MAX_RANK];
    int count = resolve_axes(node, shape.rank, 0, axes);
    if (count == 0) {
        /* To ONNX Runtime an empty list means every axis of size 1; to the specification, none. */
        struct shape squeezed = without_ones(&shape);
        if (pare_operand_ints(node, "axes", axes, 0) != PARE_ABSENT && squeezed.rank != shape.rank)
            squeezed.rank = PARE_UNKNOWN;
        return infer_reshaped(c, node, &squeezed);
    }

    if (count < 0)
        shape.rank = PARE_UNKNOWN;
    for (int i = shape.rank - 1; i >= 0; i--) {
        if (!is_listed(axes, count, i))
            continue;
        if (dims_conflict(shape.dims[i], pare_dim_of(1)))
            return pare_contradiction(c, "axis %d does not have size 1", i);
        pare_require_equal(c, shape.dims[i], pare_dim_of(1));
        shape_remove(&shape, i);
    }
    return infer_reshaped(c, node, &shape);
}

static pare_status infer_unsqueeze(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    int added = shape_of_operand(node, "axes").rank;
    int rank = shape.rank < 0 || added < 0 ? PARE_UNKNOWN : shape.rank + added;
    pare_status status = check_axes(c, node, rank);
    if (status != PARE_OK)
        return status;

    int64_t axes[PARE_MAX_RANK];
    int count = resolve_axes(node, rank > PARE_MAX_RANK ? PARE_UNKNOWN : rank, 0, axes);
    if (count < 0)
        shape = shape_of_rank(rank);

    for (int i = 0; i < rank; i++) {
        if (is_listed(axes, count, i))
            shape_insert(&shape, i, pare_dim_of(1));
    }
    return infer_reshaped(c, node, &shape);
}

const struct shape_rule reshape_shape_rules[] = {
    {"", "Flatten", infer_flatten},
    {"", "Reshape", infer_reshape},
    {"", "Squeeze", infer_squeeze},
    {"", "Unsqueeze", infer_unsqueeze},
    {0},
};
