/* The opsets and the IR versions that brought each type. */
#include "edit/downgrade/change.h"
#include "support/graph/operator-list.h"
#include "support/graph/walk.h"

#define FLOAT8 (BIT(FLOAT8E4M3FN) | BIT(FLOAT8E4M3FNUZ) | BIT(FLOAT8E5M2) | BIT(FLOAT8E5M2FNUZ))
#define SIGNED (BIT(INT8) | BIT(INT16) | BIT(INT32) | BIT(INT64))
#define FIRST_DTYPES (BIT(BFLOAT16) - 1)

enum { IR_WITH_OPTIONALS = 8 };

/* No operator has these types in an older opset. */
static const struct arrival {
    uint64_t dtypes;
    int opset;
    int64_t ir_version;
} arrivals[] = {
    {FIRST_DTYPES, 1, 3},
    {BIT(BFLOAT16), 13, 4},
    {FLOAT8, 19, 9},
    {BIT(INT4) | BIT(UINT4), 21, 10},
    {BIT(FLOAT4E2M1), 23, 11},
    {BIT(FLOAT8E8M0), 24, 12},
    {BIT(INT2) | BIT(UINT2), 25, 13},
    {BIT(FLOAT6E2M3) | BIT(FLOAT6E3M2), 28, 14},
};

/* A type that is not listed keeps the model's opset and its IR version. */
static const struct arrival newest = {0, INT32_MAX, INT32_MAX};

/* The operators that got a type later than that. */
static const struct delay {
    int opset;
    uint64_t dtypes;
    const char *operators;
} delays[] = {
    {28, ~FIRST_DTYPES, "Optional|OptionalGetElement|OptionalHasElement"},
    {28, BIT(BFLOAT16), "Celu|Compress|Einsum|OneHot|ReverseSequence|Unique"},
    {28, BIT(DOUBLE), "Celu"},
    {28, SIGNED, "BitShift"},
    {24, BIT(BFLOAT16), "SplitToSequence|TopK"},
    {22, BIT(BFLOAT16),
     "Acos|Acosh|Asin|Asinh|Atan|Atanh|AveragePool|Bernoulli|Conv|ConvTranspose|Cos|Cosh|"
     "DeformConv|Det|Elu|EyeLike|GlobalAveragePool|GlobalLpPool|GlobalMaxPool|GridSample|GRU|"
     "HardSigmoid|HardSwish|InstanceNormalization|LpNormalization|LpPool|LSTM|MaxPool|MaxRoiPool|"
     "MaxUnpool|Mish|Multinomial|NegativeLogLikelihoodLoss|RandomNormal|RandomNormalLike|"
     "RandomUniform|RandomUniformLike|RNN|RoiAlign|Round|Selu|Sin|Sinh|Softplus|Softsign|Tan|"
     "ThresholdedRelu"},
    {22, FLOAT8, "Dropout"},
    {21, FLOAT8, "Flatten|Pad|QLinearMatMul|Squeeze|Transpose|Unsqueeze"},
    {21, BIT(INT16) | BIT(UINT16), "DequantizeLinear|QuantizeLinear"},
    {20, FLOAT8, "ConstantOfShape|IsInf|IsNaN"},
    {20, BIT(BFLOAT16), "ConstantOfShape"},
    {19, BIT(STRING), "Equal"},
    {16, BIT(BFLOAT16), "GreaterOrEqual|If|LeakyRelu|LessOrEqual|Loop|PRelu|Scan|Where"},
    {15, BIT(BFLOAT16), "Pow"},
    {14, BIT(BFLOAT16), "BatchNormalization"},
    {13, BIT(STRING) | BIT(COMPLEX64) | BIT(COMPLEX128), "Pad"},
};

/* The element type of the tensors in a value, as a bit; 0 for one that no bit stands for. */
static uint64_t dtype_bit(const pare_type *type)
{
    while (pare_type_element(type))
        type = pare_type_element(type);
    pare_dtype dtype = pare_type_dtype(type);
    return (unsigned)dtype < 64 ? PARE_DTYPE_BIT(dtype) : 0;
}

static const struct arrival *arrival_of(const pare_type *type)
{
    for (size_t i = 0; i < sizeof arrivals / sizeof *arrivals; i++) {
        if (arrivals[i].dtypes & dtype_bit(type))
            return &arrivals[i];
    }
    return &newest;
}

static int first_opset_with_elements(const pare_node *node, const pare_type *type)
{
    int opset = arrival_of(type)->opset;
    for (size_t i = 0; i < sizeof delays / sizeof *delays; i++) {
        const struct delay *delay = &delays[i];
        if (delay->opset > opset && (delay->dtypes & dtype_bit(type)) &&
            node_is_listed(node, "", delay->operators))
            opset = delay->opset;
    }
    return opset;
}

static int first_opset_with_kind(const pare_node *node, pare_kind kind)
{
    if (kind == PARE_KIND_OPTIONAL && node_is_listed(node, "", "Identity|If|Loop"))
        return 16;
    if (kind == PARE_KIND_SEQUENCE && node_is_listed(node, "", "Identity"))
        return 14;
    return kind == PARE_KIND_SEQUENCE && node_is_listed(node, "", "If|Loop") ? 13 : 1;
}

static const char *check_type(struct downgrade *d, const pare_value *value)
{
    const pare_type *type = pare_value_type(value);
    if (first_opset_with_elements(d->node, type) > d->target)
        return reason(d, "there it cannot have the element type of \"%s\"", pare_value_name(value));
    if (first_opset_with_kind(d->node, pare_type_kind(type)) > d->target)
        return reason(d, "there it takes only tensors, and \"%s\" is none", pare_value_name(value));
    return NULL;
}

const char *check_value_types(struct downgrade *d)
{
    const char *problem = NULL;
    for (size_t i = 0; !problem && i < pare_node_input_count(d->node); i++)
        problem = check_type(d, pare_node_input(d->node, i));
    for (size_t i = 0; !problem && i < pare_node_output_count(d->node); i++)
        problem = check_type(d, pare_node_output(d->node, i));
    return problem;
}

static void raise_for_type(const pare_type *type, int64_t *version)
{
    pare_kind kind = pare_type_kind(type);
    bool is_new_kind = kind == PARE_KIND_OPTIONAL || kind == PARE_KIND_SPARSE_TENSOR;
    if (is_new_kind && *version < IR_WITH_OPTIONALS)
        *version = IR_WITH_OPTIONALS;
    if (*version < arrival_of(type)->ir_version)
        *version = arrival_of(type)->ir_version;
}

static void raise_for_value(pare_value *value, void *version)
{
    raise_for_type(pare_value_type(value), version);
    raise_for_type(pare_value_declared_type(value), version);
}

int64_t ir_version_of_types(pare_model *model)
{
    int64_t version = 0;
    walk_model_values(model, raise_for_value, &version);
    return version;
}
