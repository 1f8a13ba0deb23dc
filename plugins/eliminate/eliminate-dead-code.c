/* unused = Op(x) -> nothing
 *
 * Removes the nodes, initializers and local functions that no output depends on.
 *
 * Inputs stay, with their defaults. So does a node with no outputs at all, which can only be
 * there for what it does on the side.
 */
#include "support/graph/map.h"

static bool is_dead(const pare_node *node)
{
    size_t count = pare_node_output_count(node);
    for (size_t i = 0; i < count; i++) {
        if (pare_value_use_count(pare_node_output(node, i)) > 0)
            return false;
    }
    return count > 0;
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

/* The functions that the main graph calls, directly or through others. */
struct calls {
    pare_match *match;
    struct map called;
};

static pare_status follow_calls(pare_graph *graph, void *data)
{
    struct calls *calls = data;
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        pare_graph *function = pare_node_function(node);
        if (!function || map_has_pointer(&calls->called, function))
            continue;
        map_add_pointer(calls->match, &calls->called, function);
        if (!map_has_pointer(&calls->called, function))
            return PARE_FAILED;
        if (pare_walk_graph(function, follow_calls, calls) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static pare_status sweep_functions(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    pare_model *model = pare_graph_model(graph);
    size_t count = pare_model_function_count(model);
    if (count == 0)
        return PARE_OK;

    struct calls calls = {.match = m};
    if (pare_walk_graph(graph, follow_calls, &calls) != PARE_OK)
        return PARE_FAILED;
    if (calls.called.count == count)
        return PARE_OK;

    pare_focus_graph(m, graph);
    for (size_t i = count; i-- > 0;) {
        pare_graph *function = pare_model_function(model, i);
        if (!map_has_pointer(&calls.called, function))
            pare_remove_function(m, function);
    }
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_add_graph_pass(r, sweep_graph, NULL);
    return pare_add_model_pass(r, sweep_functions, NULL);
}

PARE_PLUGIN("eliminate-dead-code", "Remove unused nodes, initializers and functions", init);
