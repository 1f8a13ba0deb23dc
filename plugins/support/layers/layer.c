/* Recognizes layers. layer-absorb.c changes them. */
#include "support/layers/layer.h"

#include "support/graph/q-dq.h"
#include "support/graph/readers.h"

static bool read_convolution(struct layer *layer)
{
    int rank = pare_tensor_rank(layer->weights);
    int64_t groups = pare_node_int(layer->node, "group", 1);
    if (rank < 3 || groups < 1 || layer->rows % (uint64_t)groups != 0)
        return false;

    layer->groups = (size_t)groups;
    layer->outputs_are_rows = pare_node_is(layer->node, "Conv");
    layer->outputs = (struct channels){.axis = 1, .rank = rank};
    return true;
}

static bool read_product(struct layer *layer)
{
    bool is_gemm = pare_node_is(layer->node, "Gemm");
    layer->outputs_are_rows = is_gemm && pare_node_int(layer->node, "transB", 0) != 0;
    layer->outputs = is_gemm ? (struct channels){.axis = 1, .rank = 2}
                             : channels_last(pare_node_output(layer->node, 0), 0);
    return pare_tensor_rank(layer->weights) == 2;
}

/* From opset 15, the scale of a BatchNormalization has a type of its own. */
static bool is_coarser_than_output(const struct layer *layer)
{
    pare_dtype own = pare_tensor_dtype(layer->weights);
    pare_dtype output = pare_value_dtype(layer->output);
    return own != output && pare_dtype_bits(own) <= pare_dtype_bits(output);
}

/* A normalization ends in a product with one weight for each channel. */
static bool read_normalization(struct layer *layer)
{
    const pare_value *input = pare_node_input(layer->node, 0);
    layer->groups = layer->rows;
    layer->outputs_are_rows = true;
    if (pare_tensor_rank(layer->weights) != 1 || is_coarser_than_output(layer))
        return false;

    if (pare_node_is(layer->node, "LayerNormalization|RMSNormalization")) {
        layer->outputs = channels_last(input, 0);
        return true;
    }
    layer->outputs = (struct channels){.axis = 1, .rank = pare_value_rank(input)};
    return layer->outputs.rank >= 2 &&
           (pare_node_is(layer->node, "InstanceNormalization") || batch_norm_infers(layer->node));
}

static bool read_layout(struct layer *layer)
{
    if (pare_node_is(layer->node, "Conv|ConvTranspose"))
        return read_convolution(layer);
    if (pare_node_is(layer->node, "Gemm|MatMul"))
        return read_product(layer);
    return pare_node_is(layer->node, "BatchNormalization|InstanceNormalization|"
                                     "LayerNormalization|RMSNormalization") &&
           read_normalization(layer);
}

/* Reads a layer of one node. */
static bool read_node(pare_node *node, struct layer *layer)
{
    const pare_tensor *weights = pare_value_constant(pare_node_input(node, 1));
    if (!weights || pare_tensor_rank(weights) < 1 || pare_tensor_count(weights) == 0 ||
        !pare_dtype_is_float(pare_tensor_dtype(weights)))
        return false;
    if (pare_node_opset(node) < 7 || !pare_node_input(node, 0) || !pare_node_output(node, 0) ||
        is_q_or_dq(pare_value_producer(pare_node_input(node, 0))))
        return false;

    const int64_t *dims = pare_tensor_dims(weights);
    *layer = (struct layer){
        .node = node,
        .output = pare_node_output(node, 0),
        .weights = weights,
        .bias = pare_node_input(node, 2),
        .rows = (size_t)dims[0],
        .columns = pare_tensor_rank(weights) > 1 ? (size_t)dims[1] : 1,
        .groups = 1,
    };
    layer->kernel = pare_tensor_count(weights) / layer->rows / layer->columns;
    if (!read_layout(layer))
        return false;

    size_t across = layer->columns * layer->groups;
    layer->inputs = layer->outputs;
    layer->inputs.count = layer->outputs_are_rows ? across : layer->rows;
    layer->outputs.count = layer->outputs_are_rows ? layer->rows : across;

    struct channels list = {layer->outputs.count, 0, 1};
    return !layer->bias ||
           is_per_channel(layer->bias, pare_node_is(node, "Gemm") ? layer->outputs : list);
}

bool layer_starting_at(const pare_node *node, struct layer *layer)
{
    if (!read_node(pare_value_producer(pare_node_output(node, 0)), layer))
        return false;

    pare_node *adder = pare_node_is(node, "MatMul") ? only_reader(layer->output) : NULL;
    pare_value *bias = pare_node_input(adder, pare_node_input(adder, 0) == layer->output ? 1 : 0);
    if (pare_node_is(adder, "Add") && pare_node_output(adder, 0) &&
        is_per_channel(bias, layer->outputs)) {
        layer->adder = adder;
        layer->bias = bias;
        layer->output = pare_node_output(adder, 0);
    }
    return true;
}

bool layer_ending_in(pare_value *value, struct layer *layer)
{
    pare_node *node = pare_value_producer(value);
    bool is_layer = pare_node_is(node, "Add")
                        ? layer_starting_at(pare_value_producer(affine_input(node)), layer)
                        : read_node(node, layer);
    return is_layer && layer->output == value;
}
