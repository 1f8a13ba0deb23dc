/* Operators that reduce axes. */
#include "ops/shapes/rules.h"

static struct shape reduced_shape(const pare_node *node, const int64_t *axes, int count)
{
    struct shape shape = shape_of_input(node, 0);
    bool is_reduced[PARE_MAX_RANK] = {false};
    for (int i = 0; i < count; i++)
        is_reduced[axes[i]] = true;

    for (int i = shape.rank - 1; i >= 0; i--) {
        if (is_reduced[i] && pare_node_int(node, "keepdims", 1))
            shape.dims[i] = pare_dim_of(1);
        else if (is_reduced[i])
            shape_remove(&shape, i);
    }
    return shape;
}

/* What holds when the axes or the input's rank are not known. */
static struct shape vaguely_reduced_shape(const pare_node *node)
{
    if (pare_node_int(node, "keepdims", 1))
        return shape_of_rank(pare_value_rank(pare_node_input(node, 0)));

    int64_t axis;
    int listed = pare_operand_ints(node, "axes", &axis, 0);
    bool reduces_all = listed != PARE_UNKNOWN && !pare_node_int(node, "noop_with_empty_axes", 0);
    return shape_of_rank(reduces_all ? 0 : PARE_UNKNOWN);
}

/* ONNX Runtime adds and multiplies integers as doubles when it reduces them. */
static pare_dim add_as_doubles(pare_dim a, pare_dim b)
{
    return contents_fit_double(pare_dim_add(contents_fit_double(a), contents_fit_double(b)));
}

static pare_dim multiply_as_doubles(pare_dim a, pare_dim b)
{
    return contents_fit_double(pare_dim_mul(a, b));
}

/* The one element that all the input's contents reduce to. */
static struct contents reduce_contents(const pare_node *node)
{
    static const struct {
        const char *name;
        pare_dim (*combine)(pare_dim a, pare_dim b);
    } reductions[] = {
        {"ReduceProd", multiply_as_doubles},
        {"ReduceSum", add_as_doubles},
        {"ReduceMin", pare_dim_min},
        {"ReduceMax", pare_dim_max},
    };
    struct contents input;
    struct contents result = {.count = PARE_UNKNOWN};
    if (!contents_read(pare_node_input(node, 0), &input) || input.count == 0)
        return result;

    for (size_t k = 0; k < sizeof reductions / sizeof *reductions; k++) {
        if (!pare_node_is(node, reductions[k].name))
            continue;
        pare_dim total = contents_fit_double(input.items[0]);
        for (int i = 1; i < input.count; i++)
            total = reductions[k].combine(total, input.items[i]);
        result.count = 1;
        result.items[0] = contents_fit(total, dtype_of_input(node, 0));
    }
    return result;
}

static pare_status infer_reduce(pare_inference *c, const pare_node *node)
{
    int rank = pare_value_rank(pare_node_input(node, 0));
    pare_status status = check_axes(c, node, rank);
    if (status != PARE_OK)
        return status;

    int64_t axes[PARE_MAX_RANK];
    int count = resolve_axes(node, rank, 0, axes);
    if (count == 0 && !pare_node_int(node, "noop_with_empty_axes", 0)) {
        for (; count < rank; count++)
            axes[count] = count;
    }
    struct shape shape = count < 0 ? vaguely_reduced_shape(node) : reduced_shape(node, axes, count);
    struct contents contents = reduce_contents(node);
    return infer_filled(c, 0, dtype_of_input(node, 0), &shape, &contents);
}

static pare_status infer_arg_reduce(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    int64_t axis = pare_node_int(node, "axis", 0);
    pare_status status = resolve_axis(c, &shape, &axis);
    if (status != PARE_OK)
        return status;
    if (shape.rank >= 0)
        shape = reduced_shape(node, &axis, 1);
    return infer_shape(c, 0, PARE_INT64, &shape);
}

static pare_status infer_global_pool(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    for (int i = 2; i < shape.rank; i++)
        shape.dims[i] = pare_dim_of(1);
    return infer_result(c, node, &shape);
}

static pare_status infer_det(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    shape_remove(&shape, -1);
    shape_remove(&shape, -1);
    return infer_result(c, node, &shape);
}

const struct shape_rule reduction_shape_rules[] = {
    {"", "ArgMax ArgMin", infer_arg_reduce},
    {"", "CumProd CumSum", infer_same_type},
    {"", "Det", infer_det},
    {"", "GlobalAveragePool GlobalLpPool GlobalMaxPool", infer_global_pool},
    {"", "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax", infer_reduce},
    {"", "ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare", infer_reduce},
    {0},
};
