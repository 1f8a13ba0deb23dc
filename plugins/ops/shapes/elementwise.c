/* Operators that work element by element, and what they do to symbolic contents. */
#include "ops/shapes/rules.h"

#include <string.h>

typedef pare_dim combine_fn(pare_dim a, pare_dim b);

static pare_dim dim_of_truth(pare_truth truth)
{
    return truth == PARE_MAYBE ? pare_dim_unknown() : pare_dim_of(truth == PARE_YES);
}

static pare_dim equal(pare_dim a, pare_dim b)
{
    return dim_of_truth(pare_dim_equal(a, b));
}

static pare_dim less(pare_dim a, pare_dim b)
{
    return dim_of_truth(pare_dim_less(a, b));
}

static pare_dim greater(pare_dim a, pare_dim b)
{
    return less(b, a);
}

static pare_dim at_most(pare_dim a, pare_dim b)
{
    return dim_of_truth(pare_dim_at_most(a, b));
}

static pare_dim at_least(pare_dim a, pare_dim b)
{
    return at_most(b, a);
}

static pare_dim logical_not(pare_dim a)
{
    return equal(a, pare_dim_of(0));
}

static pare_dim logical_or(pare_dim a, pare_dim b)
{
    return logical_not(pare_dim_mul(logical_not(a), logical_not(b)));
}

static pare_dim logical_xor(pare_dim a, pare_dim b)
{
    return logical_not(equal(a, b));
}

static pare_dim truncated_remainder(pare_dim a, pare_dim b)
{
    return pare_dim_sub(a, pare_dim_mul(b, pare_dim_trunc_div(a, b)));
}

static const struct {
    const char *name;
    combine_fn *combine;
} combinations[] = {
    {"Add", pare_dim_add},    {"Sub", pare_dim_sub},
    {"Mul", pare_dim_mul},    {"Div", pare_dim_trunc_div},
    {"Mod", pare_dim_mod},    {"Min", pare_dim_min},
    {"Max", pare_dim_max},    {"And", pare_dim_mul},
    {"Or", logical_or},       {"Xor", logical_xor},
    {"Equal", equal},         {"Less", less},
    {"Greater", greater},     {"GreaterOrEqual", at_least},
    {"LessOrEqual", at_most},
};

static combine_fn *combination_of(const pare_node *node)
{
    if (pare_node_int(node, "fmod", 0))
        return truncated_remainder;
    for (size_t i = 0; i < sizeof combinations / sizeof *combinations; i++) {
        if (strcmp(pare_node_op(node), combinations[i].name) == 0)
            return combinations[i].combine;
    }
    return NULL;
}

static pare_status broadcast_inputs(pare_inference *c, const pare_node *node, struct shape *shape)
{
    *shape = shape_of_input(node, 0);
    pare_status status = PARE_OK;
    for (size_t i = 1; status == PARE_OK && i < pare_node_input_count(node); i++) {
        struct shape other = shape_of_input(node, i);
        status = shape_broadcast(c, shape, &other);
    }
    return status;
}

static pare_status infer_combined(pare_inference *c, const pare_node *node, pare_dtype dtype)
{
    /* Before opset 7, only the second input is broadcast, and not from the last axis. */
    struct shape shape = shape_of_input(node, 0);
    if (pare_node_opset(node) < 7 && pare_node_int(node, "broadcast", 0))
        return infer_shape(c, 0, dtype, &shape);

    pare_status status = broadcast_inputs(c, node, &shape);
    if (status != PARE_OK)
        return status;
    struct contents result = contents_repeat(pare_node_input(node, 0), &shape);
    combine_fn *combine = result.count < 0 ? NULL : combination_of(node);
    if (!combine)
        return infer_shape(c, 0, dtype, &shape);

    for (size_t input = 1; input < pare_node_input_count(node); input++) {
        struct contents other = contents_repeat(pare_node_input(node, input), &shape);
        for (int i = 0; i < result.count; i++)
            result.items[i] = contents_fit(combine(result.items[i], other.items[i]), dtype);
    }
    return infer_filled(c, 0, dtype, &shape, &result);
}

static pare_status infer_arithmetic(pare_inference *c, const pare_node *node)
{
    pare_dtype dtype = dtype_of_input(node, 0);
    if (dtype == PARE_UNDEFINED && !pare_node_is(node, "Pow"))
        dtype = dtype_of_input(node, 1);
    return infer_combined(c, node, dtype);
}

static pare_status infer_comparison(pare_inference *c, const pare_node *node)
{
    return infer_combined(c, node, PARE_BOOL);
}

static pare_dim choose(pare_dim condition, pare_dim if_true, pare_dim if_false)
{
    if (pare_dim_is(condition, 0))
        return if_false;
    if (pare_dim_is_constant(condition, NULL) || pare_dim_same(if_true, if_false))
        return if_true;
    return pare_dim_unknown();
}

static pare_status infer_where(pare_inference *c, const pare_node *node)
{
    struct shape shape;
    pare_status status = broadcast_inputs(c, node, &shape);
    if (status != PARE_OK)
        return status;

    struct contents result = contents_repeat(pare_node_input(node, 0), &shape);
    struct contents if_true = contents_repeat(pare_node_input(node, 1), &shape);
    struct contents if_false = contents_repeat(pare_node_input(node, 2), &shape);
    for (int i = 0; i < result.count; i++)
        result.items[i] = choose(result.items[i], if_true.items[i], if_false.items[i]);
    return infer_filled(c, 0, dtype_of_input(node, 1), &shape, &result);
}

/* ONNX Runtime lets the slope widen the result, and the specification does not. */
static pare_status infer_prelu(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    struct shape slope = shape_of_input(node, 1);
    if (pare_node_opset(node) < 7)
        return infer_result(c, node, &shape);
    if (slope.rank < 0 || slope.rank > shape.rank)
        shape.rank = PARE_UNKNOWN;

    for (int i = -1; shape.rank >= 0 && i >= -slope.rank; i--) {
        pare_dim size = shape_at(&shape, i);
        if (!pare_dim_same(size, pare_dim_broadcast(size, shape_at(&slope, i))))
            shape_set(&shape, i, pare_dim_unknown());
    }
    return infer_result(c, node, &shape);
}

pare_status infer_same_type(pare_inference *c, const pare_node *node)
{
    return pare_infer_type(c, 0, pare_value_type(pare_node_input(node, 0)));
}

static pare_status infer_identity(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    return shape.rank < 0 ? infer_same_type(c, node) : infer_reshaped(c, node, &shape);
}

static pare_status infer_mapped(pare_inference *c, const pare_node *node, pare_dtype dtype,
                                pare_dim (*map)(pare_dim))
{
    struct shape shape = shape_of_input(node, 0);
    struct contents contents;
    contents_read(pare_node_input(node, 0), &contents);
    for (int i = 0; i < contents.count; i++)
        contents.items[i] = contents_fit(map ? map(contents.items[i]) : contents.items[i], dtype);
    return infer_filled(c, 0, dtype, &shape, &contents);
}

static pare_dim negative(pare_dim a)
{
    return pare_dim_sub(pare_dim_of(0), a);
}

static pare_dim magnitude(pare_dim a)
{
    return pare_dim_max(a, negative(a));
}

static pare_dim is_not_zero(pare_dim a)
{
    return logical_not(logical_not(a));
}

static pare_status infer_neg(pare_inference *c, const pare_node *node)
{
    return infer_mapped(c, node, dtype_of_input(node, 0), negative);
}

static pare_status infer_abs(pare_inference *c, const pare_node *node)
{
    return infer_mapped(c, node, dtype_of_input(node, 0), magnitude);
}

static pare_status infer_not(pare_inference *c, const pare_node *node)
{
    return infer_mapped(c, node, PARE_BOOL, logical_not);
}

static pare_status infer_cast(pare_inference *c, const pare_node *node)
{
    pare_dtype dtype = pare_node_is(node, "CastLike")
                           ? dtype_of_input(node, 1)
                           : dtype_of_attribute(node, "to", PARE_UNDEFINED);
    return infer_mapped(c, node, dtype, dtype == PARE_BOOL ? is_not_zero : NULL);
}

static pare_status infer_clip(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    struct contents contents;
    if (pare_node_opset(node) < 11 || !contents_read(pare_node_input(node, 0), &contents))
        return infer_same_type(c, node);

    for (int i = 0; i < contents.count; i++) {
        if (pare_operand_value(node, "min"))
            contents.items[i] = pare_dim_max(contents.items[i], dim_of_operand(node, "min"));
        if (pare_operand_value(node, "max"))
            contents.items[i] = pare_dim_min(contents.items[i], dim_of_operand(node, "max"));
    }
    return infer_filled(c, 0, dtype_of_input(node, 0), &shape, &contents);
}

static pare_status infer_retyped(pare_inference *c, const pare_node *node, pare_dtype dtype)
{
    struct shape shape = shape_of_input(node, 0);
    return infer_shape(c, 0, dtype, &shape);
}

static pare_status infer_predicate(pare_inference *c, const pare_node *node)
{
    return infer_retyped(c, node, PARE_BOOL);
}

static pare_status infer_bit_cast(pare_inference *c, const pare_node *node)
{
    return infer_retyped(c, node, dtype_of_attribute(node, "to", PARE_UNDEFINED));
}

static pare_status infer_like(pare_inference *c, const pare_node *node)
{
    return infer_retyped(c, node, dtype_of_attribute(node, "dtype", dtype_of_input(node, 0)));
}

static pare_status infer_quantize(pare_inference *c, const pare_node *node)
{
    pare_dtype usual = pare_node_input(node, 2) ? dtype_of_input(node, 2) : PARE_UINT8;
    return infer_retyped(c, node, dtype_of_attribute(node, "output_dtype", usual));
}

static pare_status infer_dequantize(pare_inference *c, const pare_node *node)
{
    pare_dtype usual = dtype_of_input(node, 1);
    return infer_retyped(c, node, dtype_of_attribute(node, "output_dtype", usual));
}

static pare_status infer_dynamic_quantize(pare_inference *c, const pare_node *node)
{
    pare_infer_tensor(c, 1, PARE_FLOAT, 0, NULL);
    pare_infer_tensor(c, 2, PARE_UINT8, 0, NULL);
    return infer_retyped(c, node, PARE_UINT8);
}

static pare_status infer_dropout(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    infer_shape(c, 1, pare_node_opset(node) < 10 ? PARE_UNDEFINED : PARE_BOOL, &shape);
    return infer_same_type(c, node);
}

const struct shape_rule elementwise_shape_rules[] = {
    {"", "Acos Acosh Asin Asinh Atan Atanh Cos Cosh Sin Sinh Tan Tanh", infer_same_type},
    {"", "BitwiseNot Ceil Erf Exp Floor Log Reciprocal Round Sign Sqrt", infer_same_type},
    {"", "Celu Elu Gelu HardSigmoid HardSwish LeakyRelu Mish Relu Selu Shrink", infer_same_type},
    {"", "Expm1 Log1p Sigmoid Softplus Softsign Swish ThresholdedRelu", infer_same_type},
    {"", "GeGLU SwiGLU", infer_arithmetic},
    {"", "Add Div Max Mean Min Mod Mul Pow Sub Sum", infer_arithmetic},
    {"", "BitShift BitwiseAnd BitwiseOr BitwiseXor StringConcat", infer_arithmetic},
    {"", "And Equal Greater GreaterOrEqual Less LessOrEqual Or Xor", infer_comparison},
    {"", "IsInf IsNaN RegexFullMatch", infer_predicate},
    {"", "Bernoulli EyeLike RandomNormalLike RandomUniformLike", infer_like},
    {"", "Abs", infer_abs},
    {"", "BitCast", infer_bit_cast},
    {"", "Cast CastLike", infer_cast},
    {"", "Clip", infer_clip},
    {"", "DequantizeLinear", infer_dequantize},
    {"", "Dropout", infer_dropout},
    {"", "DynamicQuantizeLinear", infer_dynamic_quantize},
    {"", "Identity", infer_identity},
    {"", "Neg", infer_neg},
    {"", "Not", infer_not},
    {"", "PRelu", infer_prelu},
    {"", "QuantizeLinear", infer_quantize},
    {"", "Where", infer_where},
    {"com.microsoft", "BiasGelu FastGelu Gelu QuickGelu", infer_same_type},
    {"com.microsoft", "DequantizeLinear", infer_dequantize},
    {"com.microsoft", "QuantizeLinear", infer_quantize},
    {0},
};
