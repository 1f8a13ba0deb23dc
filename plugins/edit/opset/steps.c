/* The changes of the standard operators since opset 7, and the steps that edit a single node. */
#include "edit/opset/step.h"

#include "support/graph/operator-list.h"

#include <float.h>
#include <string.h>

const char depends_on_caller[] = "it depends on what its function's caller gives; first make a "
                                 "separate run with --enable inline-functions";

pare_node *upgrade_draft(struct upgrade *upgrade)
{
    if (!upgrade->draft)
        upgrade->draft = pare_edit(upgrade->m, upgrade->node);
    return upgrade->draft;
}

pare_value *upgrade_call(struct upgrade *upgrade, const char *op, pare_value *first,
                         pare_value *second)
{
    pare_value *inputs[] = {first, second};
    return pare_node_output(pare_new_node(upgrade->m, op, inputs, second ? 2 : 1, 1), 0);
}

static void move_to_input(struct upgrade *upgrade, const char *attribute, size_t index,
                          pare_value *value)
{
    pare_remove_attribute(upgrade_draft(upgrade), attribute);
    if (value)
        pare_set_input(upgrade->draft, index, value);
}

/* The attributes become inputs 1, 2 and 3. An empty list meant the same as none. */
static const char *lists_to_inputs(struct upgrade *upgrade, const struct step *step)
{
    bool is_required = node_is_listed(upgrade->node, "", "Slice|Pad|Unsqueeze");
    for (size_t i = 0; i < 3 && step->attributes[i]; i++) {
        const char *name = step->attributes[i];
        if (!pare_node_attribute(upgrade->node, name))
            continue;
        size_t count;
        const int64_t *numbers = pare_node_ints(upgrade->node, name, &count);
        if (!numbers)
            return "an attribute that should be a list of integers is not";
        move_to_input(upgrade, name, i + 1,
                      count || is_required ? pare_new_ints(upgrade->m, numbers, count) : NULL);
    }
    return NULL;
}

/* A scalar of the first input's element type. */
static pare_value *scalar_like_input(struct upgrade *upgrade, double number)
{
    pare_value *x = pare_node_input(upgrade->node, 0);
    if (pare_value_dtype(x) != PARE_UNDEFINED)
        return pare_new_scalar(upgrade->m, pare_value_dtype(x), number);
    return upgrade_call(upgrade, "CastLike", pare_new_scalar(upgrade->m, PARE_FLOAT, number), x);
}

static const char *check_input_type(struct upgrade *upgrade)
{
    pare_dtype dtype = pare_value_dtype(pare_node_input(upgrade->node, 0));
    if (dtype == PARE_UNDEFINED)
        return upgrade->target >= 15 ? NULL
                                     : "its element type is not known; opset 15 or later would do";
    return pare_dtype_is_float(dtype) ? NULL : "its input is not of a float type";
}

static const char *clip_bounds(struct upgrade *upgrade, const struct step *step)
{
    const char *problem = check_input_type(upgrade);
    if (problem)
        return problem;

    /* The bounds defaulted to those of float, also for double. */
    bool is_double = pare_value_dtype(pare_node_input(upgrade->node, 0)) == PARE_DOUBLE;
    const float defaults[] = {-FLT_MAX, FLT_MAX};
    pare_value *bounds[2] = {NULL, NULL};
    for (size_t i = 0; i < 2; i++) {
        const char *name = step->attributes[i];
        if (is_double || pare_node_attribute(upgrade->node, name))
            bounds[i] =
                scalar_like_input(upgrade, pare_node_float(upgrade->node, name, defaults[i]));
    }
    for (size_t i = 0; i < 2; i++)
        move_to_input(upgrade, step->attributes[i], i + 1, bounds[i]);
    return NULL;
}

static const char *pad_value(struct upgrade *upgrade, const struct step *step)
{
    float number = pare_node_float(upgrade->node, step->attributes[0], 0);
    const char *problem = number != 0 ? check_input_type(upgrade) : NULL;
    if (problem)
        return problem;
    move_to_input(upgrade, "value", 2, number != 0 ? scalar_like_input(upgrade, number) : NULL);
    return NULL;
}

static const char *top_k_count(struct upgrade *upgrade, const struct step *step)
{
    int64_t k = pare_node_int(upgrade->node, step->attributes[0], 0);
    move_to_input(upgrade, "k", 1, pare_new_ints(upgrade->m, &k, 1));
    return NULL;
}

static const char *dft_axis(struct upgrade *upgrade, const struct step *step)
{
    int64_t axis = pare_node_int(upgrade->node, step->attributes[0], 1);
    move_to_input(upgrade, "axis", 2, pare_new_scalar(upgrade->m, PARE_INT64, (double)axis));
    return NULL;
}

static const char *dropout_mask(struct upgrade *upgrade, const struct step *step)
{
    (void)step;
    pare_value *mask = pare_node_output(upgrade->node, 1);
    if (pare_value_use_count(mask) > 0)
        return "its mask is used, and before opset 12 a mask has no defined value";
    if (mask)
        pare_drop_output(upgrade_draft(upgrade), 1);
    return NULL;
}

/* The ratio only matters in training mode, which a node must now ask for. */
static const char *dropout_ratio(struct upgrade *upgrade, const struct step *step)
{
    if (pare_node_attribute(upgrade->node, "ratio"))
        pare_remove_attribute(upgrade_draft(upgrade), "ratio");
    return dropout_mask(upgrade, step);
}

static const char *scatter_name(struct upgrade *upgrade, const struct step *step)
{
    (void)step;
    pare_set_op(upgrade_draft(upgrade), "ScatterElements");
    return NULL;
}

static bool may_be_left_out(const pare_node *node, size_t index)
{
    const pare_value *input = pare_node_input(node, index);
    return pare_node_is_opaque(node) && pare_value_is_input(input) &&
           pare_graph_is_function(pare_value_graph(input));
}

/* Rounding (x + 0.5) / scale down is rounding that less 0.5 to nearest, with ties up. */
static const char *resize_half_pixel(struct upgrade *upgrade, const struct step *step)
{
    const pare_node *node = upgrade->node;
    if (pare_node_opset(node) < 11)
        return NULL;

    if (may_be_left_out(node, 3))
        return depends_on_caller;
    /* An unused `scales` was an empty tensor, and is now left out. */
    if (pare_node_input(node, 2) && pare_node_input(node, 3))
        pare_set_input(upgrade_draft(upgrade), 2, NULL);

    if (strcmp(pare_node_string(node, step->attributes[0], ""), "tf_half_pixel_for_nn") != 0)
        return NULL;
    if (pare_node_is_opaque(node))
        return depends_on_caller;
    if (strcmp(pare_node_string(node, "mode", "nearest"), "nearest") != 0 ||
        strcmp(pare_node_string(node, "nearest_mode", ""), "floor") != 0)
        return "opset 13 has tf_half_pixel_for_nn only in its nearest form that rounds down";
    pare_set_string(upgrade_draft(upgrade), step->attributes[0], "half_pixel");
    pare_set_string(upgrade->draft, "nearest_mode", "round_prefer_ceil");
    return NULL;
}

static const char *refuse_integers(struct upgrade *upgrade, const struct step *step)
{
    (void)step;
    pare_dtype dtype = pare_value_dtype(pare_node_input(upgrade->node, 0));
    return pare_dtype_is_integer(dtype) ? "in that opset it takes no integers" : NULL;
}

/* onnx.checker expands the later versions to a function, and misses the default there. */
static const char *variance_axes(struct upgrade *upgrade, const struct step *step)
{
    (void)step;
    if (!pare_node_attribute(upgrade->node, "axes"))
        pare_set_ints(upgrade_draft(upgrade), "axes", (int64_t[]){0, 2, 3}, 3);
    return NULL;
}

static const char *batch_norm_statistics(struct upgrade *upgrade, const struct step *step)
{
    (void)step;
    for (size_t i = 1; i < pare_node_output_count(upgrade->node); i++) {
        if (pare_node_output(upgrade->node, i))
            return "it is in training mode, whose outputs differ from opset 14 on";
        pare_drop_output(upgrade_draft(upgrade), i);
    }
    return NULL;
}

static const char *roi_align_shift(struct upgrade *upgrade, const struct step *step)
{
    (void)step;
    pare_set_string(upgrade_draft(upgrade), "coordinate_transformation_mode", "output_half_pixel");
    return NULL;
}

static const char *split_count(struct upgrade *upgrade, const struct step *step)
{
    (void)step;
    const pare_node *node = upgrade->node;
    if (pare_node_input(node, 1))
        return may_be_left_out(node, 1) ? depends_on_caller : NULL;
    if (pare_attribute_length(pare_node_attribute(node, "split")) == 0)
        pare_set_int(upgrade_draft(upgrade), "num_outputs", (int64_t)pare_node_output_count(node));
    return NULL;
}

static const char *quantize_integers(struct upgrade *upgrade, const struct step *step)
{
    (void)step;
    if (pare_value_dtype(pare_node_input(upgrade->node, 0)) == PARE_INT32 && upgrade->target < 23)
        return "in opsets 19 to 22 an int32 input cannot have a float scale";
    return NULL;
}

static const char *grid_sample_mode(struct upgrade *upgrade, const struct step *step)
{
    const char *mode = pare_node_string(upgrade->node, step->attributes[0], "bilinear");
    if (strcmp(mode, "bilinear") == 0)
        pare_set_string(upgrade_draft(upgrade), "mode", "linear");
    if (strcmp(mode, "bicubic") == 0)
        pare_set_string(upgrade_draft(upgrade), "mode", "cubic");
    return NULL;
}

static const char *cast_infinity(struct upgrade *upgrade, const struct step *step)
{
    pare_dtype dtype = pare_value_dtype(pare_node_output(upgrade->node, 0));
    bool lacks_infinity = dtype == PARE_FLOAT8E4M3FNUZ || dtype == PARE_FLOAT8E5M2FNUZ;
    (void)step;
    if (lacks_infinity && pare_node_int(upgrade->node, "saturate", 1))
        return "from opset 24 on it turns infinity into the largest number, not into NaN";
    return NULL;
}

static const char *hamming_coefficients(struct upgrade *upgrade, const struct step *step)
{
    (void)step;
    pare_set_float(upgrade_draft(upgrade), "alpha", 25.0F / 46);
    pare_set_float(upgrade->draft, "beta", 21.0F / 46);
    return NULL;
}

const struct step opset_steps[] = {
    {9, "BatchNormalization", upgrade_batch_norm_per_element, {"spatial"}},
    {9, "Scan", upgrade_scan, {"directions"}},
    {9, "Upsample", upgrade_resize, {"mode", "scales"}},
    {10, "Dropout", dropout_mask, {NULL}},
    {10, "Slice", lists_to_inputs, {"starts", "ends", "axes"}},
    {10, "TopK", top_k_count, {"k"}},
    {10, "Upsample", upgrade_resize, {"mode"}},
    {11, "Clip", clip_bounds, {"min", "max"}},
    {11, "Pad", pad_value, {"value"}},
    {11, "Pad", lists_to_inputs, {"pads"}},
    {11, "Resize", upgrade_resize, {"mode"}},
    {11, "Scatter", scatter_name, {NULL}},
    {12, "Dropout", dropout_ratio, {NULL}},
    {13, "Erf", refuse_integers, {NULL}},
    {13, "MeanVarianceNormalization", variance_axes, {NULL}},
    {13, "ReduceSum|Squeeze|Unsqueeze", lists_to_inputs, {"axes"}},
    {13, "Resize", resize_half_pixel, {"coordinate_transformation_mode"}},
    {13, "Softmax|LogSoftmax|Hardmax", upgrade_softmax, {"axis"}},
    {13, "Split", lists_to_inputs, {"split"}},
    {14, "BatchNormalization", batch_norm_statistics, {NULL}},
    {16, "RoiAlign", roi_align_shift, {NULL}},
    {18, "ReduceL1|ReduceL2|ReduceLogSum|ReduceLogSumExp", lists_to_inputs, {"axes"}},
    {18, "ReduceMax|ReduceMean|ReduceMin|ReduceProd|ReduceSumSquare", lists_to_inputs, {"axes"}},
    {18, "Split", split_count, {NULL}},
    {19, "QuantizeLinear", quantize_integers, {NULL}},
    {20, "DFT", dft_axis, {"axis"}},
    {20, "GridSample", grid_sample_mode, {"mode"}},
    {21, "GroupNormalization", upgrade_group_norm, {"num_groups"}},
    {24, "Cast|CastLike", cast_infinity, {NULL}},
    {28, "ReduceLogSum|ReduceLogSumExp", refuse_integers, {NULL}},
    {29, "HammingWindow", hamming_coefficients, {NULL}},
};

const size_t opset_step_count = sizeof opset_steps / sizeof *opset_steps;
