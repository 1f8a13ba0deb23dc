/* unused = Op(x) -> nothing
 *
 * Removes the nodes, initializers and local functions that no output depends on.
 *
 * Inputs stay, with their defaults. So does a node with no outputs at all, which can only be
 * there for what it does on the side.
 */
#include "support/graph/calls.h"

static bool is_dead(const pare_node *node)
{
    return pare_node_output_count(node) > 0 && !pare_node_is_used(node);
}

/* Before IR 4, constants are listed as inputs too. */
static bool is_default(const pare_value *initializer)
{
    return pare_value_is_input(initializer) && !pare_value_constant(initializer);
}

static pare_status sweep_graph(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    for (pare_node *node = pare_last_node(graph); node; node = pare_previous_node(node)) {
        if (!is_dead(node))
            continue;
        pare_focus(m, node);
        pare_remove_node(m, node);
        if (pare_commit(m) == PARE_FAILED)
            return PARE_FAILED;
    }

    for (pare_value *value = pare_first_initializer(graph); value;
         value = pare_next_initializer(value)) {
        if (pare_value_use_count(value) > 0 || is_default(value))
            continue;
        pare_focus_graph(m, graph);
        pare_remove_initializer(m, value);
        if (pare_commit(m) == PARE_FAILED)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static pare_status init(pare_registry *r)
{
    pare_add_graph_pass(r, sweep_graph, NULL);
    return pare_add_model_pass(r, remove_uncalled_functions, NULL);
}

PARE_PLUGIN("eliminate-dead-code", "Remove unused nodes, initializers and functions", init);
