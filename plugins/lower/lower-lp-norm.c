/* LpNormalization<p = 2>(x) -> x / Sqrt(ReduceSum(x * x)), and for p = 1, x / ReduceSum(Abs(x))
 *
 * That is its definition. Where the norm is 0 the result is 0, so there the divisor is made 1.
 */
#include "support/lowering/moments.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    int64_t p = pare_node_int(node, "p", 2);
    int64_t axis = pare_node_int(node, "axis", -1);
    /* No case: such a node is invalid. */
    if (p != 1 && p != 2)
        return pare_reject(m, "p is neither 1 nor 2");

    struct population population = widened_input(m);
    pare_bind(m, "wide", population.value);
    pare_value *terms = emit_value(m, p == 1 ? "terms = Abs(wide)" : "terms = Mul(wide, wide)");
    pare_bind(m, "sum", draft_on_axes(m, "ReduceSum", terms, &axis, 1));
    pare_emit(m, p == 1 ? "norm = sum" : "norm = Sqrt(sum)");

    bind_number(m, "zero", population.dtype, 0);
    pare_value *is_zero = emit_value(m, "is_zero = Not(Greater(norm, zero))");
    pare_bind(m, "guard", draft_cast(m, is_zero, PARE_BOOL, population.dtype));
    pare_value *y = emit_value(m, "y = Div(wide, Add(norm, guard))");
    return pare_commit_as(m, draft_cast(m, y, population.dtype, dtype));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "LpNormalization", lower);
}

PARE_PLUGIN("lower-lp-norm", "Spell out LpNormalization", init);
