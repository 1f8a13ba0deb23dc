/* Operators that move, repeat or pad elements. */
#include "ops/shapes/rules.h"

static pare_status infer_transpose(pare_inference *c, const pare_node *node)
{
    struct shape input = shape_of_input(node, 0);
    size_t listed;
    const int64_t *perm = pare_node_ints(node, "perm", &listed);
    struct shape shape = shape_of_rank(perm ? (int64_t)listed : input.rank);
    if (input.rank < 0)
        return infer_result(c, node, &shape);
    if (shape.rank != input.rank)
        return pare_contradiction(c, "perm has %zu axes, and its input %d", listed, input.rank);

    struct source_axis sources[PARE_MAX_RANK];
    bool is_taken[PARE_MAX_RANK] = {false};
    for (int i = 0; i < shape.rank; i++) {
        int64_t axis = perm ? perm[i] : shape.rank - 1 - i;
        if (axis < 0 || axis >= shape.rank || is_taken[axis])
            return pare_contradiction(c, "perm is not a permutation");
        is_taken[axis] = true;
        shape.dims[i] = input.dims[axis];
        sources[i] = (struct source_axis){.axis = (int)axis, .step = 1};
    }
    struct contents contents = contents_pick(pare_node_input(node, 0), &shape, sources);
    return infer_filled(c, 0, dtype_of_input(node, 0), &shape, &contents);
}

static pare_status infer_repeated(pare_inference *c, const pare_node *node,
                                  const struct shape *shape)
{
    struct contents contents = contents_repeat(pare_node_input(node, 0), shape);
    return infer_filled(c, 0, dtype_of_input(node, 0), shape, &contents);
}

static pare_status infer_expand(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    struct shape target = shape_of_operand(node, "shape");
    pare_status status = shape_broadcast(c, &shape, &target);
    return status == PARE_OK ? infer_repeated(c, node, &shape) : status;
}

static pare_status infer_tile(pare_inference *c, const pare_node *node)
{
    struct shape input = shape_of_input(node, 0);
    struct shape repeats = shape_of_operand(node, "repeats");
    if (input.rank >= 0 && repeats.rank >= 0 && input.rank != repeats.rank)
        return pare_contradiction(c, "it has %d repeats for %d axes", repeats.rank, input.rank);

    struct shape shape = shape_of_rank(input.rank < 0 ? repeats.rank : input.rank);
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = pare_dim_mul(shape_at(&input, i), shape_at(&repeats, i));
    return infer_repeated(c, node, &shape);
}

static pare_status infer_pad(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    int64_t axes[PARE_MAX_RANK];
    int count = resolve_axes(node, shape.rank, shape.rank, axes);
    pare_dim pads[2 * PARE_MAX_RANK];
    int listed = pare_operand_dims(node, "pads", pads, sizeof pads / sizeof *pads);
    if (count < 0)
        shape = shape_of_rank(shape.rank);
    else if (listed >= 0 && listed != 2 * count)
        return pare_contradiction(c, "it has %d pads for %d axes", listed, count);

    for (int i = 0; i < count; i++) {
        pare_dim added = listed < 0 ? pare_dim_unknown() : pare_dim_add(pads[i], pads[count + i]);
        shape.dims[axes[i]] = pare_dim_add(shape.dims[axes[i]], added);
    }
    return infer_result(c, node, &shape);
}

static pare_status infer_center_crop_pad(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    struct shape sizes = shape_of_operand(node, "shape");
    int64_t axes[PARE_MAX_RANK];
    int count = resolve_axes(node, shape.rank, shape.rank, axes);
    if (count < 0)
        shape = shape_of_rank(shape.rank);
    for (int i = 0; i < count; i++)
        shape.dims[axes[i]] = count == sizes.rank ? sizes.dims[i] : pare_dim_unknown();
    return infer_result(c, node, &shape);
}

static pare_status infer_blocks(pare_inference *c, const pare_node *node)
{
    bool to_space = pare_node_is(node, "DepthToSpace");
    pare_dim (*change_depth)(pare_dim, pare_dim) = to_space ? pare_dim_floor_div : pare_dim_mul;
    pare_dim (*change_space)(pare_dim, pare_dim) = to_space ? pare_dim_mul : pare_dim_floor_div;

    pare_dim block = dim_of_attribute(node, "blocksize");
    struct shape shape = {4, {dim_of_input(node, 0, 0)}};
    shape.dims[1] = change_depth(dim_of_input(node, 0, 1), pare_dim_mul(block, block));
    shape.dims[2] = change_space(dim_of_input(node, 0, 2), block);
    shape.dims[3] = change_space(dim_of_input(node, 0, 3), block);
    return infer_result(c, node, &shape);
}

const struct shape_rule movement_shape_rules[] = {
    {"", "CenterCropPad", infer_center_crop_pad},
    {"", "DepthToSpace SpaceToDepth", infer_blocks},
    {"", "Expand", infer_expand},
    {"", "Pad", infer_pad},
    {"", "ReverseSequence Trilu", infer_same_type},
    {"", "Tile", infer_tile},
    {"", "Transpose", infer_transpose},
    {0},
};
