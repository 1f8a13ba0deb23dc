/* Min(Min(x, a), b) -> Min(x, min(a, b)), for constants a and b
 * Min(Min(x, y), z) -> Min(x, y, z)
 *
 * The least of some numbers does not depend on their order, and Min takes any number of operands.
 * The same holds for Max. With the option `variadic = no`, no node gets more than two operands.
 */
#include "support/graph/draft.h"
#include "support/graph/value-list.h"

/* A longer chain becomes several nodes, so that the work stays linear. */
enum { MOST_OPERANDS = 16 };

static bool has_variable_input(const pare_node *node)
{
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        if (!pare_value_constant(pare_node_input(node, i)))
            return true;
    }
    return false;
}

/* A node of constants alone is left to folding. */
static const pare_node *inner_node(const pare_node *outer)
{
    for (size_t i = 0; i < pare_node_input_count(outer); i++) {
        const pare_node *inner = pare_parent(outer, i, pare_node_op(outer));
        if (pare_only_user(pare_node_output(inner, 0)) && has_variable_input(inner) &&
            pare_node_input_count(inner) + pare_node_input_count(outer) - 1 <= MOST_OPERANDS)
            return inner;
    }
    return NULL;
}

/* Two constants become one if that is no larger than they are. */
static void join_constants(pare_match *m, struct value_list *operands)
{
    pare_value **first = NULL;
    for (size_t i = 0; i < operands->count; i++) {
        pare_value *operand = operands->items[i];
        if (!pare_value_constant(operand))
            continue;
        if (!first) {
            first = &operands->items[i];
        } else if (pare_broadcasts_into(operand, *first) || pare_broadcasts_into(*first, operand)) {
            *first = draft_binary(m, pare_node_op(pare_root(m)), *first, operand);
            operands->items[i] = operands->items[--operands->count];
            return;
        }
    }
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    pare_node *outer = pare_root(m);
    const pare_node *inner = inner_node(outer);
    if (!inner)
        return pare_reject(m, "an operand must come from the same operator, and have no other use");

    struct value_list operands = {0};
    for (size_t i = 0; i < pare_node_input_count(inner); i++)
        value_list_add(m, &operands, pare_node_input(inner, i));
    for (size_t i = 0; i < pare_node_input_count(outer); i++) {
        if (pare_node_input(outer, i) != pare_node_output(inner, 0))
            value_list_add(m, &operands, pare_node_input(outer, i));
    }
    join_constants(m, &operands);
    if (operands.count > 2 && !pare_option_flag(pare_match_options(m), "variadic"))
        return pare_reject(m, "there would be over two operands, and the option `variadic` is off");

    pare_set_inputs(pare_edit(m, outer), operands.items, operands.count);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_add_option(r, "variadic", PARE_OPTION_FLAG, "yes",
                    "Make a Min or a Max of more than two operands");
    return pare_add_node_rule(r, "Min|Max", merge, NULL);
}

PARE_PLUGIN("merge-min-max", "Join two Mins, or two Maxes, in a row", init);
