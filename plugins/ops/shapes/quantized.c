/* Quantized operators of com.microsoft. In most, a scale and a zero point follow each tensor.
 * Their products, pools and attention share the rules of those for floats. */
#include "ops/shapes/rules.h"

/* The result has the type of the tensor at `first`, broadcast with the next one and `shape`. */
static pare_status infer_pair(pare_inference *c, const pare_node *node, size_t first,
                              struct shape shape)
{
    pare_status status = PARE_OK;
    for (size_t input = first; status == PARE_OK && input <= first + 3; input += 3) {
        struct shape operand = shape_of_input(node, input);
        status = shape_broadcast(c, &shape, &operand);
    }
    return status == PARE_OK ? infer_shape(c, 0, dtype_of_input(node, first), &shape) : status;
}

static pare_status infer_arithmetic(pare_inference *c, const pare_node *node)
{
    return infer_pair(c, node, 0, shape_of_rank(0));
}

static pare_status infer_where(pare_inference *c, const pare_node *node)
{
    return infer_pair(c, node, 1, shape_of_input(node, 0));
}

/* The result's scale and zero point come first. ONNX Runtime does not check the dims of an empty
 * piece, so another axis is known only where all pieces agree. */
static pare_status infer_concat(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 2);
    int64_t axis = pare_node_int(node, "axis", 0);
    pare_status status = resolve_axis(c, &shape, &axis);
    for (size_t input = 5; input < pare_node_input_count(node); input += 3) {
        for (int i = 0; i < shape.rank; i++) {
            pare_dim dim = dim_of_input(node, input, i);
            if (i == axis)
                shape.dims[i] = pare_dim_add(shape.dims[i], dim);
            else if (!pare_dim_same(shape.dims[i], dim))
                shape.dims[i] = pare_dim_unknown();
        }
    }
    return status == PARE_OK ? infer_shape(c, 0, dtype_of_input(node, 1), &shape) : status;
}

static pare_status infer_global_pool(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    int channels = pare_node_int(node, "channels_last", 0) ? shape.rank - 1 : 1;
    for (int i = 1; i < shape.rank; i++) {
        if (i != channels)
            shape.dims[i] = pare_dim_of(1);
    }
    return infer_result(c, node, &shape);
}

/* Along the last axis of a uint8 table, each byte may hold several codes. */
static pare_status infer_gather_blocks(pare_inference *c, const pare_node *node)
{
    struct shape table = shape_of_input(node, 0);
    struct shape indices = shape_of_input(node, 1);
    int64_t axis = pare_node_int(node, "gather_axis", 0);
    pare_status status = resolve_axis(c, &table, &axis);
    if (status != PARE_OK)
        return status;
    if (table.rank < 0 || dtype_of_input(node, 0) == PARE_UNDEFINED)
        return pare_infer_tensor(c, 0, dtype_of_input(node, 2), PARE_UNKNOWN, NULL);

    if (dtype_of_input(node, 0) == PARE_UINT8) {
        pare_dim codes = pare_dim_floor_div(pare_dim_of(8), dim_of_attribute(node, "bits"));
        shape_set(&table, -1, pare_dim_mul(shape_at(&table, -1), codes));
    }
    struct shape shape = {0};
    shape_append(&shape, &table, 0, axis);
    shape_append(&shape, &indices, 0, indices.rank);
    shape_append(&shape, &table, axis + 1, table.rank);
    return infer_shape(c, 0, dtype_of_input(node, 2), &shape);
}

const struct shape_rule quantized_shape_rules[] = {
    {"com.microsoft", "GatherBlockQuantized", infer_gather_blocks},
    {"com.microsoft", "QLinearAdd QLinearMul", infer_arithmetic},
    {"com.microsoft", "QLinearConcat", infer_concat},
    {"com.microsoft", "QLinearGlobalAveragePool", infer_global_pool},
    {"com.microsoft", "QLinearLeakyRelu QLinearSigmoid QLinearSoftmax QMoE", infer_same_type},
    {"com.microsoft", "QLinearWhere", infer_where},
    {0},
};
