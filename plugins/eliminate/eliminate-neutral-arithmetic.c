/* x + 0, x - 0, x * 1, x / 1, x ^ 1, x and true, x or false -> x
 * Max(x, x), And(x, x), Sum(x)                              -> x
 *
 * The constant must be exact, and must not broadcast x to a larger shape. The one difference is
 * that -0.0 + 0.0 is 0.0, which compares equal to the -0.0 that stays.
 */
#include "support/graph/no-op.h"
#include "support/sizes/fill.h"

#include <math.h>

static const struct neutral {
    const char *operators;
    double element;
    bool either_side;
} neutrals[] = {
    {"Add|Sum|Or|Xor|BitwiseOr|BitwiseXor", 0, true},
    {"Sub|BitShift", 0, false},
    {"Mul|And", 1, true},
    {"Div|Pow", 1, false},
    {"Max", -INFINITY, true},
    {"Min", INFINITY, true},
};

static pare_status eliminate_neutral(pare_match *m, void *data)
{
    const struct neutral *neutral = data;
    const pare_node *node = pare_root(m);
    if (pare_node_input_count(node) != 2)
        return pare_reject(m, "the node must have two operands");

    size_t sides = neutral->either_side ? 2 : 1;
    for (size_t i = 0; i < sides; i++) {
        pare_value *x = pare_node_input(node, i);
        const pare_value *other = pare_node_input(node, 1 - i);
        if (x && is_filled_with(other, neutral->element) && pare_broadcasts_into(other, x))
            return pare_commit_as(m, x);
    }
    return pare_reject(m, "no operand is exactly %g without broadcasting the other",
                       neutral->element);
}

static pare_status eliminate_repeated(pare_match *m, void *data)
{
    (void)data;
    const pare_node *node = pare_root(m);
    size_t count = pare_node_input_count(node);
    if (count > 1 && pare_node_is(node, "Sum|Mean"))
        return pare_reject(m, "the node adds several operands");

    for (size_t i = 1; i < count; i++) {
        if (pare_node_input(node, i) != pare_node_input(node, 0))
            return pare_reject(m, "the operands differ");
    }
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    for (size_t i = 0; i < sizeof neutrals / sizeof *neutrals; i++)
        pare_add_node_rule(r, neutrals[i].operators, eliminate_neutral, (void *)&neutrals[i]);
    return pare_add_node_rule(r, "Sum|Mean|Max|Min|And|Or|BitwiseAnd|BitwiseOr", eliminate_repeated,
                              NULL);
}

PARE_PLUGIN("eliminate-neutral-arithmetic", "Remove x + 0, x * 1 and the like", init);
