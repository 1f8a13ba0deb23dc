/* Add(MatMul(a, b), c) -> Gemm(a, b, c)
 *
 * A Gemm multiplies two matrices, and adds an operand that broadcasts into their product. One
 * that has no such operand yet takes the Add too.
 */
#include "support/graph/draft.h"
#include "support/graph/q-dq.h"
#include "support/graph/rounding.h"

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const pare_value *product = pare_bound(m, "product");
    if (pare_bound(m, "c") == product)
        return pare_reject(m, "the product would be computed twice");
    if (!pare_broadcasts_into(pare_bound(m, "c"), product))
        return pare_reject(m, "the addend must broadcast into the product");
    if (is_q_or_dq(pare_bound_node(m, "a")) || is_q_or_dq(pare_bound_node(m, "b")))
        return pare_reject(m, "runtimes look for the quantized product as it is");
    pare_status status = require_float_operator(m, "Gemm", product);
    if (status != PARE_OK)
        return status;

    pare_remove_attribute(pare_emit(m, "y = Gemm<@product>(a, b, c)"), "beta");
    return commit_reordered(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "product = MatMul|Gemm(a:rank2, b:rank2)\n"
                         "y = Add(product, c)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-matmul-add", "Fuse a product of two matrices and an Add into a Gemm", init);
