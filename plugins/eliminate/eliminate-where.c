/* Where(true, a, b)  -> a
 * Where(false, a, b) -> b
 * Where(c, a, a)     -> a
 *
 * The other operands must not broadcast the chosen one to a larger shape.
 */
#include "support/sizes/fill.h"

static pare_value *chosen_operand(const pare_node *where)
{
    const pare_value *condition = pare_node_input(where, 0);
    if (pare_node_input(where, 1) == pare_node_input(where, 2) || is_filled_with(condition, 1))
        return pare_node_input(where, 1);
    return is_filled_with(condition, 0) ? pare_node_input(where, 2) : NULL;
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    const pare_node *where = pare_root(m);
    pare_value *chosen = chosen_operand(where);
    if (!chosen)
        return pare_reject(m, "the condition may choose either operand");

    for (size_t i = 0; i < pare_node_input_count(where); i++) {
        const pare_value *operand = pare_node_input(where, i);
        if (operand != chosen && !pare_broadcasts_into(operand, chosen))
            return pare_reject(m, "another operand may broadcast the result");
    }
    return pare_commit_as(m, chosen);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Where", eliminate, NULL);
}

PARE_PLUGIN("eliminate-where", "Remove a Where that always chooses one operand", init);
