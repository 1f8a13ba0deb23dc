/* Gemm(x, w, b) * s + t -> Gemm(x, w * s, b * s + t)
 *
 * Each column of a product is linear in one column of the weights and one bias, so they can
 * take constants that only vary along the columns. A MatMul has its bias in an Add. A Gemm whose
 * weights cannot change still takes one factor, into `alpha` and `beta`.
 */
#include "support/graph/q-dq.h"
#include "support/graph/rounding.h"
#include "support/layers/layer.h"

static pare_status fuse_factor(pare_match *m, void *data)
{
    (void)data;
    pare_node *gemm = pare_bound_node(m, "product");
    struct step step;
    if (!step_of(pare_bound(m, "y"), &step) || step.input != pare_bound(m, "product"))
        return pare_reject(m, "the factor must be one constant number");
    if (is_q_or_dq(pare_bound_node(m, "a")) || is_q_or_dq(pare_bound_node(m, "b")))
        return pare_reject(m, "runtimes look for the quantized product as it is");

    double alpha = step.scale * pare_node_float(gemm, "alpha", 1);
    double beta = step.scale * pare_node_float(gemm, "beta", 1);
    pare_dtype dtype = pare_narrowest_dtype(m, PARE_FLOAT);
    if (!is_moderate(alpha, dtype) || !is_moderate(beta, dtype))
        return pare_reject(m, "alpha or beta could overflow or underflow the sums");

    pare_node *fused = pare_edit(m, gemm);
    pare_set_float(fused, "alpha", (float)alpha);
    pare_set_float(fused, "beta", (float)beta);
    return commit_reordered_as(m, pare_node_output(fused, 0));
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r, "y = Add|Sub|Mul|Div|Neg|BatchNormalization(_...)", fold_root_into_layer,
                  "Gemm|MatMul");
    return pare_add_rule(r,
                         "product:float = Gemm(a, b, _?)\n"
                         "y = Mul|Div(product, _:const)",
                         fuse_factor, NULL);
}

PARE_PLUGIN("fuse-gemm-affine",
            "Fold constant arithmetic or a BatchNormalization into a Gemm or a MatMul", init);
