/* ReduceSum(x * x) -> ReduceSumSquare(x), Sqrt(ReduceSumSquare(x)) -> ReduceL2(x), and
 * ReduceSum(Abs(x)) -> ReduceL1(x)
 *
 * These are the definitions of the fused operators. ONNX Runtime adds them up in one lane where a
 * ReduceSum has many, so the sum must be short. Runtimes have all three only for float32.
 */
#include "support/graph/rounding.h"

enum { FIRST_WITH_AXES_INPUT = 18 };

static const struct form {
    const char *pattern;
    const char *op;
} forms[] = {
    {"sum = ReduceSum(Mul(x:float, x), _?)", "ReduceSumSquare"},
    {"sum = ReduceSum(Pow(x:float, 2), _?)", "ReduceSumSquare"},
    {"sum = ReduceSum(Abs(x:float), _?)", "ReduceL1"},
    {"sum = ReduceSumSquare(x:float, _?)\ny = Sqrt(sum)", "ReduceL2"},
};

static pare_status fuse(pare_match *m, void *op)
{
    const pare_node *sum = pare_bound_node(m, "sum");
    pare_value *x = pare_bound(m, "x");
    int64_t axes[PARE_MAX_RANK];
    int count = pare_operand_ints(sum, "axes", axes, PARE_MAX_RANK);
    if (count == PARE_UNKNOWN || (count < 1 && pare_node_int(sum, "noop_with_empty_axes", 0)))
        return pare_reject(m, "the sum must be over known axes");

    if (count > 0 && pare_node_opset(sum) >= FIRST_WITH_AXES_INPUT &&
        !pare_option_flag(pare_match_options(m), "axes-input"))
        return pare_reject(m, "the axes would be an input, and the option `axes-input` is off");
    bool replaces_plain_sum = pare_node_is(sum, "ReduceSum");
    pare_status status =
        replaces_plain_sum ? require_short_sum(m, x, pare_bound(m, "sum")) : PARE_OK;
    if (status != PARE_OK)
        return status;

    pare_node *fused = pare_new_node(m, op, &x, 1, 1);
    pare_set_int(fused, "keepdims", pare_node_int(sum, "keepdims", 1));
    if (count > 0)
        pare_set_operand_ints(fused, "axes", axes, (size_t)count);
    return commit_reordered_as(m, pare_node_output(fused, 0));
}

static pare_status init(pare_registry *r)
{
    pare_status status = pare_add_option(r, "axes-input", PARE_OPTION_FLAG, "yes",
                                         "Also fuse from opset 18 on, where the axes are an input");
    for (size_t i = 0; i < sizeof forms / sizeof *forms && status == PARE_OK; i++)
        status = pare_add_rule(r, forms[i].pattern, fuse, (void *)forms[i].op);
    return status;
}

PARE_PLUGIN("fuse-reduce-norm", "Fuse sums of squares or magnitudes into their own reductions",
            init);
