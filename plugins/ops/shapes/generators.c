/* Operators that make a tensor from attributes or sizes. */
#include "ops/shapes/rules.h"

#include <math.h>
#include <string.h>

static pare_status infer_constant(pare_inference *c, const pare_node *node)
{
    if (pare_node_attribute_count(node) != 1)
        return PARE_OK;
    const char *name = pare_attribute_name(pare_node_attribute_at(node, 0));
    if (strncmp(name, "value", strlen("value")) != 0)
        return PARE_OK;
    const pare_tensor *tensor = pare_node_tensor(node, name);
    return tensor ? pare_infer_constant(c, 0, tensor) : PARE_OK;
}

static pare_status infer_constant_of_shape(pare_inference *c, const pare_node *node)
{
    const pare_tensor *value = pare_node_tensor(node, "value");
    pare_dtype dtype = value ? pare_tensor_dtype(value) : PARE_FLOAT;
    struct shape shape = shape_of_operand(node, "shape");

    struct contents contents = {.count = contents_span(&shape, 0, shape.rank)};
    int64_t number;
    if (!value || pare_tensor_count(value) != 1 || pare_dtype_is_float(dtype) ||
        !pare_tensor_read_as(value, 0, 1, PARE_INT64, &number))
        return infer_shape(c, 0, dtype, &shape);

    for (int i = 0; i < contents.count; i++)
        contents.items[i] = contents_fit(pare_dim_of(number), dtype);
    return infer_filled(c, 0, dtype, &shape, &contents);
}

static int64_t clamp_axis(int64_t axis, int rank)
{
    if (axis < 0)
        return axis < -rank ? 0 : axis + rank;
    return axis < rank ? axis : rank;
}

static pare_status infer_shape_of(pare_inference *c, const pare_node *node)
{
    struct shape input = shape_of_input(node, 0);
    if (input.rank < 0)
        return pare_infer_tensor(c, 0, PARE_INT64, 1, NULL);

    struct contents contents = {0};
    int64_t end = clamp_axis(pare_node_int(node, "end", input.rank), input.rank);
    for (int64_t i = clamp_axis(pare_node_int(node, "start", 0), input.rank); i < end; i++)
        contents.items[contents.count++] = input.dims[i];
    struct shape shape = {1, {pare_dim_of(contents.count)}};
    return infer_filled(c, 0, PARE_INT64, &shape, &contents);
}

static pare_status infer_size(pare_inference *c, const pare_node *node)
{
    struct shape input = shape_of_input(node, 0);
    struct shape scalar = {0};
    struct contents contents = {1, {shape_product(&input, 0, input.rank)}};
    return infer_filled(c, 0, PARE_INT64, &scalar, &contents);
}

/* Runtimes round the count in different ways, so it is known only where those agree. */
static pare_dim float_range_length(const pare_node *node)
{
    double start;
    double limit;
    double delta;
    if (!pare_constant_number(pare_node_input(node, 0), &start) ||
        !pare_constant_number(pare_node_input(node, 1), &limit) ||
        !pare_constant_number(pare_node_input(node, 2), &delta) || delta == 0)
        return pare_dim_unknown();

    pare_dtype dtype = dtype_of_input(node, 0);
    double span = pare_dtype_round(dtype, limit - start);
    double length = ceil((limit - start) / delta);
    if (!(fabs(length) <= (double)PARE_MAX_SIZE) || length != ceil(span / delta) ||
        length != ceil(pare_dtype_round(dtype, span / delta)))
        return pare_dim_unknown();
    return pare_dim_of(length < 0 ? 0 : (int64_t)length);
}

static pare_status infer_range(pare_inference *c, const pare_node *node)
{
    pare_dtype dtype = dtype_of_input(node, 0);
    if (pare_dtype_is_float(dtype))
        return infer_result(c, node, &(struct shape){1, {float_range_length(node)}});

    pare_dim start = dim_of_operand(node, "start");
    pare_dim delta = dim_of_operand(node, "delta");
    pare_dim span = contents_fit(pare_dim_sub(dim_of_operand(node, "limit"), start), dtype);
    struct shape shape = {1, {pare_dim_max(pare_dim_ceil_div(span, delta), pare_dim_of(0))}};

    struct contents contents = {.count = contents_span(&shape, 0, 1)};
    for (int i = 0; i < contents.count; i++)
        contents.items[i] = pare_dim_add(start, pare_dim_mul(delta, pare_dim_of(i)));
    return infer_filled(c, 0, dtype, &shape, &contents);
}

static pare_status infer_random(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_operand(node, "shape");
    return infer_shape(c, 0, dtype_of_attribute(node, "dtype", PARE_FLOAT), &shape);
}

static pare_status infer_multinomial(pare_inference *c, const pare_node *node)
{
    pare_dim samples = pare_dim_of(pare_node_int(node, "sample_size", 1));
    struct shape shape = {2, {dim_of_input(node, 0, 0), samples}};
    return infer_shape(c, 0, dtype_of_attribute(node, "dtype", PARE_INT32), &shape);
}

static pare_status infer_image_decoder(pare_inference *c, const pare_node *node)
{
    bool is_gray = strcmp(pare_node_string(node, "pixel_format", "RGB"), "Grayscale") == 0;
    struct shape shape = shape_of_rank(3);
    shape_set(&shape, 2, pare_dim_of(is_gray ? 1 : 3));
    return infer_shape(c, 0, PARE_UINT8, &shape);
}

const struct shape_rule generator_shape_rules[] = {
    {"", "Constant", infer_constant},
    {"", "ConstantOfShape", infer_constant_of_shape},
    {"", "ImageDecoder", infer_image_decoder},
    {"", "Multinomial", infer_multinomial},
    {"", "RandomNormal RandomUniform", infer_random},
    {"", "Range", infer_range},
    {"", "Shape", infer_shape_of},
    {"", "Size", infer_size},
    {0},
};
