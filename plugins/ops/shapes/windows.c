/* Convolutions and pooling, which slide a window over the axes after the batch and channels. */
#include "ops/shapes/rules.h"

#include <string.h>

enum padding { PADDING_EXPLICIT, PADDING_VALID, PADDING_SAME, PADDING_INVALID };

/* The window along one axis. */
struct window {
    enum padding padding;
    pare_dim extent; /* with the gaps of its dilation */
    pare_dim stride;
    pare_dim pad_begin;
    pare_dim pads; /* on both sides together */
    bool is_dilated;
};

static enum padding padding_of(const pare_node *node)
{
    const char *mode = pare_node_string(node, "auto_pad", "NOTSET");
    if (strcmp(mode, "NOTSET") == 0 || mode[0] == '\0')
        return PADDING_EXPLICIT;

    size_t count;
    const int64_t *pads = pare_node_ints(node, "pads", &count);
    for (size_t i = 0; i < count; i++) {
        if (pads[i] != 0)
            return PADDING_INVALID;
    }
    if (strcmp(mode, "SAME_UPPER") == 0 || strcmp(mode, "SAME_LOWER") == 0)
        return PADDING_SAME;
    return strcmp(mode, "VALID") == 0 ? PADDING_VALID : PADDING_INVALID;
}

/* An entry of an attribute that has `length` of them, or is absent and then all `usual`. */
static pare_dim entry(const pare_node *node, const char *name, int index, int length, int64_t usual)
{
    size_t count;
    const int64_t *numbers = pare_node_ints(node, name, &count);
    if (count == 0)
        return pare_dim_of(usual);
    if (count != (size_t)length || numbers[index] < usual)
        return pare_dim_unknown();
    return pare_dim_of(numbers[index]);
}

static pare_dim plus(pare_dim dim, int64_t number)
{
    return pare_dim_add(dim, pare_dim_of(number));
}

static struct window window_of(const pare_node *node, const struct shape *kernel, int axis)
{
    int axes = kernel->rank;
    pare_dim dilation = entry(node, "dilations", axis, axes, 1);
    struct window window = {
        .padding = padding_of(node),
        .extent = plus(pare_dim_mul(plus(kernel->dims[axis], -1), dilation), 1),
        .stride = entry(node, "strides", axis, axes, 1),
        .pad_begin = entry(node, "pads", axis, 2 * axes, 0),
        .is_dilated = !pare_dim_is(dilation, 1),
    };
    window.pads = pare_dim_add(window.pad_begin, entry(node, "pads", axes + axis, 2 * axes, 0));
    if (window.padding == PADDING_INVALID)
        window.stride = pare_dim_unknown();
    return window;
}

/* How far the window can move. */
static pare_dim room_of(const struct window *window, pare_dim size)
{
    return pare_dim_sub(pare_dim_add(size, window->pads), window->extent);
}

static pare_dim window_count(const struct window *window, pare_dim size)
{
    if (window->padding == PADDING_SAME)
        return pare_dim_ceil_div(size, window->stride);
    return plus(pare_dim_floor_div(room_of(window, size), window->stride), 1);
}

/* The size over which `count` windows fit exactly. */
static pare_dim covered_size(const struct window *window, pare_dim count)
{
    pare_dim travel = pare_dim_mul(plus(count, -1), window->stride);
    return pare_dim_sub(pare_dim_add(travel, window->extent), window->pads);
}

static pare_dim agreed(pare_dim a, pare_dim b)
{
    return pare_dim_same(a, b) ? a : pare_dim_unknown();
}

static struct shape kernel_of(const pare_node *node, size_t weights)
{
    struct shape kernel = shape_of_operand(node, "kernel_shape");
    if (kernel.rank > 0)
        return kernel;

    struct shape filters = shape_of_input(node, weights);
    int rank = filters.rank < 0 ? pare_value_rank(pare_node_input(node, 0)) : filters.rank;
    kernel = shape_of_rank(rank - 2);
    for (int i = 0; i < kernel.rank; i++)
        kernel.dims[i] = shape_at(&filters, i + 2);
    return kernel;
}

/* Only some operators of com.microsoft can have them there. */
static bool has_channels_last(const pare_node *node)
{
    return pare_node_int(node, "channels_last", 0) ||
           pare_node_is(node, "com.microsoft::NhwcMaxPool");
}

static pare_dim image_size(const pare_node *node, int axis)
{
    return dim_of_input(node, 0, axis + (has_channels_last(node) ? 1 : 2));
}

typedef pare_dim axis_fn(const pare_node *node, const struct window *window, int axis);

static struct shape windowed_shape(const pare_node *node, const struct shape *kernel,
                                   pare_dim channels, axis_fn *size_of)
{
    int rank = pare_value_rank(pare_node_input(node, 0));
    if (kernel->rank < 0 || (rank >= 0 && rank != kernel->rank + 2))
        return shape_of_rank(PARE_UNKNOWN);

    struct shape shape = {1, {dim_of_input(node, 0, 0)}};
    for (int i = 0; i < kernel->rank; i++) {
        struct window window = window_of(node, kernel, i);
        shape_push(&shape, size_of(node, &window, i));
    }
    shape_insert(&shape, has_channels_last(node) ? shape.rank : 1, channels);
    return shape;
}

static pare_dim convolved_size(const pare_node *node, const struct window *window, int axis)
{
    return window_count(window, image_size(node, axis));
}

static pare_status infer_convolution(pare_inference *c, const pare_node *node, size_t weights,
                                     pare_dtype dtype)
{
    pare_status status = check_rank(c, node, 0, pare_value_rank(pare_node_input(node, weights)));
    if (status != PARE_OK)
        return status;

    struct shape kernel = kernel_of(node, weights);
    pare_dim channels = dim_of_input(node, weights, 0);
    struct shape shape = windowed_shape(node, &kernel, channels, convolved_size);
    return infer_shape(c, 0, dtype, &shape);
}

static pare_status infer_conv(pare_inference *c, const pare_node *node)
{
    return infer_convolution(c, node, 1, dtype_of_input(node, 0));
}

static pare_status infer_conv_integer(pare_inference *c, const pare_node *node)
{
    return infer_convolution(c, node, 1, PARE_INT32);
}

static pare_status infer_qlinear_conv(pare_inference *c, const pare_node *node)
{
    return infer_convolution(c, node, 3, dtype_of_input(node, 7));
}

static pare_dim transposed_size(const pare_node *node, const struct window *window, int axis)
{
    struct shape asked = shape_of_operand(node, "output_shape");
    if (asked.rank > 0)
        return asked.rank == kernel_of(node, 1).rank ? asked.dims[axis] : pare_dim_unknown();

    pare_dim size = dim_of_input(node, 0, axis + 2);
    int64_t extra = listed_int(node, "output_padding", axis, 0);
    pare_dim full = plus(covered_size(window, size), extra);
    if (window->padding != PADDING_SAME)
        return full;

    /* The specification asks for this size; runtimes only ever crop the full one to get it. */
    pare_dim same = pare_dim_mul(size, window->stride);
    return extra == 0 && pare_dim_at_most(same, full) == PARE_YES ? same : pare_dim_unknown();
}

/* ONNX's checker gives the result too few axes when it is asked to be smaller than the input. */
static bool is_asked_to_shrink(const pare_node *node)
{
    struct shape asked = shape_of_operand(node, "output_shape");
    for (int i = 0; i < asked.rank; i++) {
        if (pare_dim_less(asked.dims[i], dim_of_input(node, 0, i + 2)) == PARE_YES)
            return true;
    }
    return false;
}

static pare_status infer_conv_transpose(pare_inference *c, const pare_node *node)
{
    struct shape kernel = kernel_of(node, 1);
    pare_dim groups = pare_dim_of(pare_node_int(node, "group", 1));
    pare_dim channels = pare_dim_mul(dim_of_input(node, 1, 1), groups);
    struct shape shape = windowed_shape(node, &kernel, channels, transposed_size);
    if (is_asked_to_shrink(node))
        shape.rank = PARE_UNKNOWN;
    return infer_result(c, node, &shape);
}

/* Only from opset 22 does the specification drop a last window that starts in the padding. */
static pare_dim ceiling_count(const pare_node *node, const struct window *window, pare_dim size)
{
    pare_dim count = plus(pare_dim_ceil_div(room_of(window, size), window->stride), 1);
    if (window->padding != PADDING_EXPLICIT)
        return pare_dim_is(window->stride, 1) ? window_count(window, size) : pare_dim_unknown();

    /* ONNX's checker counts a window that is larger than the input, where a run has none. */
    if (pare_dim_less(room_of(window, size), pare_dim_of(0)) == PARE_YES)
        return pare_dim_unknown();

    pare_dim starts = pare_dim_ceil_div(pare_dim_add(size, window->pad_begin), window->stride);
    pare_dim kept = pare_dim_max(pare_dim_min(count, starts), plus(count, -1));
    return pare_node_opset(node) >= 22 ? kept : agreed(count, kept);
}

static pare_dim pooled_size(const pare_node *node, const struct window *window, int axis)
{
    pare_dim size = image_size(node, axis);
    /* ONNX Runtime works out the padding as if there were no dilation. */
    if (window->padding == PADDING_SAME && window->is_dilated)
        return pare_dim_unknown();
    if (pare_node_int(node, "ceil_mode", 0))
        return ceiling_count(node, window, size);

    /* It also rounds toward zero, which matters when the window is larger than the input.
     * It takes an empty image only in an empty batch, so a size that varies counts as 1 or more. */
    pare_dim least = pare_dim_is(size, 0) ? size : pare_dim_of(1);
    bool always_fits = pare_dim_at_most(pare_dim_of(0), room_of(window, size)) == PARE_YES ||
                       pare_dim_at_most(pare_dim_of(0), room_of(window, least)) == PARE_YES;
    if (!always_fits && window->padding != PADDING_SAME && !pare_dim_is(window->stride, 1))
        return pare_dim_unknown();
    return window_count(window, size);
}

static pare_status infer_pool(pare_inference *c, const pare_node *node)
{
    struct shape kernel = shape_of_operand(node, "kernel_shape");
    pare_dim channels = dim_of_input(node, 0, has_channels_last(node) ? -1 : 1);
    struct shape shape = windowed_shape(node, &kernel, channels, pooled_size);
    shape_name_unknowns(c, &shape);
    pare_status status = infer_result(c, node, &shape);
    return status == PARE_OK ? infer_shape(c, 1, PARE_INT64, &shape) : status;
}

static pare_dim unpooled_size(const pare_node *node, const struct window *window, int axis)
{
    return covered_size(window, dim_of_input(node, 0, axis + 2));
}

static pare_status infer_max_unpool(pare_inference *c, const pare_node *node)
{
    struct shape kernel = shape_of_operand(node, "kernel_shape");
    struct shape shape = windowed_shape(node, &kernel, dim_of_input(node, 0, 1), unpooled_size);
    if (pare_operand_value(node, "output_shape"))
        shape = shape_of_operand(node, "output_shape");
    return infer_result(c, node, &shape);
}

static pare_status infer_col2im(pare_inference *c, const pare_node *node)
{
    struct shape image = shape_of_operand(node, "image_shape");
    struct shape block = shape_of_operand(node, "block_shape");
    pare_dim channels =
        pare_dim_floor_div(dim_of_input(node, 0, 1), shape_product(&block, 0, block.rank));
    struct shape shape = {2, {dim_of_input(node, 0, 0), channels}};
    shape_append(&shape, &image, 0, image.rank);
    return infer_result(c, node, &shape);
}

const struct shape_rule window_shape_rules[] = {
    {"", "AveragePool LpPool MaxPool", infer_pool},
    {"", "Col2Im", infer_col2im},
    {"", "Conv DeformConv", infer_conv},
    {"", "ConvInteger", infer_conv_integer},
    {"", "ConvTranspose", infer_conv_transpose},
    {"", "MaxUnpool", infer_max_unpool},
    {"", "QLinearConv", infer_qlinear_conv},
    {"com.microsoft", "FusedConv", infer_conv},
    {"com.microsoft", "NhwcMaxPool QLinearAveragePool", infer_pool},
    {"com.microsoft", "QLinearConv", infer_qlinear_conv},
    {0},
};
