/* MatMul(a, Transpose(b)) * alpha -> com.microsoft::FusedMatMul<transB = 1, alpha>(a, b)
 *
 * FusedMatMul can swap the last two axes of either operand, and scales its result. A constant
 * factor on an operand is one on the result.
 */
#include "support/axes/permutation.h"
#include "support/graph/draft.h"
#include "support/graph/q-dq.h"
#include "support/graph/rounding.h"
#include "support/layers/activation.h"
#include "support/layers/affine.h"

static const char FUSED[] = "com.microsoft::FusedMatMul";
static const char PRODUCTS[] = "MatMul|com.microsoft::FusedMatMul";

static bool read_factor(const pare_value *value, struct step *step)
{
    return step_of(value, step) && step->scale != 1 && step->shift == 0 &&
           pare_node_is(pare_value_producer(value), "Mul|Div") &&
           !is_gelu_half(pare_value_producer(value));
}

/* Drafts the product as a FusedMatMul with its result scaled, or rejects. */
static pare_status draft_fused(pare_match *m, pare_node *product, double factor, pare_node **fused)
{
    double alpha = pare_dtype_round(PARE_FLOAT, factor * pare_node_float(product, "alpha", 1));
    if (pare_value_dtype(pare_node_output(product, 0)) != PARE_FLOAT)
        return pare_reject(m, "ONNX Runtime only has FusedMatMul for float32");
    if (!is_moderate(alpha, pare_narrowest_dtype(m, PARE_FLOAT)))
        return pare_reject(m, "a factor of %g could overflow or underflow the sums", alpha);
    if (pare_node_int(product, "transBatchA", 0) || pare_node_int(product, "transBatchB", 0))
        return pare_reject(m, "the product moves a batch axis");
    for (size_t i = 0; i < 2; i++) {
        const pare_value *operand = pare_node_input(product, i);
        if (pare_value_rank(operand) < 2 || is_q_or_dq(pare_value_producer(operand)))
            return pare_reject(m, "the operands must have two axes or more, and not be quantized");
    }

    pare_status status = require_float_operator(m, FUSED, pare_node_output(product, 0));
    if (status != PARE_OK)
        return status;

    *fused = pare_edit(m, product);
    pare_set_op(*fused, FUSED);
    pare_set_float(*fused, "alpha", (float)alpha);
    return PARE_OK;
}

static pare_status fuse_operand(pare_match *m, size_t input, const char *flag)
{
    pare_node *product = pare_root(m);
    const pare_value *operand = pare_node_input(product, input);
    const pare_node *parent = pare_value_producer(operand);
    struct step step = {pare_node_input(parent, 0), 1, 0};
    bool transposes = swaps_axis_with_next(parent, -2);
    if (!pare_only_user(operand) || (!transposes && !read_factor(operand, &step)))
        return pare_reject(m, "the operand must be scaled or transposed for this product alone");
    if (is_q_or_dq(pare_value_producer(step.input)))
        return pare_reject(m, "ONNX Runtime looks for the quantized product as it is");

    pare_node *fused = NULL;
    pare_status status = draft_fused(m, product, step.scale, &fused);
    if (status != PARE_OK)
        return status;
    pare_set_input(fused, input, step.input);
    if (transposes)
        pare_set_int(fused, flag, !pare_node_int(product, flag, 0));
    return commit_reordered(m);
}

static pare_status fuse_operands(pare_match *m, void *data)
{
    (void)data;
    pare_status status = fuse_operand(m, 0, "transA");
    return status == PARE_REJECTED ? fuse_operand(m, 1, "transB") : status;
}

static pare_status fuse_result(pare_match *m, void *data)
{
    (void)data;
    struct step step;
    if (!read_factor(pare_bound(m, "y"), &step) || !pare_only_user(step.input) ||
        !pare_node_is(pare_value_producer(step.input), PRODUCTS))
        return pare_reject(m, "one constant number must scale a product that has no other users");

    pare_node *fused = NULL;
    pare_status status = draft_fused(m, pare_value_producer(step.input), step.scale, &fused);
    return status == PARE_OK ? commit_reordered_as(m, pare_node_output(fused, 0)) : status;
}

static pare_status init(pare_registry *r)
{
    pare_add_node_rule(r, PRODUCTS, fuse_operands, NULL);
    return pare_add_rule(r, "y = Mul|Div(_, _:const)", fuse_result, NULL);
}

PARE_PLUGIN("ort-fused-matmul", "Fold Transposes and a scale into com.microsoft's FusedMatMul",
            init);
