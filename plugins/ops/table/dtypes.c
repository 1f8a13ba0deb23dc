/* The element types for which a pass may add an operator: those that the specification allows
 * and that ONNX Runtime's CPU provider runs. It runs float16 wherever it has float, by casting. */
#include "ops/table/table.h"

enum {
    LAST = LAST_OPSET,

    FLOAT32 = PARE_DTYPE_BIT(PARE_FLOAT),
    DOUBLE = PARE_DTYPE_BIT(PARE_DOUBLE),
    FLOAT = FLOAT32 | PARE_DTYPE_BIT(PARE_FLOAT16),
    REAL = FLOAT | DOUBLE,
    INT8 = PARE_DTYPE_BIT(PARE_INT8),
    UINT8 = PARE_DTYPE_BIT(PARE_UINT8),
    INT32 = PARE_DTYPE_BIT(PARE_INT32),
    INDEX = INT32 | PARE_DTYPE_BIT(PARE_INT64),
    WIDE = INDEX | PARE_DTYPE_BIT(PARE_UINT32) | PARE_DTYPE_BIT(PARE_UINT64),
    INTEGER = WIDE | INT8 | UINT8 | PARE_DTYPE_BIT(PARE_INT16) | PARE_DTYPE_BIT(PARE_UINT16),
    BOOL = PARE_DTYPE_BIT(PARE_BOOL),
    STRING = PARE_DTYPE_BIT(PARE_STRING),
    MOVABLE = REAL | INTEGER | BOOL | STRING,
    BFLOAT16 = PARE_DTYPE_BIT(PARE_BFLOAT16)
};

/* A table ends with a row that has no names. A later row overrides an earlier one. */
struct row {
    const char *names;
    int first;
    int last;
    uint64_t dtypes;
};

static const struct row standard[] = {
    {"Clip Conv ConvTranspose Erf Gelu GlobalAveragePool HardSigmoid HardSwish", 1, LAST, FLOAT},
    {"InstanceNormalization LeakyRelu Max Min Mish PRelu Softplus Swish", 1, LAST, FLOAT},
    {"Attention RotaryEmbedding", 23, LAST, FLOAT},
    {"BatchNormalization Gemm Greater LayerNormalization Less LogSoftmax MatMul", 1, LAST, REAL},
    {"Pad Pow Reciprocal Relu RMSNormalization Sigmoid SimplifiedLayerNormalization", 1, LAST,
     REAL},
    {"Softmax Sqrt Sum Tanh", 1, LAST, REAL},
    {"Abs", 6, LAST, REAL | INTEGER},
    {"Add Div Mul Sub", 7, LAST, REAL | WIDE},
    {"Add Div Mul Sub", 14, LAST, REAL | INTEGER},
    {"Celu MeanVarianceNormalization", 1, LAST, FLOAT32},
    {"Celu", 28, LAST, FLOAT},
    {"MeanVarianceNormalization", 29, LAST, FLOAT},
    {"Clip Max Min", 12, LAST, REAL | WIDE | INT8 | UINT8},
    {"Constant", 1, 8, REAL},
    {"CumSum", 11, 13, FLOAT32 | DOUBLE | INDEX},
    {"Equal", 7, LAST, INDEX | BOOL},
    {"Equal", 11, LAST, REAL | INTEGER | BOOL},
    {"Greater GreaterOrEqual Less LessOrEqual", 9, LAST, REAL | INTEGER},
    {"MatMul", 9, LAST, REAL | WIDE},
    {"Max Min", 8, 11, REAL},
    {"Neg", 6, LAST, REAL | INDEX | INT8},
    {"Pad", 11, LAST, REAL | WIDE | INT8 | UINT8},
    {"Pad", 13, LAST, REAL | WIDE | INT8 | UINT8 | BOOL},
    {"Pow", 12, LAST, REAL | INDEX},
    {"ReduceL2 ReduceMean ReduceSum ReduceSumSquare", 1, LAST, REAL | INDEX},
    {"ReduceLogSum ReduceLogSumExp", 28, LAST, REAL},
    {"Relu", 14, LAST, REAL | INT32 | INT8},
    {"Reshape", 1, 4, REAL},
    {"Swish", 25, LAST, 0}, /* ONNX Runtime runs it only in the opset that introduced it */
    {"Where", 9, LAST, REAL | INDEX | UINT8 | STRING},
    {"Expand Slice Split Tile", 6, LAST, MOVABLE},
    {"Slice Split", 13, LAST, MOVABLE | BFLOAT16},
    {0},
};

static const struct row microsoft[] = {
    {"BiasGelu FastGelu FusedConv FusedGemm FusedMatMul Gelu QuickGelu", 1, 1, FLOAT},
    {"Attention GroupQueryAttention MultiHeadAttention RotaryEmbedding", 1, 1, FLOAT},
    {"EmbedLayerNormalization MatMulNBits", 1, 1, FLOAT},
    {"SkipLayerNormalization SkipSimplifiedLayerNormalization", 1, 1, FLOAT},
    {0},
};

static void add_rows(pare_registry *r, const char *domain, const struct row *rows)
{
    for (const struct row *row = rows; row->names; row++) {
        char name[NAME_SIZE];
        for (const char *names = row->names; take_name(&names, name);) {
            pare_operator *op = pare_extend_operator(r, domain, name, row->first, row->last);
            pare_operator_set_dtypes(op, row->dtypes);
        }
    }
}

void add_emitted_dtypes(pare_registry *r)
{
    add_rows(r, "", standard);
    add_rows(r, "com.microsoft", microsoft);
}
