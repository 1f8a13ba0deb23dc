/* Where(Not(c), a, b) -> Where(c, b, a)
 * Not(Less(a, b))     -> GreaterOrEqual(a, b)
 *
 * A comparison has an opposite only for integers: with a NaN, both are false.
 */
#include "support/graph/draft.h"

static const struct opposite {
    const char *pattern;
    const char *op;
} opposites[] = {
    {"y = Not(Less(a, b))", "GreaterOrEqual"},
    {"y = Not(Greater(a, b))", "LessOrEqual"},
    {"y = Not(LessOrEqual(a, b))", "Greater"},
    {"y = Not(GreaterOrEqual(a, b))", "Less"},
};

static pare_status invert_comparison(pare_match *m, void *data)
{
    const struct opposite *opposite = data;
    pare_value *a = pare_bound(m, "a");
    pare_dtype dtype = pare_value_dtype(a);
    if (!pare_dtype_is_integer(dtype))
        return pare_reject(m, "the operands may be NaN");
    if (!pare_can_emit(m, opposite->op, dtype))
        return pare_reject(m, "this opset has no %s for the type", opposite->op);
    return pare_commit_as(m, draft_binary(m, opposite->op, a, pare_bound(m, "b")));
}

static pare_status swap_choices(pare_match *m, void *data)
{
    (void)data;
    pare_value *operands[] = {pare_bound(m, "c"), pare_bound(m, "b"), pare_bound(m, "a")};
    pare_set_inputs(pare_edit(m, pare_root(m)), operands, 3);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    for (size_t i = 0; i < sizeof opposites / sizeof *opposites; i++)
        pare_add_rule(r, opposites[i].pattern, invert_comparison, (void *)&opposites[i]);
    return pare_add_rule(r,
                         "n! = Not(c)\n"
                         "y = Where(n, a, b)",
                         swap_choices, NULL);
}

PARE_PLUGIN("eliminate-not", "Absorb a Not into a Where or an integer comparison", init);
