/* Conv(x * s + t, w, b) -> Conv(x, w * s, b + sum(w * t))
 *
 * A convolution or a matrix product is linear in its input, so its weights can take a constant
 * scale of each input channel, and its bias a shift. Padding is not shifted, so then there must
 * be none.
 */
#include "support/axes/padding.h"
#include "support/graph/q-dq.h"
#include "support/graph/rounding.h"
#include "support/layers/activation.h"
#include "support/layers/layer.h"
#include "support/layers/norm.h"

#include <math.h>

/* The input may lie around the point that the shift takes to zero. The further out that is, the
 * more digits cancel in the layer's sums. This is enough for the values of pixels. */
static const double FURTHEST_CENTRE = 256;

static pare_status check_shift(pare_match *m, const struct layer *layer,
                               const struct affine *affine)
{
    struct window_pads pads;
    if (pare_node_is(layer->node, "Conv|ConvTranspose") &&
        (!pare_node_is(layer->node, "Conv") ||
         !window_pads_of(layer->node, layer->inputs.rank, &pads) || !window_pads_are_zero(&pads)))
        return pare_reject(m, "a shift needs a Conv that does not pad");
    if (pare_node_is(layer->node, "MatMul") && !layer->adder)
        return pare_reject(m, "the MatMul has no bias to take the shift");
    if (pare_dtype_bits(pare_narrowest_dtype(m, pare_tensor_dtype(layer->weights))) < 32)
        return pare_reject(m, "a 16-bit bias is too coarse to take a shift");

    for (size_t i = 0; i < affine->count; i++) {
        if (fabs(affine->shift[i]) > FURTHEST_CENTRE * fabs(affine->scale[i]))
            return pare_reject(m, "the shift is so large that sums would lose digits");
    }
    return PARE_OK;
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const pare_value *operand = pare_bound(m, "operand");
    const pare_node *step = pare_value_producer(operand);
    pare_value *x = affine_input(step);
    struct layer layer;
    if (!x || !layer_starting_at(pare_root(m), &layer) || is_q_or_dq(pare_value_producer(x)))
        return pare_reject(m,
                           "it needs a constant, and an unquantized layer with constant weights");
    if (pare_node_int(layer.node, "transA", 0) != 0)
        return pare_reject(m, "the Gemm transposes its input");
    if (pare_value_rank(x) < layer.inputs.rank ||
        !pare_dim_is(pare_value_dim(x, layer.inputs.axis), (int64_t)layer.inputs.count))
        return pare_reject(m,
                           "the input must have all the channels before the constant is applied");
    if (is_gelu_half(step) || ends_norm(x))
        return pare_reject(m, "runtimes fuse this constant with the Gelu or the norm before it");
    if (is_hard_swish_sixth(step))
        return pare_reject(m, "runtimes look for the division by 6 of a hard-swish");

    struct affine affine;
    pare_status status = affine_read(m, step, layer.inputs, &affine);
    if (status == PARE_OK && affine_shifts(&affine))
        status = check_shift(m, &layer, &affine);
    if (status == PARE_OK)
        status = layer_absorb_before(m, &layer, &affine, x);
    return status == PARE_OK ? commit_reordered(m) : status;
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "operand = Add|Sub|Mul|Div|Neg|BatchNormalization(_...)\n"
                         "y = Conv|ConvTranspose|Gemm|MatMul(operand, _:const, _?)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-input-affine", "Fold a constant scale or shift into the layer that reads it",
            init);
