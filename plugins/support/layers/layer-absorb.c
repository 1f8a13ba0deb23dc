/* Folds scales and shifts into the weights and the bias of a layer. */
#include "support/layers/layer.h"

#include "support/graph/draft.h"
#include "support/graph/readers.h"
#include "support/graph/rounding.h"

#include <math.h>

/* What a shift adds to each product may cancel in the sum, and leave only its rounding error.
 * Up to this size, that stays near 1e-5 in float32. */
static const double LARGEST_TERM = 256;

/* What a layer is to become. */
struct change {
    pare_value *input;
    const double *factors; /* for each row or, unless `by_row`, each channel of the other side */
    bool by_row;
    const double *bias; /* NULL leaves it as it is */
};

static size_t channel_of_column(const struct layer *layer, size_t row, size_t column)
{
    return row / (layer->rows / layer->groups) * layer->columns + column;
}

static pare_status check_growth(pare_match *m, const struct layer *layer)
{
    if (pare_value_use_count(pare_node_input(layer->node, 1)) > 1 &&
        pare_tensor_bytes(layer->weights) > pare_max_growth(m))
        return pare_reject(m, "the weights are shared, and a copy would pass max-growth");
    return PARE_OK;
}

/* The products must fit the weights' type, and the one that the pipeline will convert them to. */
static pare_status check_range(pare_match *m, const pare_tensor *weights, const double *factors,
                               size_t count, size_t stride)
{
    pare_dtype dtype = pare_narrowest_dtype(m, pare_tensor_dtype(weights));
    bool narrows = dtype != pare_tensor_dtype(weights);
    if (pare_tensor_can_scale(weights, factors, count, stride) &&
        (!narrows ||
         pare_tensor_can_scale(pare_tensor_cast(m, weights, dtype), factors, count, stride)))
        return PARE_OK;
    return pare_reject(m, "the scaled weights would overflow or underflow %s",
                       pare_dtype_name(dtype));
}

static pare_status scale_weights(pare_match *m, const struct layer *layer,
                                 const struct change *change, const pare_tensor **scaled)
{
    const double *factors = change->factors;
    size_t count = change->by_row ? layer->rows : layer->columns;
    size_t stride = change->by_row ? layer->columns * layer->kernel : layer->kernel;
    if (!change->by_row && layer->groups > 1) {
        count = layer->rows * layer->columns;
        double *spread = pare_scratch(m, count, sizeof *spread);
        if (!spread)
            return PARE_FAILED;
        for (size_t i = 0; i < count; i++)
            spread[i] = factors[channel_of_column(layer, i / layer->columns, i % layer->columns)];
        factors = spread;
    }

    /* The commit would refuse the growth too, but only after the weights had been read. */
    pare_status status = check_growth(m, layer);
    if (status == PARE_OK)
        status = check_range(m, layer->weights, factors, count, stride);
    if (status != PARE_OK)
        return status;
    *scaled = pare_tensor_scale(m, layer->weights, factors, count, stride);
    return PARE_OK;
}

static pare_value *draft_bias(pare_match *m, const struct layer *layer, const double *bias)
{
    int64_t count = (int64_t)layer->outputs.count;
    pare_dtype dtype = pare_tensor_dtype(layer->weights);
    return pare_new_constant(m, pare_tensor_from(m, dtype, 1, &count, PARE_DOUBLE, bias));
}

/* Gives a MatMul, of which `product` is the draft's result, its Add. */
static pare_value *draft_adder(pare_match *m, const struct layer *layer, pare_value *product,
                               pare_value *bias)
{
    if (!layer->adder)
        return draft_binary(m, "Add", product, bias);

    pare_value *operands[] = {product, bias};
    pare_node *adder = pare_edit(m, layer->adder);
    pare_set_inputs(adder, operands, 2);
    return pare_node_output(adder, 0);
}

static pare_status draft_layer(pare_match *m, struct layer *layer, const struct change *change)
{
    pare_dtype dtype = pare_narrowest_dtype(m, pare_tensor_dtype(layer->weights));
    for (size_t i = 0; change->bias && i < layer->outputs.count; i++) {
        if (!isfinite(pare_dtype_round(dtype, change->bias[i])))
            return pare_reject(m, "the new bias would overflow %s", pare_dtype_name(dtype));
    }
    const pare_tensor *scaled = NULL;
    pare_status status = change->factors ? scale_weights(m, layer, change, &scaled) : PARE_OK;
    if (status != PARE_OK)
        return status;

    pare_node *root = pare_root(m);
    pare_focus(m, layer->node);
    pare_value *weights = change->factors ? pare_new_constant(m, scaled) : NULL;
    pare_value *bias = change->bias ? draft_bias(m, layer, change->bias) : NULL;
    pare_node *draft = pare_edit(m, layer->node);
    pare_focus(m, root);

    pare_set_input(draft, 0, change->input);
    if (weights)
        pare_set_input(draft, 1, weights);
    layer->output = pare_node_output(draft, 0);
    if (bias && pare_node_is(layer->node, "MatMul")) {
        layer->output = draft_adder(m, layer, layer->output, bias);
    } else if (bias) {
        pare_set_input(draft, 2, bias);
        pare_remove_attribute(draft, "beta");
    }
    return PARE_OK;
}

/* The bias as it is added: a Gemm multiplies it by beta first. */
static double *read_bias(pare_match *m, const struct layer *layer)
{
    double *bias = channels_read(m, layer->bias, layer->outputs.count);
    double beta = pare_node_float(layer->node, "beta", 1);
    for (size_t i = 0; bias && layer->bias && i < layer->outputs.count; i++)
        bias[i] *= beta;
    return bias;
}

pare_status layer_absorb_after(pare_match *m, struct layer *layer, const struct affine *affine)
{
    if (affine_shifts(affine) && pare_node_is(layer->node, "RMSNormalization"))
        return pare_reject(m, "RMSNormalization has no bias");

    double *bias = read_bias(m, layer);
    if (!bias)
        return PARE_FAILED;
    for (size_t i = 0; i < affine->count; i++)
        bias[i] = bias[i] * affine->scale[i] + affine->shift[i];

    struct change change = {
        .input = pare_node_input(layer->node, 0),
        .factors = affine_scales(affine) ? affine->scale : NULL,
        .by_row = layer->outputs_are_rows,
        .bias = layer->bias || affine_shifts(affine) ? bias : NULL,
    };
    return draft_layer(m, layer, &change);
}

/* Adds to the bias what the weights make of a constant input, or rejects. */
static pare_status add_response(pare_match *m, const struct layer *layer, const double *input,
                                double *bias)
{
    size_t length = layer->columns * layer->kernel;
    double *weights = pare_scratch(m, length, sizeof *weights);
    double alpha = pare_node_float(layer->node, "alpha", 1);
    for (size_t row = 0; row < layer->rows; row++) {
        if (!weights ||
            !pare_tensor_read_as(layer->weights, row * length, length, PARE_DOUBLE, weights))
            return PARE_FAILED;
        for (size_t i = 0; i < length; i++) {
            size_t across = channel_of_column(layer, row, i / layer->kernel);
            double term = alpha * weights[i] * input[layer->outputs_are_rows ? across : row];
            if (fabs(term) > LARGEST_TERM)
                return pare_reject(m, "the shift times a weight is so large that digits would go");
            bias[layer->outputs_are_rows ? row : across] += term;
        }
    }
    return PARE_OK;
}

pare_status layer_absorb_before(pare_match *m, struct layer *layer, const struct affine *affine,
                                pare_value *input)
{
    double *bias = NULL;
    if (affine_shifts(affine)) {
        bias = read_bias(m, layer);
        pare_status status = bias ? add_response(m, layer, affine->shift, bias) : PARE_FAILED;
        if (status != PARE_OK)
            return status;
    }
    struct change change = {
        .input = input,
        .factors = affine_scales(affine) ? affine->scale : NULL,
        .by_row = !layer->outputs_are_rows,
        .bias = bias,
    };
    return draft_layer(m, layer, &change);
}

pare_status layer_take_in_root(pare_match *m, struct layer *layer)
{
    pare_node *root = pare_root(m);
    if (only_reader(layer->output) != root)
        return pare_reject(m, "the result of the %s has other users", pare_node_op(layer->node));

    struct affine affine;
    pare_status status = affine_read(m, root, layer->outputs, &affine);
    if (status == PARE_OK)
        status = layer_absorb_after(m, layer, &affine);
    return status == PARE_OK ? commit_reordered_as(m, layer->output) : status;
}

pare_status fold_root_into_layer(pare_match *m, void *operators)
{
    const pare_node *root = pare_root(m);
    struct layer layer;
    if (!layer_ending_in(affine_input(root), &layer) || !pare_node_is(layer.node, operators))
        return pare_reject(m, "it needs a constant, and an unquantized %s with constant weights",
                           (const char *)operators);
    if (pare_node_is(root, "Add") && pare_node_is(layer.node, "MatMul") && !layer.adder)
        return pare_reject(m, "this Add is the MatMul's bias");
    return layer_take_in_root(m, &layer);
}
