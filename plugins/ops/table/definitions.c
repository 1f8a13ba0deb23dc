/* Which operators exist in which opsets, with their traits and attribute defaults. */
#include "ops/table/table.h"

enum {
    LAST = LAST_OPSET,
    ELEMENTWISE = PARE_ELEMENTWISE,
    SYMMETRIC = PARE_ELEMENTWISE | PARE_COMMUTATIVE,
    RANDOM = PARE_RANDOM,
    Q_OR_DQ = PARE_QUANTIZATION,
    QUANTIZED = PARE_QUANTIZED_KERNEL,
    MOVES = PARE_MOVES_ELEMENTS,
    RESHAPES = PARE_RESHAPES,
    READS_SHAPE = PARE_READS_SHAPE
};

/* A table ends with a row that has no names. */
struct row {
    const char *names;
    int first;
    int last;
    unsigned traits;
    const char *defaults;
};

static const struct row standard[] = {
    /* Elementwise. Before opset 7, broadcasting went one way and followed attributes. */
    {"Add And Div Equal Greater Less Mul Or Pow Sub Xor", 1, 6, 0, "broadcast = 0"},
    {"PRelu", 1, 6, 0, NULL},
    {"Max Mean Min Sum", 1, 6, ELEMENTWISE, NULL},
    {"Add And Equal Max Mean Min Mul Or Sum Xor", 7, LAST, SYMMETRIC, NULL},
    {"BitwiseAnd BitwiseOr BitwiseXor", 18, LAST, SYMMETRIC, NULL},
    {"Abs Cast Ceil Clip Exp Floor Identity Log Neg Not", 1, LAST, ELEMENTWISE, NULL},
    {"Reciprocal Relu Selu Sigmoid Softplus Softsign Sqrt Tanh", 1, LAST, ELEMENTWISE, NULL},
    {"Acos Asin Atan Cos Div Greater Less Pow PRelu Sin Sub Tan", 7, LAST, ELEMENTWISE, NULL},
    {"Acosh Asinh Atanh Cosh Erf IsNaN Sign Sinh Where", 9, LAST, ELEMENTWISE, NULL},
    {"BitShift Round", 11, LAST, ELEMENTWISE, NULL},
    {"GreaterOrEqual LessOrEqual", 12, LAST, ELEMENTWISE, NULL},
    {"HardSwish", 14, LAST, ELEMENTWISE, NULL},
    {"BitwiseNot Mish", 18, LAST, ELEMENTWISE, NULL},
    {"BitCast", 26, LAST, ELEMENTWISE, NULL},
    {"Expm1 Log1p", 29, LAST, ELEMENTWISE, NULL},
    {"Celu", 12, LAST, ELEMENTWISE, "alpha = 1.0"},
    {"Elu", 1, LAST, ELEMENTWISE, "alpha = 1.0"},
    {"Gelu", 20, LAST, ELEMENTWISE, "approximate = \"none\""},
    {"HardSigmoid", 1, LAST, ELEMENTWISE, "alpha = 0.2, beta = 0.5"},
    {"IsInf", 10, LAST, ELEMENTWISE, "detect_negative = 1, detect_positive = 1"},
    {"LeakyRelu", 1, LAST, ELEMENTWISE, "alpha = 0.01"},
    {"Mod", 10, LAST, ELEMENTWISE, "fmod = 0"},
    {"Shrink", 9, LAST, ELEMENTWISE, "bias = 0.0, lambd = 0.5"},
    {"Swish", 24, LAST, ELEMENTWISE, "alpha = 1.0"},
    {"ThresholdedRelu", 10, LAST, ELEMENTWISE, "alpha = 1.0"},
    /* These two do not broadcast, as a pass may expect of an elementwise operator. */
    {"GeGLU", 29, LAST, 0, "approximate = \"none\""},
    {"SwiGLU", 28, LAST, 0, "alpha = 1.0"},
    {"CastLike", 15, LAST, 0, NULL},

    /* Shapes and data movement. */
    {"Shape Size", 1, LAST, READS_SHAPE, NULL},
    {"Reshape Squeeze Unsqueeze", 1, LAST, RESHAPES, NULL},
    {"DepthToSpace Slice SpaceToDepth Split Tile Transpose", 1, LAST, MOVES, NULL},
    {"Concat", 1, LAST, 0, NULL},
    {"CenterCropPad Col2Im", 18, LAST, 0, NULL},
    {"Expand", 8, LAST, MOVES, NULL},
    {"Flatten", 1, LAST, RESHAPES, "axis = 1"},
    {"Pad", 1, LAST, 0, "mode = \"constant\""},
    {"ReverseSequence", 10, LAST, 0, "batch_axis = 1, time_axis = 0"},
    {"Trilu", 14, LAST, 0, "upper = 1"},

    /* Indexing. */
    {"Compress NonZero", 9, LAST, 0, NULL},
    {"Gather", 1, LAST, MOVES, "axis = 0"},
    {"GatherElements", 11, LAST, MOVES, "axis = 0"},
    {"GatherND", 11, LAST, MOVES, NULL},
    {"ScatterElements", 11, LAST, 0, "axis = 0"},
    {"ScatterND", 11, LAST, 0, NULL},
    {"OneHot", 9, LAST, 0, "axis = -1"},
    {"Scatter", 9, 10, 0, "axis = 0"},
    {"TensorScatter", 24, LAST, 0, "axis = -2, mode = \"linear\""},
    {"TopK", 1, LAST, 0, "axis = -1"},
    {"Unique", 11, LAST, 0, "sorted = 1"},

    /* Generators. */
    {"Constant", 1, LAST, 0, NULL},
    {"ConstantOfShape", 9, LAST, 0, NULL},
    {"EyeLike", 9, LAST, 0, "k = 0"},
    {"Range", 11, LAST, 0, NULL},
    {"Bernoulli", 15, LAST, RANDOM, NULL},
    {"Multinomial", 7, LAST, RANDOM, "dtype = 6, sample_size = 1"},
    {"RandomNormal", 1, LAST, RANDOM, "dtype = 1, mean = 0.0, scale = 1.0"},
    {"RandomNormalLike", 1, LAST, RANDOM, "mean = 0.0, scale = 1.0"},
    {"RandomUniform", 1, LAST, RANDOM, "dtype = 1, high = 1.0, low = 0.0"},
    {"RandomUniformLike", 1, LAST, RANDOM, "high = 1.0, low = 0.0"},

    /* Reductions. */
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax", 1, LAST, 0, "keepdims = 1"},
    {"ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare", 1, LAST, 0, "keepdims = 1"},
    {"ArgMax ArgMin", 1, LAST, 0, "axis = 0, keepdims = 1"},
    {"CumProd", 26, LAST, 0, "exclusive = 0, reverse = 0"},
    {"CumSum", 11, LAST, 0, "exclusive = 0, reverse = 0"},
    {"LogCumSumExp", 29, LAST, 0, "axis = 0"},

    /* Products, convolutions and pooling. */
    {"Det", 11, LAST, 0, NULL},
    {"Einsum", 12, LAST, 0, NULL},
    {"Gemm", 1, LAST, 0, "alpha = 1.0, beta = 1.0, transA = 0, transB = 0"},
    {"GroupedMatMul", 29, LAST, 0, "transB = 0"},
    {"MatMul", 1, LAST, 0, NULL},
    {"CausalConvWithState", 27, LAST, 0, "activation = \"none\""},
    {"Conv ConvTranspose", 1, LAST, 0, "auto_pad = \"NOTSET\", group = 1"},
    {"DeformConv", 19, LAST, 0, "group = 1, offset_group = 1"},
    {"AveragePool LpPool MaxPool", 1, LAST, 0, "auto_pad = \"NOTSET\""},
    {"GlobalAveragePool GlobalLpPool GlobalMaxPool", 1, LAST, 0, NULL},
    {"MaxUnpool", 9, LAST, 0, NULL},

    /* Normalizations and losses. */
    {"BatchNormalization", 1, LAST, 0, "epsilon = 1e-5, momentum = 0.9"},
    {"Dropout", 1, LAST, 0, NULL},
    {"GroupNormalization", 18, LAST, 0, "epsilon = 1e-5"},
    {"Hardmax LogSoftmax Softmax", 1, 12, 0, "axis = 1"},
    {"Hardmax LogSoftmax Softmax", 13, LAST, 0, "axis = -1"},
    {"InstanceNormalization", 1, LAST, 0, "epsilon = 1e-5"},
    {"LayerNormalization", 17, LAST, 0, "axis = -1, epsilon = 1e-5, stash_type = 1"},
    {"LpNormalization", 1, LAST, 0, "axis = -1, p = 2"},
    {"LRN", 1, LAST, 0, "alpha = 1e-4, beta = 0.75, bias = 1.0"},
    {"MeanVarianceNormalization", 9, LAST, 0, "axes = [0, 2, 3]"},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", 12, LAST, 0, "reduction = \"mean\""},
    {"RMSNormalization", 23, LAST, 0, "axis = -1, epsilon = 1e-5, stash_type = 1"},
    /* No standard operator, but ONNX Runtime puts it in the default domain. */
    {"SimplifiedLayerNormalization", 1, LAST, 0, "axis = -1, epsilon = 1e-5, stash_type = 1"},

    /* Attention and recurrence. */
    {"Attention", 23, LAST, 0, "is_causal = 0, qk_matmul_output_mode = 0, softcap = 0.0"},
    {"GRU RNN", 1, LAST, 0, "direction = \"forward\""},
    {"LinearAttention", 27, LAST, 0, "chunk_size = 64, scale = 0.0, update_rule = \"gated_delta\""},
    {"LSTM", 1, LAST, 0, "direction = \"forward\", input_forget = 0"},
    {"RotaryEmbedding", 23, LAST, 0, "interleaved = 0, rotary_embedding_dim = 0"},

    /* Images and signals. */
    {"AffineGrid", 20, LAST, 0, "align_corners = 0"},
    {"GridSample", 16, LAST, 0, "align_corners = 0, padding_mode = \"zeros\""},
    {"ImageDecoder", 20, LAST, 0, "pixel_format = \"RGB\""},
    {"MaxRoiPool", 1, LAST, 0, "spatial_scale = 1.0"},
    {"NonMaxSuppression", 10, LAST, 0, "center_point_box = 0"},
    {"Resize", 10, LAST, 0, "mode = \"nearest\""},
    {"RoiAlign", 10, LAST, 0,
     "mode = \"avg\", output_height = 1, output_width = 1, sampling_ratio = 0, "
     "spatial_scale = 1.0"},
    {"Upsample", 1, 9, 0, "mode = \"nearest\""},
    {"BlackmanWindow HammingWindow HannWindow", 17, LAST, 0, "output_datatype = 1, periodic = 1"},
    {"DFT", 17, LAST, 0, "inverse = 0, onesided = 0"},
    {"MelWeightMatrix", 17, LAST, 0, "output_datatype = 1"},
    {"STFT", 17, LAST, 0, "onesided = 1"},

    /* Quantization. */
    {"ConvInteger QLinearConv", 10, LAST, QUANTIZED, "auto_pad = \"NOTSET\", group = 1"},
    {"DequantizeLinear QuantizeLinear", 10, LAST, Q_OR_DQ, NULL},
    {"MatMulInteger QLinearMatMul", 10, LAST, QUANTIZED, NULL},
    {"DynamicQuantizeLinear", 11, LAST, QUANTIZED, NULL},
    {"DequantizePacked", 29, LAST, QUANTIZED, "output_dtype = 1"},
    {"Pack", 29, LAST, 0, "axis = -1, output_type = 2"},
    {"Unpack", 29, LAST, QUANTIZED, "axis = -1"},

    /* Control flow, sequences, optionals and text. */
    {"If Loop", 1, LAST, 0, NULL},
    {"Scan", 8, LAST, 0, NULL},
    {"ConcatFromSequence", 11, LAST, 0, "new_axis = 0"},
    {"SequenceAt SequenceConstruct SequenceEmpty SequenceErase", 11, LAST, 0, NULL},
    {"SequenceInsert SequenceLength", 11, LAST, 0, NULL},
    {"SequenceMap", 17, LAST, 0, NULL},
    {"SplitToSequence", 11, LAST, 0, "axis = 0, keepdims = 1"},
    {"Optional OptionalGetElement OptionalHasElement", 15, LAST, 0, NULL},
    {"RegexFullMatch StringConcat StringSplit", 20, LAST, 0, NULL},
    {"StringNormalizer", 10, LAST, 0, "case_change_action = \"NONE\", is_case_sensitive = 0"},
    {"TfIdfVectorizer", 9, LAST, 0, NULL},
    {0},
};

/* Defaults that hold in only some of an operator's opsets. */
static const struct row standard_changes[] = {
    {"ArgMax ArgMin", 12, LAST, 0, "select_last_index = 0"},
    {"Attention", 25, LAST, 0, "left_window_size = -1, right_window_size = -1"},
    {"AveragePool", 7, LAST, 0, "count_include_pad = 0"},
    {"AveragePool MaxPool", 10, LAST, 0, "ceil_mode = 0"},
    {"BatchNormalization", 1, 8, 0, "spatial = 1"},
    {"BatchNormalization", 14, LAST, 0, "training_mode = 0"},
    {"BatchNormalization Dropout", 1, 6, 0, "is_test = 0"},
    {"Cast CastLike QuantizeLinear", 19, LAST, 0, "saturate = 1"},
    {"Cast CastLike", 24, LAST, 0, "round_mode = \"up\""},
    {"CausalConvWithState", 29, LAST, 0, "dilation = 1"},
    {"Clip", 6, 10, 0, "min = -3.40282347e38, max = 3.40282347e38"},
    {"DepthToSpace", 11, LAST, 0, "mode = \"DCR\""},
    {"DequantizeLinear QuantizeLinear", 13, LAST, 0, "axis = 1"},
    {"DequantizeLinear", 21, LAST, 0, "block_size = 0"},
    {"DequantizeLinear", 23, LAST, 0, "output_dtype = 0"},
    {"DFT", 17, 19, 0, "axis = 1"},
    {"Dropout", 1, 11, 0, "ratio = 0.5"},
    {"GatherND", 12, LAST, 0, "batch_dims = 0"},
    {"Gemm", 1, 6, 0, "broadcast = 0"},
    {"GlobalLpPool LpPool", 1, 1, 0, "p = 2.0"},
    {"GlobalLpPool LpPool", 2, LAST, 0, "p = 2"},
    {"GridSample", 16, 19, 0, "mode = \"bilinear\""},
    {"GridSample", 20, LAST, 0, "mode = \"linear\""},
    {"GroupNormalization", 21, LAST, 0, "stash_type = 1"},
    {"GRU", 3, LAST, 0, "linear_before_reset = 0"},
    {"GRU LSTM RNN", 1, 6, 0, "output_sequence = 0"},
    {"GRU LSTM RNN", 14, LAST, 0, "layout = 0"},
    {"HammingWindow", 29, LAST, 0, "alpha = 0.54, beta = 0.46"},
    {"LinearAttention", 29, LAST, 0, "v_num_heads = 0"},
    {"LpPool", 18, LAST, 0, "ceil_mode = 0"},
    {"MaxPool", 8, LAST, 0, "storage_order = 0"},
    {"MeanVarianceNormalization", 29, LAST, 0, "epsilon = 1e-9"},
    {"Pad", 1, 10, 0, "value = 0.0"},
    {"QuantizeLinear", 21, LAST, 0, "block_size = 0, output_dtype = 0"},
    {"QuantizeLinear", 23, LAST, 0, "precision = 0"},
    {"Range", 27, LAST, 0, "stash_type = 1"},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
     "ReduceSumSquare",
     18, LAST, 0, "noop_with_empty_axes = 0"},
    {"ReduceSum", 13, LAST, 0, "noop_with_empty_axes = 0"},
    {"Reshape", 14, LAST, 0, "allowzero = 0"},
    {"Resize", 11, LAST, 0,
     "coordinate_transformation_mode = \"half_pixel\", cubic_coeff_a = -0.75, "
     "exclude_outside = 0, extrapolation_value = 0.0, nearest_mode = \"round_prefer_floor\""},
    {"Resize", 18, LAST, 0, "antialias = 0, keep_aspect_ratio_policy = \"stretch\""},
    {"RoiAlign", 16, LAST, 0, "coordinate_transformation_mode = \"half_pixel\""},
    {"ScatterElements ScatterND", 16, LAST, 0, "reduction = \"none\""},
    {"Selu", 1, 5, 0, "alpha = 1.6732, gamma = 1.0507"},
    {"Selu", 6, LAST, 0, "alpha = 1.67326319, gamma = 1.05070102"},
    {"Shape", 15, LAST, 0, "start = 0"},
    {"SpaceToDepth", 28, LAST, 0, "mode = \"DCR\""},
    {"Split", 2, LAST, 0, "axis = 0"},
    {"TopK", 11, LAST, 0, "largest = 1, sorted = 1"},
    {0},
};

static const struct row machine_learning[] = {
    {"ArrayFeatureExtractor DictVectorizer FeatureVectorizer", 1, LAST_ML_OPSET, 0, NULL},
    {"Scaler ZipMap", 1, LAST_ML_OPSET, 0, NULL},
    {"Binarizer", 1, LAST_ML_OPSET, ELEMENTWISE, "threshold = 0.0"},
    {"CastMap", 1, LAST_ML_OPSET, 0, "cast_to = \"TO_FLOAT\", map_form = \"DENSE\", max_map = 1"},
    {"CategoryMapper", 1, LAST_ML_OPSET, 0, "default_int64 = -1, default_string = \"_Unused\""},
    {"Imputer", 1, LAST_ML_OPSET, 0, "replaced_value_float = 0.0, replaced_value_int64 = 0"},
    {"LabelEncoder", 1, 1, 0, "default_int64 = -1, default_string = \"_Unused\""},
    {"LabelEncoder", 2, LAST_ML_OPSET, 0,
     "default_float = -0.0, default_int64 = -1, default_string = \"_Unused\""},
    {"LinearClassifier", 1, LAST_ML_OPSET, 0, "multi_class = 0, post_transform = \"NONE\""},
    {"LinearRegressor", 1, LAST_ML_OPSET, 0, "post_transform = \"NONE\", targets = 1"},
    {"Normalizer", 1, LAST_ML_OPSET, 0, "norm = \"MAX\""},
    {"OneHotEncoder", 1, LAST_ML_OPSET, 0, "zeros = 1"},
    {"SVMClassifier", 1, LAST_ML_OPSET, 0, "kernel_type = \"LINEAR\", post_transform = \"NONE\""},
    {"SVMRegressor", 1, LAST_ML_OPSET, 0,
     "kernel_type = \"LINEAR\", n_supports = 0, one_class = 0, post_transform = \"NONE\""},
    {"TreeEnsemble", 5, LAST_ML_OPSET, 0, "aggregate_function = 1, post_transform = 0"},
    {"TreeEnsembleClassifier", 1, 4, 0, "post_transform = \"NONE\""},
    {"TreeEnsembleRegressor", 1, 4, 0, "aggregate_function = \"SUM\", post_transform = \"NONE\""},
    {0},
};

static const struct row microsoft[] = {
    {"Attention MultiHeadAttention", 1, 1, 0, "unidirectional = 0"},
    {"GroupQueryAttention", 1, 1, 0, "local_window_size = -1"},
    {"BiasGelu FastGelu RotaryEmbedding", 1, 1, 0, NULL},
    {"Gelu", 1, 1, ELEMENTWISE, NULL},
    {"QuickGelu", 1, 1, ELEMENTWISE, "alpha = 1.702"},
    {"EmbedLayerNormalization SkipLayerNormalization SkipSimplifiedLayerNormalization", 1, 1, 0,
     "epsilon = 1e-12"},
    {"FusedConv", 1, 1, 0, "auto_pad = \"NOTSET\", group = 1"},
    {"FusedGemm", 1, 1, 0, "alpha = 1.0, beta = 1.0, transA = 0, transB = 0"},
    {"FusedMatMul", 1, 1, 0,
     "alpha = 1.0, transA = 0, transB = 0, transBatchA = 0, transBatchB = 0"},
    {"DequantizeLinear QuantizeLinear", 1, 1, Q_OR_DQ, NULL},
    {"MatMulNBits", 1, 1, QUANTIZED, "accuracy_level = 0, bits = 4"},
    {"DynamicQuantizeLSTM DynamicQuantizeMatMul MatMulBnb4 MatMulIntegerToFloat", 1, 1, QUANTIZED,
     NULL},
    {"GatherBlockQuantized", 1, 1, QUANTIZED, "bits = 4, gather_axis = 0"},
    {"NhwcMaxPool QAttention QEmbedLayerNormalization QGemm QMoE", 1, 1, QUANTIZED, NULL},
    {"QLinearAdd QLinearConcat QLinearLeakyRelu QLinearMul", 1, 1, QUANTIZED, NULL},
    {"QLinearSigmoid QLinearSoftmax QLinearWhere", 1, 1, QUANTIZED, NULL},
    {"QLinearAveragePool QLinearConv QLinearGlobalAveragePool", 1, 1, QUANTIZED, NULL},
    {0},
};

typedef pare_operator *entry_fn(pare_registry *r, const char *domain, const char *name, int first,
                                int last);

static void add_rows(pare_registry *r, const char *domain, const struct row *rows, entry_fn *add)
{
    for (const struct row *row = rows; row->names; row++) {
        char name[NAME_SIZE];
        for (const char *names = row->names; take_name(&names, name);) {
            pare_operator *op = add(r, domain, name, row->first, row->last);
            pare_operator_add_traits(op, row->traits);
            if (row->defaults)
                pare_operator_add_defaults(op, row->defaults);
        }
    }
}

/* In opsets 7 to 11 a Dropout has no switch, and runtimes pass its input through. */
static pare_truth dropout_is_random(const pare_node *node, void *data)
{
    (void)data;
    if (pare_node_opset(node) < 7)
        return pare_node_int(node, "is_test", 0) ? PARE_NO : PARE_YES;

    int64_t training = 0;
    if (pare_operand_ints(node, "training_mode", &training, 1) == PARE_UNKNOWN)
        return PARE_MAYBE;
    return training ? PARE_YES : PARE_NO;
}

void add_definitions(pare_registry *r)
{
    add_rows(r, "", standard, pare_add_operator);
    add_rows(r, "", standard_changes, pare_extend_operator);
    add_rows(r, "ai.onnx.ml", machine_learning, pare_add_operator);
    add_rows(r, "com.microsoft", microsoft, pare_add_operator);

    pare_operator *dropout = pare_extend_operator(r, "", "Dropout", 1, LAST);
    pare_operator_set_random_test(dropout, dropout_is_random, NULL);
}
