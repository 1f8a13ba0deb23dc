/* Operators that move elements without looking at them. Large results are lazy. */
#include "ops/evaluate/selection.h"

static const pare_tensor *reshape(struct evaluation *e)
{
    return reshape_to(e, e->x, &e->shape);
}

static const pare_tensor *permute(struct evaluation *e, const pare_tensor *source,
                                  const int64_t *perm)
{
    if (pare_dtype_bits(e->dtype) < 8)
        return refuse(e, "its elements are narrower than a byte");
    return source ? pare_tensor_transpose(e->m, source, perm) : NULL;
}

static const pare_tensor *transpose(struct evaluation *e)
{
    int rank = e->input.rank;
    int64_t perm[PARE_MAX_RANK];
    int count = pare_operand_ints(e->node, "perm", perm, PARE_MAX_RANK);
    if (count == PARE_ABSENT) {
        for (count = 0; count < rank; count++)
            perm[count] = rank - 1 - count;
    }
    if (count != rank || !pare_normalize_axes(perm, (size_t)rank, rank))
        return refuse_malformed(e);
    return permute(e, e->x, perm);
}

static const pare_tensor *concat(struct evaluation *e)
{
    int axis = 0;
    size_t count = pare_node_input_count(e->node);
    const pare_tensor **parts = reserve(e, count, sizeof *parts);
    if (!parts || !read_axis(e, &axis))
        return NULL;
    if (pare_dtype_bits(e->dtype) < 8)
        return refuse(e, "its elements are narrower than a byte");

    for (size_t i = 0; i < count; i++) {
        parts[i] = input_tensor(e, i);
        if (!parts[i] || pare_tensor_dtype(parts[i]) != e->dtype)
            return refuse_malformed(e);
        struct extent shape = extent_of(parts[i]);
        shape.dims[axis] = e->input.dims[axis];
        if (!extents_equal(&shape, &e->input))
            return refuse_malformed(e);
    }
    return pare_tensor_concat(e->m, parts, count, axis);
}

static const pare_tensor *expand(struct evaluation *e)
{
    return broadcast_to(e, e->x, &e->shape);
}

static const pare_tensor *tile(struct evaluation *e)
{
    struct selection selection = select_all(&e->input, &e->shape);
    for (int axis = 0; axis < e->shape.rank; axis++)
        selection.picks[axis].beyond = BEYOND_WRAP;
    return apply_selection(e, e->x, &selection);
}

static int64_t clamp_start(int64_t start, int64_t size)
{
    if (normalize_index(&start, size))
        return start;
    return start < 0 ? 0 : size - 1;
}

/* The ends have gone into the result's shape. */
static const pare_tensor *slice(struct evaluation *e)
{
    int64_t starts[PARE_MAX_RANK];
    int64_t steps[PARE_MAX_RANK];
    int64_t axes[PARE_MAX_RANK];
    int count = pare_operand_ints(e->node, "starts", starts, PARE_MAX_RANK);
    int step_count = pare_operand_ints(e->node, "steps", steps, PARE_MAX_RANK);
    if (count < 0 || read_axes(e, e->input.rank, count, axes) != count)
        return refuse_malformed(e);
    if (step_count != PARE_ABSENT && step_count != count)
        return refuse_malformed(e);

    struct selection selection = select_all(&e->input, &e->shape);
    for (int i = 0; i < count; i++) {
        struct pick *pick = &selection.picks[axes[i]];
        pick->start = clamp_start(starts[i], e->input.dims[axes[i]]);
        pick->step = step_count == PARE_ABSENT ? 1 : steps[i];
    }
    return apply_selection(e, e->x, &selection);
}

static const pare_tensor *split(struct evaluation *e)
{
    int axis = 0;
    if (!read_axis(e, &axis))
        return NULL;

    struct selection selection = select_all(&e->input, &e->shape);
    for (size_t i = 0; i < pare_node_output_count(e->node); i++) {
        const pare_value *output = pare_node_output(e->node, i);
        if (pare_value_rank(output) != e->input.rank ||
            !pare_static_shape(output, selection.to.dims))
            return refuse_malformed(e);
        e->results[i] = apply_selection(e, e->x, &selection);
        if (!e->results[i])
            return NULL;
        selection.picks[axis].start += selection.to.dims[axis];
    }
    return e->results[0];
}

static enum beyond pad_mode(const struct evaluation *e)
{
    if (attribute_is(e, "mode", "constant"))
        return BEYOND_FILLER;
    if (attribute_is(e, "mode", "edge"))
        return BEYOND_EDGE;
    if (attribute_is(e, "mode", "reflect"))
        return BEYOND_REFLECT;
    return attribute_is(e, "mode", "wrap") ? BEYOND_WRAP : BEYOND_ERROR;
}

static bool read_filler(struct evaluation *e, void *filler)
{
    const pare_tensor *value = input_tensor(e, 2);
    if (value)
        return pare_tensor_dtype(value) == pare_tensor_dtype(e->x) &&
               pare_tensor_count(value) == 1 && pare_tensor_read(value, 0, 1, filler);

    double real = pare_node_float(e->node, "value", 0);
    return pare_convert(PARE_DOUBLE, &real, e->dtype, filler, 1);
}

static const pare_tensor *pad(struct evaluation *e)
{
    int64_t axes[PARE_MAX_RANK];
    int64_t pads[2 * PARE_MAX_RANK];
    int count = read_axes(e, e->input.rank, e->input.rank, axes);
    struct selection selection = select_all(&e->input, &e->shape);
    if (count < 0 || pare_operand_ints(e->node, "pads", pads, 2 * PARE_MAX_RANK) != 2 * count ||
        !read_filler(e, selection.filler))
        return refuse_malformed(e);

    enum beyond mode = pad_mode(e);
    for (int i = 0; i < count; i++) {
        int64_t least = mode == BEYOND_FILLER ? -e->input.dims[axes[i]] : 0;
        int64_t before = pads[i];
        int64_t after = pads[count + i];
        if (before < least || after < least || (before < 0 && before + after < least))
            return refuse(e, "runtimes disagree on what such negative pads leave");
        selection.picks[axes[i]] = (struct pick){.start = -before, .step = 1, .beyond = mode};
    }
    return apply_selection(e, e->x, &selection);
}

/* Of an odd difference, the end takes the larger half. */
static const pare_tensor *center_crop_pad(struct evaluation *e)
{
    struct selection selection = select_all(&e->input, &e->shape);
    for (int axis = 0; axis < e->shape.rank; axis++) {
        selection.picks[axis].start = (e->input.dims[axis] - e->shape.dims[axis]) / 2;
        selection.picks[axis].beyond = BEYOND_FILLER;
    }
    return apply_selection(e, e->x, &selection);
}

/* A Transpose of the input, seen as six axes. */
static const pare_tensor *move_blocks(struct evaluation *e, struct extent view,
                                      const int64_t perm[6])
{
    return reshape_to(e, permute(e, reshape_to(e, e->x, &view), perm), &e->shape);
}

enum direction { TO_SPACE, TO_DEPTH };

/* DepthToSpace and SpaceToDepth. `deep` is the side that has more channels. */
static const pare_tensor *trade_depth(struct evaluation *e)
{
    bool to_depth = e->variant == TO_DEPTH;
    const struct extent *deep = to_depth ? &e->shape : &e->input;
    int64_t size = pare_node_int(e->node, "blocksize", 0);
    if (deep->rank != 4 || size < 1 || size > deep->dims[1] / size)
        return refuse_malformed(e);

    int64_t batch = deep->dims[0];
    int64_t depth = deep->dims[1] / size / size;
    int64_t height = deep->dims[2];
    int64_t width = deep->dims[3];
    bool depth_leads = attribute_is(e, "mode", "CRD");
    if (to_depth)
        return move_blocks(e, (struct extent){6, {batch, depth, height, size, width, size}},
                           depth_leads ? (int64_t[]){0, 1, 3, 5, 2, 4}
                                       : (int64_t[]){0, 3, 5, 1, 2, 4});
    if (depth_leads)
        return move_blocks(e, (struct extent){6, {batch, depth, size, size, height, width}},
                           (int64_t[]){0, 1, 4, 2, 5, 3});
    return move_blocks(e, (struct extent){6, {batch, size, size, depth, height, width}},
                       (int64_t[]){0, 3, 4, 1, 5, 2});
}

const struct evaluator movement_evaluators[] = {
    {"Flatten Identity Reshape Squeeze Unsqueeze", 1, .evaluate = reshape},
    {"CenterCropPad", 2, .evaluate = center_crop_pad},
    {"Concat", 1, .evaluate = concat},
    {"DepthToSpace", 1, trade_depth, .variant = TO_SPACE},
    {"Expand", 2, .evaluate = expand},
    {"Pad", 1, .evaluate = pad},
    {"Slice", 1, .evaluate = slice},
    {"SpaceToDepth", 1, trade_depth, .variant = TO_DEPTH},
    {"Split", 1, .evaluate = split},
    {"Tile", 2, .evaluate = tile},
    {"Transpose", 1, .evaluate = transpose},
    {0},
};
