/* Concat and Split, which join and part tensors along one axis. */
#include "ops/shapes/rules.h"

static bool is_positive(pare_dim dim)
{
    return pare_dim_less(pare_dim_of(0), dim) == PARE_YES;
}

static bool has_elements(const struct shape *shape)
{
    for (int i = 0; i < shape->rank; i++) {
        if (!is_positive(shape->dims[i]))
            return false;
    }
    return shape->rank >= 0;
}

/* ONNX Runtime does not check a piece that is empty. It gives the result the other dims of the
 * first piece that has elements, or else those of the very first. But where an empty piece has
 * a length along the axis, and another piece has elements, that stretch is left undefined.
 *
 * So these pieces surely have the result's dims: one with elements, and the first if it has a
 * length. This returns one of them, or a shape of unknown rank. */
static struct shape leading_piece(const pare_node *node, int64_t axis)
{
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        struct shape piece = shape_of_input(node, i);
        if (has_elements(&piece))
            return piece;
    }
    struct shape first = shape_of_input(node, 0);
    return is_positive(shape_at(&first, axis)) ? first : shape_of_rank(PARE_UNKNOWN);
}

/* What all the pieces agree on. */
static struct shape common_shape(pare_inference *c, const pare_node *node)
{
    const pare_type *type = pare_value_type(pare_node_input(node, 0));
    for (size_t i = 1; i < pare_node_input_count(node); i++)
        type =
            either_type(pare_inference_model(c), type, pare_value_type(pare_node_input(node, i)));
    return shape_of_type(type);
}

static pare_status match_piece(pare_inference *c, struct shape *shape, const struct shape *piece,
                               int64_t axis)
{
    if (piece->rank != shape->rank)
        return pare_contradiction(c, "its inputs have ranks %d and %d", shape->rank, piece->rank);

    bool is_checked = has_elements(piece);
    for (int i = 0; i < piece->rank; i++) {
        if (i == axis)
            continue;
        if (dims_conflict(shape->dims[i], piece->dims[i]))
            return pare_contradiction(c, "its inputs differ on axis %d", i);
        if (is_checked) {
            pare_require_equal(c, shape->dims[i], piece->dims[i]);
            shape->dims[i] = better_dim(shape->dims[i], piece->dims[i]);
        }
    }
    return PARE_OK;
}

static struct contents join_contents(const pare_node *node, const struct shape *shape, int64_t axis)
{
    struct contents joined = {.count = contents_span(shape, 0, shape->rank)};
    int rows = contents_span(shape, 0, axis);
    int offset = 0;
    for (size_t input = 0; joined.count > 0 && input < pare_node_input_count(node); input++) {
        struct contents piece;
        if (!contents_read(pare_node_input(node, input), &piece))
            return piece;
        int width = piece.count / rows;
        for (int i = 0; i < piece.count; i++)
            joined.items[i / width * (joined.count / rows) + offset + i % width] = piece.items[i];
        offset += width;
    }
    return joined;
}

static pare_status infer_concat(pare_inference *c, const pare_node *node)
{
    int64_t axis = pare_node_int(node, "axis", 0);
    struct shape shape = leading_piece(node, axis);
    bool has_leader = shape.rank >= 0;
    if (!has_leader)
        shape = common_shape(c, node);
    if (shape.rank < 0 || !pare_node_attribute(node, "axis")) {
        shape.rank = PARE_UNKNOWN;
        return infer_result(c, node, &shape);
    }
    pare_status status = resolve_axis(c, &shape, &axis);
    shape_set(&shape, axis, pare_dim_of(0));

    pare_dtype dtype = PARE_UNDEFINED;
    for (size_t i = 0; status == PARE_OK && i < pare_node_input_count(node); i++) {
        struct shape piece = shape_of_input(node, i);
        pare_dim length = shape_at(&piece, axis);
        shape.dims[axis] = pare_dim_add(shape.dims[axis], length);
        if (has_leader && is_positive(length))
            status = match_piece(c, &shape, &piece, axis);
        if (dtype == PARE_UNDEFINED)
            dtype = dtype_of_input(node, i);
    }
    if (status != PARE_OK)
        return status;
    struct contents contents = join_contents(node, &shape, axis);
    return infer_filled(c, 0, dtype, &shape, &contents);
}

/* Where a Split's lengths come from. */
struct lengths {
    int count; /* as pare_operand_dims gives it */
    pare_dim items[PARE_MAX_CONTENTS];
    const pare_tensor *tensor; /* for a list that is too long for those */
};

static pare_dim even_length(const pare_node *node, pare_dim size, size_t output)
{
    int64_t count = (int64_t)pare_node_output_count(node);
    if (pare_node_opset(node) < 18)
        return pare_dim_floor_div(size, pare_dim_of(count));
    if (pare_node_int(node, "num_outputs", 0) != count)
        return pare_dim_unknown();

    /* The pieces at the end get what is left. */
    pare_dim most = pare_dim_ceil_div(size, pare_dim_of(count));
    pare_dim left = pare_dim_sub(size, pare_dim_mul(most, pare_dim_of((int64_t)output)));
    return output == 0 ? most : pare_dim_max(pare_dim_min(most, left), pare_dim_of(0));
}

static pare_dim piece_length(const pare_node *node, const struct lengths *lengths, pare_dim size,
                             size_t output)
{
    int64_t number;
    if (lengths->count == PARE_ABSENT)
        return even_length(node, size, output);
    if (lengths->count > 0 && output < (size_t)lengths->count)
        return lengths->items[output];
    if (lengths->tensor && output < pare_tensor_count(lengths->tensor) &&
        pare_tensor_read_as(lengths->tensor, output, 1, PARE_INT64, &number))
        return pare_dim_of(number);
    return pare_dim_unknown();
}

static pare_status infer_piece(pare_inference *c, const pare_node *node, size_t output,
                               int64_t axis, pare_dim start, pare_dim length)
{
    struct shape shape = shape_of_input(node, 0);
    struct source_axis sources[PARE_MAX_RANK];
    for (int i = 0; i < shape.rank; i++)
        sources[i] = (struct source_axis){.axis = i, .step = 1};
    shape_set(&shape, axis, length);

    int64_t first;
    if (shape.rank < 0 || !pare_dim_is_constant(start, &first) || first > PARE_MAX_CONTENTS)
        return infer_shape(c, output, dtype_of_input(node, 0), &shape);
    sources[axis].start = first;
    struct contents contents = contents_pick(pare_node_input(node, 0), &shape, sources);
    return infer_filled(c, output, dtype_of_input(node, 0), &shape, &contents);
}

static pare_status infer_split(pare_inference *c, const pare_node *node)
{
    struct shape input = shape_of_input(node, 0);
    int64_t axis = pare_node_int(node, "axis", 0);
    pare_status status = resolve_axis(c, &input, &axis);

    struct lengths lengths;
    lengths.count = pare_operand_dims(node, "split", lengths.items, PARE_MAX_CONTENTS);
    lengths.tensor = pare_node_opset(node) < 13 ? pare_node_tensor(node, "split")
                                                : pare_value_constant(pare_node_input(node, 1));
    pare_dim size = shape_at(&input, axis);
    pare_dim start = pare_dim_of(0);
    for (size_t i = 0; status == PARE_OK && i < pare_node_output_count(node); i++) {
        pare_dim length = piece_length(node, &lengths, size, i);
        status = infer_piece(c, node, i, axis, start, length);
        start = pare_dim_add(start, length);
    }
    if (status == PARE_OK && dims_conflict(start, size))
        return pare_contradiction(c, "its pieces do not add up to the size of the axis");
    return status;
}

const struct shape_rule concat_split_shape_rules[] = {
    {"", "Concat", infer_concat},
    {"", "Split", infer_split},
    {0},
};
