/* Gemm(x, w, b) * s + t -> Gemm(x, w * s, b * s + t)
 *
 * Each column of a product is linear in one column of the weights and one bias, so they can
 * take constants that only vary along the columns. A MatMul has its bias in an Add.
 */
#include "support/layer.h"

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Add|Sub|Mul|Div|Neg|BatchNormalization(_...)",
                         fold_root_into_layer, "Gemm|MatMul");
}

PARE_PLUGIN("fuse-gemm-affine",
            "Fold constant arithmetic or a BatchNormalization into a Gemm or a MatMul", init);
