/* Gemm(Transpose(a), b) -> Gemm<transA = 1>(a, b)
 *
 * A Gemm can transpose either operand by itself. From opset 11 it needs no addend, and so can
 * stand for a MatMul of two matrices.
 */
#include "support/axes/permutation.h"
#include "support/graph/draft.h"
#include "support/graph/q-dq.h"
#include "support/graph/rounding.h"

/* The matrix that the operand is the transpose of; else NULL. Constants are better folded. */
static pare_value *untransposed(const pare_value *operand)
{
    struct permutation permutation;
    const pare_node *transpose = pare_value_producer(operand);
    pare_value *matrix = pare_node_input(transpose, 0);
    if (!permutation_of(transpose, &permutation) || permutation.rank != 2 ||
        permutation_is_identity(&permutation) || pare_value_constant(matrix))
        return NULL;
    return matrix;
}

static bool is_quantized(const pare_value *operand)
{
    return is_q_or_dq(pare_value_producer(operand)) ||
           is_q_or_dq(pare_value_producer(untransposed(operand)));
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    pare_node *product = pare_root(m);
    const pare_value *a = pare_bound(m, "a");
    const pare_value *b = pare_bound(m, "b");
    if (!untransposed(a) && !untransposed(b))
        return pare_reject(m, "neither operand is a transposed matrix");
    if (is_quantized(a) || is_quantized(b))
        return pare_reject(m, "runtimes look for the quantized product as it is");
    if (pare_node_is(product, "MatMul") && pare_node_opset(product) < 11)
        return pare_reject(m, "a Gemm needs an addend before opset 11");
    pare_status status = require_float_operator(m, "Gemm", a);
    if (status != PARE_OK)
        return status;

    static const char *const flags[] = {"transA", "transB"};
    pare_node *gemm = pare_edit(m, product);
    pare_set_op(gemm, "Gemm");
    for (size_t i = 0; i < 2; i++) {
        pare_value *matrix = untransposed(pare_node_input(product, i));
        if (!matrix)
            continue;
        pare_set_input(gemm, i, matrix);
        pare_set_int(gemm, flags[i], !pare_node_int(product, flags[i], 0));
    }
    return commit_reordered(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Gemm|MatMul(a:rank2, b:rank2, _?)", fuse, NULL);
}

PARE_PLUGIN("fuse-transpose-gemm", "Fold the Transpose of a matrix into a Gemm", init);
