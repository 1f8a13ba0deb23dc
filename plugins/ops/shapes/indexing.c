/* Operators that pick elements by index or by value. A count that depends on the data is left
 * unknown, which makes it a symbol of its own. */
#include "ops/shapes/rules.h"

static struct contents gather_contents(const pare_node *node, const struct shape *shape,
                                       int64_t axis)
{
    struct contents data;
    struct contents indices;
    struct contents result = {.count = PARE_UNKNOWN};
    if (!contents_read(pare_node_input(node, 0), &data) || data.count == 0 ||
        !contents_read(pare_node_input(node, 1), &indices))
        return result;

    struct shape input = shape_of_input(node, 0);
    int size = contents_span(&input, axis, axis + 1);
    int inner = contents_span(&input, axis + 1, input.rank);
    result.count = contents_span(shape, 0, shape->rank);
    for (int i = 0; i < result.count; i++) {
        int64_t outer = i / inner / indices.count;
        int64_t index;
        if (pare_dim_is_constant(indices.items[i / inner % indices.count], &index) &&
            index >= -size && index < size)
            result.items[i] =
                data.items[(outer * size + (index + size) % size) * inner + i % inner];
    }
    return result;
}

static pare_status infer_gather(pare_inference *c, const pare_node *node)
{
    struct shape data = shape_of_input(node, 0);
    struct shape indices = shape_of_input(node, 1);
    if (data.rank < 0)
        return infer_result(c, node, &data);
    int64_t axis = pare_node_int(node, "axis", 0);
    pare_status status = resolve_axis(c, &data, &axis);
    if (status != PARE_OK)
        return status;

    struct shape shape = {0};
    shape_append(&shape, &data, 0, axis);
    shape_append(&shape, &indices, 0, indices.rank);
    shape_append(&shape, &data, axis + 1, data.rank);
    struct contents contents = gather_contents(node, &shape, axis);
    return infer_filled(c, 0, dtype_of_input(node, 0), &shape, &contents);
}

static pare_status infer_gather_elements(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 1);
    return infer_result(c, node, &shape);
}

static pare_status infer_gather_nd(pare_inference *c, const pare_node *node)
{
    struct shape data = shape_of_input(node, 0);
    struct shape shape = shape_of_input(node, 1);
    pare_dim batch_dims = pare_dim_of(pare_node_int(node, "batch_dims", 0));
    int64_t indexed = PARE_UNKNOWN;
    pare_dim_is_constant(pare_dim_add(batch_dims, shape_at(&shape, -1)), &indexed);

    shape_remove(&shape, -1);
    shape_append(&shape, &data, indexed, data.rank);
    return infer_result(c, node, &shape);
}

static pare_status infer_one_hot(pare_inference *c, const pare_node *node)
{
    pare_dim depth = dim_of_operand(node, "depth");
    double number;
    if (pare_constant_number(pare_node_input(node, 1), &number) && number >= 0 &&
        number <= (double)PARE_MAX_SIZE)
        depth = pare_dim_of((int64_t)number);

    struct shape shape = shape_of_input(node, 0);
    shape_insert(&shape, pare_node_int(node, "axis", -1), depth);
    return infer_shape(c, 0, dtype_of_input(node, 2), &shape);
}

static pare_status infer_top_k(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    shape_set(&shape, pare_node_int(node, "axis", -1), dim_of_operand(node, "k"));
    shape_name_unknowns(c, &shape);
    pare_status status = infer_result(c, node, &shape);
    return status == PARE_OK ? infer_shape(c, 1, PARE_INT64, &shape) : status;
}

/* The input's shape with an unknown size on `axis`; without that attribute, a list. */
static struct shape selected_shape(const pare_node *node)
{
    if (!pare_node_attribute(node, "axis"))
        return shape_of_rank(1);
    struct shape shape = shape_of_input(node, 0);
    shape_set(&shape, pare_node_int(node, "axis", 0), pare_dim_unknown());
    return shape;
}

static pare_status infer_compress(pare_inference *c, const pare_node *node)
{
    struct shape shape = selected_shape(node);
    return infer_result(c, node, &shape);
}

static pare_status infer_unique(pare_inference *c, const pare_node *node)
{
    struct shape input = shape_of_input(node, 0);
    struct shape shape = selected_shape(node);
    shape_name_unknowns(c, &shape);
    pare_status status = infer_result(c, node, &shape);

    int64_t axis = pare_node_int(node, "axis", 0);
    pare_dim distinct = shape_at(&shape, axis);
    pare_dim all = pare_node_attribute(node, "axis") ? shape_at(&input, axis)
                                                     : shape_product(&input, 0, input.rank);
    pare_infer_tensor(c, 1, PARE_INT64, 1, &distinct);
    pare_infer_tensor(c, 2, PARE_INT64, 1, &all);
    pare_infer_tensor(c, 3, PARE_INT64, 1, &distinct);
    return status;
}

/* For a scalar, ONNX Runtime gives one row and the specification none. */
static pare_status infer_non_zero(pare_inference *c, const pare_node *node)
{
    int rank = pare_value_rank(pare_node_input(node, 0));
    struct shape shape = {2, {rank > 0 ? pare_dim_of(rank) : pare_dim_unknown()}};
    return infer_shape(c, 0, PARE_INT64, &shape);
}

static pare_status infer_non_max_suppression(pare_inference *c, const pare_node *node)
{
    (void)node;
    return infer_shape(c, 0, PARE_INT64, &(struct shape){2, {pare_dim_unknown(), pare_dim_of(3)}});
}

const struct shape_rule indexing_shape_rules[] = {
    {"", "Compress", infer_compress},
    {"", "Gather", infer_gather},
    {"", "GatherElements", infer_gather_elements},
    {"", "GatherND", infer_gather_nd},
    {"", "NonMaxSuppression", infer_non_max_suppression},
    {"", "NonZero", infer_non_zero},
    {"", "OneHot", infer_one_hot},
    {"", "Scatter ScatterElements ScatterND TensorScatter", infer_same_type},
    {"", "TopK", infer_top_k},
    {"", "Unique", infer_unique},
    {0},
};
