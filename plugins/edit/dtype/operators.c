/* Where float types appear in the operators' signatures. */
#include "edit/dtype/conversion.h"
#include "support/graph/operator-list.h"

#include <string.h>

#define COUNT(table) (sizeof(table) / sizeof *(table))

static const char microsoft[] = "com.microsoft";

/* Standard operators that have no float16 before an opset. */
static const struct {
    const char *operators;
    int first_opset;
} late_float16[] = {
    {"CumSum", 14},
    {"IsInf", 20},
};

/* These have no float16 in the standard, or none in ONNX Runtime, or work on numbers that it
 * would spoil: the steps of a range, and the scales of quantization. */
static const char float_only[] = "Celu|EyeLike|NonMaxSuppression|TfIdfVectorizer|Range|"
                                 "MelWeightMatrix|MeanVarianceNormalization|"
                                 "QuantizeLinear|"
                                 "DequantizeLinear|DynamicQuantizeLinear|QLinearConv|QLinearMatMul|"
                                 "RandomNormal|RandomNormalLike|RandomUniform|RandomUniformLike";

static const char microsoft_with_both[] =
    "Attention|MultiHeadAttention|GroupQueryAttention|RotaryEmbedding|MatMulNBits|FusedConv|"
    "FusedMatMul|Gelu|BiasGelu|FastGelu|QuickGelu|EmbedLayerNormalization|"
    "SkipLayerNormalization|SkipSimplifiedLayerNormalization";

bool operator_converts(const pare_node *node, pare_dtype to)
{
    if (*pare_node_domain(node) != '\0')
        return node_is_listed(node, microsoft, microsoft_with_both);
    if (!pare_node_is_defined(node) || node_is_listed(node, "", "BitCast|Constant"))
        return false;
    if (node_is_listed(node, "", "Optional") && pare_node_attribute(node, "type"))
        return false;
    if (to == PARE_FLOAT)
        return true;

    /* ONNX Runtime scatters float16, but cannot reduce it. */
    if (node_is_listed(node, "", "ScatterElements|ScatterND"))
        return !pare_node_attribute(node, "reduction") ||
               strcmp(pare_node_string(node, "reduction", ""), "none") == 0;
    for (size_t i = 0; i < COUNT(late_float16); i++) {
        if (node_is_listed(node, "", late_float16[i].operators))
            return pare_node_opset(node) >= late_float16[i].first_opset;
    }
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
    return index == 0 && node_is_listed(node, "", "Cast|CastLike|Shape|Size");
}

static const struct {
    const char *operators;
    const char *attribute;
} dtype_attributes[] = {
    {"Cast", "to"},
    {"Bernoulli|EyeLike|SequenceEmpty", "dtype"},
    {"RandomNormal|RandomNormalLike|RandomUniform|RandomUniformLike", "dtype"},
    {"BlackmanWindow|HammingWindow|HannWindow|MelWeightMatrix", "output_datatype"},
    {"DequantizeLinear", "output_dtype"},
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
    "OptionalHasElement|QLinearConv|QLinearMatMul|QuantizeLinear|RegexFullMatch|SequenceAt|"
    "SequenceConstruct|SequenceLength|SequenceMap|Shape|Size|SplitToSequence|TfIdfVectorizer";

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
