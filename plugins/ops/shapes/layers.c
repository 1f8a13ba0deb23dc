/* Layers of networks: matrix products, normalizations, recurrences and losses. */
#include "ops/shapes/rules.h"

#include <string.h>

static pare_status check_inner_sizes(pare_inference *c, pare_dim a, pare_dim b)
{
    if (dims_conflict(a, b))
        return pare_contradiction(c, "the inner sizes of its matrices differ");
    pare_require_equal(c, a, b);
    return PARE_OK;
}

static pare_status infer_product(pare_inference *c, struct shape a, struct shape b,
                                 pare_dtype dtype)
{
    if (a.rank < 1 || b.rank < 1)
        return pare_infer_tensor(c, 0, dtype, PARE_UNKNOWN, NULL);

    struct shape shape = {0};
    struct shape batch = {0};
    shape_append(&shape, &a, 0, a.rank > 2 ? a.rank - 2 : 0);
    shape_append(&batch, &b, 0, b.rank > 2 ? b.rank - 2 : 0);
    pare_status status = check_inner_sizes(c, shape_at(&a, -1), shape_at(&b, b.rank > 1 ? -2 : 0));
    if (status == PARE_OK)
        status = shape_broadcast(c, &shape, &batch);
    if (a.rank > 1)
        shape_push(&shape, shape_at(&a, -2));
    if (b.rank > 1)
        shape_push(&shape, shape_at(&b, -1));
    return status == PARE_OK ? infer_shape(c, 0, dtype, &shape) : status;
}

static pare_status infer_matmul(pare_inference *c, const pare_node *node)
{
    pare_dtype dtype = dtype_of_input(node, dtype_of_input(node, 0) == PARE_UNDEFINED ? 1 : 0);
    return infer_product(c, shape_of_input(node, 0), shape_of_input(node, 1), dtype);
}

static pare_status infer_matmul_integer(pare_inference *c, const pare_node *node)
{
    return infer_product(c, shape_of_input(node, 0), shape_of_input(node, 1), PARE_INT32);
}

static pare_status infer_qlinear_matmul(pare_inference *c, const pare_node *node)
{
    return infer_product(c, shape_of_input(node, 0), shape_of_input(node, 3),
                         dtype_of_input(node, 7));
}

/* Its scales have the result's type. */
static pare_status infer_matmul_to_float(pare_inference *c, const pare_node *node)
{
    return infer_product(c, shape_of_input(node, 0), shape_of_input(node, 1),
                         dtype_of_input(node, 2));
}

static void swap_last_axes(struct shape *shape)
{
    if (shape->rank < 2)
        return;
    pare_dim last = shape_at(shape, -1);
    shape_set(shape, -1, shape_at(shape, -2));
    shape_set(shape, -2, last);
}

static struct shape fused_operand(const pare_node *node, size_t input)
{
    struct shape shape = shape_of_input(node, input);
    if (pare_node_int(node, input == 0 ? "transBatchA" : "transBatchB", 0))
        return shape_of_rank(shape.rank);
    if (pare_node_int(node, input == 0 ? "transA" : "transB", 0))
        swap_last_axes(&shape);
    return shape;
}

static pare_status infer_fused_matmul(pare_inference *c, const pare_node *node)
{
    return infer_product(c, fused_operand(node, 0), fused_operand(node, 1),
                         dtype_of_input(node, 0));
}

static pare_status infer_matmul_n_bits(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    shape_set(&shape, -1, dim_of_attribute(node, pare_node_int(node, "transB", 1) ? "N" : "K"));
    return infer_result(c, node, &shape);
}

/* The first input times the matrix at `weights`. Until opset 29 both were matrices. */
static pare_status infer_linear(pare_inference *c, const pare_node *node, size_t weights,
                                pare_dtype dtype)
{
    struct shape a = shape_of_input(node, 0);
    if (a.rank != 2 && pare_node_opset(node) < 29)
        a = shape_of_rank(2);
    if (pare_node_int(node, "transA", 0))
        swap_last_axes(&a);

    int b_rows = pare_node_int(node, "transB", 0) != 0;
    pare_status status =
        check_inner_sizes(c, shape_at(&a, -1), dim_of_input(node, weights, b_rows));
    shape_set(&a, -1, dim_of_input(node, weights, !b_rows));
    return status == PARE_OK ? infer_shape(c, 0, dtype, &a) : status;
}

static pare_status infer_gemm(pare_inference *c, const pare_node *node)
{
    /* ONNX Runtime also takes a vector. */
    if (pare_node_opset(node) < 29 && pare_value_rank(pare_node_input(node, 0)) > 2)
        return check_rank(c, node, 0, 2);
    return infer_linear(c, node, 1, dtype_of_input(node, 0));
}

/* Without a scale for it, the result stays a float. */
static pare_status infer_quantized_gemm(pare_inference *c, const pare_node *node)
{
    return infer_linear(c, node, 3,
                        pare_node_input(node, 7) ? dtype_of_input(node, 8) : PARE_FLOAT);
}

static pare_status infer_grouped_matmul(pare_inference *c, const pare_node *node)
{
    bool is_turned = pare_node_int(node, "transB", 0) != 0;
    pare_dim rows = better_dim(dim_of_input(node, 0, 0), dim_of_input(node, 2, 0));
    pare_dim columns = dim_of_input(node, 1, is_turned ? 1 : 2);
    return infer_result(c, node, &(struct shape){3, {rows, dim_of_input(node, 2, 1), columns}});
}

static pare_status infer_batch_norm(pare_inference *c, const pare_node *node)
{
    for (size_t i = 1; i < pare_node_output_count(node); i++)
        pare_infer_type(c, i, pare_value_type(pare_node_input(node, 3)));
    return infer_same_type(c, node);
}

/* The outputs after the first hold one statistic for each group that is normalized. */
static pare_status infer_normalized(pare_inference *c, const pare_node *node, pare_dtype dtype)
{
    struct shape shape = shape_of_input(node, 0);
    int64_t axis = pare_node_int(node, "axis", -1);
    pare_status status = resolve_axis(c, &shape, &axis);
    if (status != PARE_OK)
        return status;

    struct shape statistic = shape;
    for (int i = 0; i < shape.rank; i++)
        statistic.dims[i] = i < axis ? shape.dims[i] : pare_dim_of(1);
    for (size_t i = 1; i < pare_node_output_count(node); i++)
        infer_shape(c, i, dtype_of_attribute(node, "stash_type", PARE_FLOAT), &statistic);
    return infer_shape(c, 0, dtype, &shape);
}

static pare_status infer_layer_norm(pare_inference *c, const pare_node *node)
{
    return infer_normalized(c, node, dtype_of_input(node, 0));
}

/* The specification gives the result the scale's type, and its checker the input's. */
static pare_status infer_rms_norm(pare_inference *c, const pare_node *node)
{
    pare_dtype dtype = dtype_of_input(node, 0);
    return infer_normalized(c, node, dtype == dtype_of_input(node, 1) ? dtype : PARE_UNDEFINED);
}

static pare_status infer_skip_layer_norm(pare_inference *c, const pare_node *node)
{
    pare_infer_type(c, 3, pare_value_type(pare_node_input(node, 0)));
    return infer_same_type(c, node);
}

static pare_status infer_embed_layer_norm(pare_inference *c, const pare_node *node)
{
    struct shape shape = {
        3, {dim_of_input(node, 0, 0), dim_of_input(node, 0, 1), dim_of_input(node, 2, 1)}};
    bool is_quantized = pare_node_is(node, "com.microsoft::QEmbedLayerNormalization");
    pare_dtype dtype = is_quantized ? PARE_FLOAT : dtype_of_input(node, 2);
    pare_infer_tensor(c, 1, PARE_INT32, 1, shape.dims);
    infer_shape(c, 2, dtype, &shape);
    return infer_shape(c, 0, dtype, &shape);
}

static pare_status infer_recurrence(pare_inference *c, const pare_node *node)
{
    pare_status status = check_rank(c, node, 0, 3);
    if (status != PARE_OK)
        return status;

    int batch_first = pare_node_int(node, "layout", 0) != 0;
    bool is_bidirectional = strcmp(pare_node_string(node, "direction", ""), "bidirectional") == 0;
    bool has_turned_weights = pare_node_is(node, "com.microsoft::DynamicQuantizeLSTM");
    pare_dim hidden = better_dim(dim_of_attribute(node, "hidden_size"),
                                 dim_of_input(node, 2, has_turned_weights ? 1 : 2));

    struct shape state = {2, {pare_dim_of(is_bidirectional ? 2 : 1), hidden}};
    shape_insert(&state, !batch_first, dim_of_input(node, 0, !batch_first));
    infer_shape(c, 1, dtype_of_input(node, 0), &state);
    infer_shape(c, 2, dtype_of_input(node, 0), &state);

    struct shape steps = state;
    shape_insert(&steps, batch_first, dim_of_input(node, 0, batch_first));
    return infer_result(c, node, &steps);
}

static pare_status infer_causal_conv(pare_inference *c, const pare_node *node)
{
    pare_dim gaps = pare_dim_sub(dim_of_input(node, 1, 2), pare_dim_of(1));
    pare_dim history = pare_dim_mul(gaps, pare_dim_of(pare_node_int(node, "dilation", 1)));
    pare_dim state[] = {dim_of_input(node, 0, 0), dim_of_input(node, 0, 1), history};
    pare_infer_tensor(c, 1, dtype_of_input(node, 0), 3, state);
    return infer_same_type(c, node);
}

static pare_status infer_loss(pare_inference *c, const pare_node *node)
{
    bool is_reduced = strcmp(pare_node_string(node, "reduction", "mean"), "none") != 0;
    struct shape shape = is_reduced ? shape_of_rank(0) : shape_of_input(node, 1);
    pare_infer_type(c, 1, pare_value_type(pare_node_input(node, 0)));
    return infer_result(c, node, &shape);
}

const struct shape_rule layer_shape_rules[] = {
    {"", "BatchNormalization", infer_batch_norm},
    {"", "CausalConvWithState", infer_causal_conv},
    {"", "GRU LSTM RNN", infer_recurrence},
    {"", "Gemm", infer_gemm},
    {"", "GroupedMatMul", infer_grouped_matmul},
    {"", "GroupNormalization InstanceNormalization LpNormalization LRN", infer_same_type},
    {"", "Hardmax LogCumSumExp LogSoftmax MeanVarianceNormalization Softmax", infer_same_type},
    {"", "LayerNormalization", infer_layer_norm},
    {"", "MatMul", infer_matmul},
    {"", "MatMulInteger", infer_matmul_integer},
    {"", "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", infer_loss},
    {"", "QLinearMatMul", infer_qlinear_matmul},
    {"", "RMSNormalization SimplifiedLayerNormalization", infer_rms_norm},
    {"com.microsoft", "DynamicQuantizeLSTM", infer_recurrence},
    {"com.microsoft", "DynamicQuantizeMatMul MatMulIntegerToFloat", infer_matmul_to_float},
    {"com.microsoft", "EmbedLayerNormalization QEmbedLayerNormalization", infer_embed_layer_norm},
    {"com.microsoft", "FusedGemm", infer_gemm},
    {"com.microsoft", "FusedMatMul", infer_fused_matmul},
    {"com.microsoft", "MatMulBnb4 MatMulNBits", infer_matmul_n_bits},
    {"com.microsoft", "QGemm", infer_quantized_gemm},
    {"com.microsoft", "SkipLayerNormalization", infer_skip_layer_norm},
    {"com.microsoft", "SkipSimplifiedLayerNormalization", infer_skip_layer_norm},
    {0},
};
