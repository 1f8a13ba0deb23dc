/* Where float types appear in the operators' signatures. */
#include "edit/dtype/conversion.h"
#include "support/graph/operator-list.h"
#include "support/graph/q-dq.h"

#include <string.h>

#define COUNT(table) (sizeof(table) / sizeof *(table))

static const char microsoft[] = "com.microsoft";

/* These have floats that are fixed by the standard or by ONNX Runtime, or work on numbers that
 * float16 would spoil: the steps of a range, and the scales of quantization. */
static const char float_only[] = "EyeLike|NonMaxSuppression|TfIdfVectorizer|Range|MelWeightMatrix|"
                                 "QuantizeLinear|DequantizeLinear|DynamicQuantizeLinear|"
                                 "QLinearConv|QLinearMatMul|"
                                 "RandomNormal|RandomNormalLike|RandomUniform|RandomUniformLike";

static bool declares(const pare_node *node, pare_dtype dtype)
{
    return pare_node_dtypes(node) & PARE_DTYPE_BIT(dtype);
}

static bool reads(const struct conversion *c, const pare_node *node, pare_dtype dtype)
{
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        if (tensor_dtype(c, pare_node_input(node, i)) == dtype)
            return true;
    }
    return false;
}

static bool gives(const struct conversion *c, const pare_node *node, pare_dtype dtype)
{
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        if (tensor_dtype(c, pare_node_output(node, i)) == dtype)
            return true;
    }
    return false;
}

/* Its signature is not known. So the type of its results must come from an input, and a float
 * that stands beside float16 is taken to be fixed. */
static bool vendor_operator_converts(const struct conversion *c, const pare_node *node)
{
    if (!declares(node, PARE_FLOAT) || !declares(node, PARE_FLOAT16) || is_q_or_dq(node) ||
        pare_node_is_opaque(node) || pare_node_function(node) || pare_node_subgraph_count(node))
        return false;
    if (c->to == PARE_FLOAT16 && (reads(c, node, PARE_FLOAT16) || gives(c, node, PARE_FLOAT16)))
        return false;
    return reads(c, node, c->from);
}

bool operator_converts(const struct conversion *c, const pare_node *node)
{
    if (*pare_node_domain(node) != '\0')
        return vendor_operator_converts(c, node);
    if (!pare_node_is_defined(node) || node_is_listed(node, "", "BitCast|Constant"))
        return false;
    if (node_is_listed(node, "", "Optional") && pare_node_attribute(node, "type"))
        return false;
    if (c->to == PARE_FLOAT)
        return true;

    /* ONNX Runtime scatters float16, but cannot reduce it. */
    if (node_is_listed(node, "", "ScatterElements|ScatterND"))
        return !pare_node_attribute(node, "reduction") ||
               strcmp(pare_node_string(node, "reduction", ""), "none") == 0;
    if (node_is_listed(node, "", "IsInf"))
        return pare_node_opset(node) >= 20;
    if (declares(node, PARE_FLOAT) && !declares(node, PARE_FLOAT16))
        return false;
    return !node_is_listed(node, "", float_only);
}

bool input_stays_float(const pare_node *node, size_t index)
{
    if (node_is_listed(node, "", "OneHot"))
        return index < 2;
    return index > 0 && node_is_listed(node, "", "Resize|Upsample|Dropout");
}

/* The mean and the inverse deviation. */
bool output_stays_float(const pare_node *node, size_t index)
{
    return (index == 1 || index == 2) &&
           (node_is_listed(node, "", "LayerNormalization") ||
            node_is_listed(node, microsoft,
                           "SkipLayerNormalization|SkipSimplifiedLayerNormalization"));
}

bool input_is_free(const pare_node *node, size_t index)
{
    return index == 0 && (node_is_listed(node, "", "Cast|CastLike") ||
                          pare_node_has_trait(node, PARE_READS_SHAPE));
}

static const struct {
    const char *operators;
    const char *attribute;
} dtype_attributes[] = {
    {"Cast", "to"},
    {"Bernoulli|EyeLike|SequenceEmpty", "dtype"},
    {"RandomNormal|RandomNormalLike|RandomUniform|RandomUniformLike", "dtype"},
    {"BlackmanWindow|HammingWindow|HannWindow|MelWeightMatrix", "output_datatype"},
    {"DequantizeLinear|DequantizePacked", "output_dtype"},
};

const char *dtype_attribute(const pare_node *node)
{
    for (size_t i = 0; i < COUNT(dtype_attributes); i++) {
        if (node_is_listed(node, "", dtype_attributes[i].operators))
            return dtype_attributes[i].attribute;
    }
    return NULL;
}

/* Besides those with an attribute for it. */
static const char with_types_of_their_own[] =
    "ArgMax|ArgMin|BitCast|ConcatFromSequence|Constant|ConstantOfShape|ConvInteger|"
    "DynamicQuantizeLinear|Equal|Greater|GreaterOrEqual|ImageDecoder|IsInf|IsNaN|Less|LessOrEqual|"
    "MatMulInteger|Multinomial|NonMaxSuppression|NonZero|Optional|OptionalGetElement|"
    "OptionalHasElement|Pack|QLinearConv|QLinearMatMul|QuantizeLinear|RegexFullMatch|SequenceAt|"
    "SequenceConstruct|SequenceLength|SequenceMap|Shape|Size|SplitToSequence|TfIdfVectorizer|"
    "Unpack";

pare_value *input_like_output(const pare_node *node, size_t index)
{
    if (*pare_node_domain(node) != '\0' || !pare_node_is_defined(node) || dtype_attribute(node) ||
        node_is_listed(node, "", with_types_of_their_own))
        return NULL;
    if (index > 0 && !node_is_listed(node, "", "Split|LSTM|GRU|RNN"))
        return NULL;
    if (node_is_listed(node, "", "OneHot"))
        return pare_node_input(node, 2);
    return pare_node_input(node, node_is_listed(node, "", "CastLike|Where|RMSNormalization"));
}
