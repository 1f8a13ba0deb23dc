/* local.Block(x) -> the nodes of Block, if the target lacks Block or one of them
 *
 * A lowering needs element types, ranks and attributes, and in a function those depend on the
 * call. So such a function is inlined, and its nodes are lowered where they land. The same goes for
 * every function when the opset is to be lowered.
 */
#include "support/graph/calls.h"
#include "support/graph/map.h"

/* The functions that have been looked into, and those of them that have to go. */
struct survey {
    pare_match *match;
    struct map seen;
    struct map doomed;
};

static bool is_doomed(struct survey *survey, pare_graph *function);

/* Stops the walk at the first lacked node. */
static pare_status find_lacked(pare_graph *graph, void *survey)
{
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (pare_node_is_lacked(node) || is_doomed(survey, pare_node_function(node)))
            return PARE_REJECTED;
    }
    return PARE_OK;
}

static bool is_doomed(struct survey *survey, pare_graph *function)
{
    if (!function || pare_graph_is_sealed(function))
        return false;
    if (map_has_pointer(&survey->seen, function))
        return map_has_pointer(&survey->doomed, function);

    int limit = pare_opset_limit(survey->match);
    int opset = pare_graph_opset(pare_model_graph(pare_match_model(survey->match)), "");
    bool must_go =
        (limit > 0 && opset > limit) || pare_walk_graph(function, find_lacked, survey) != PARE_OK;
    map_add_pointer(survey->match, &survey->seen, function);
    if (must_go)
        map_add_pointer(survey->match, &survey->doomed, function);
    return must_go;
}

/* Inlines the calls of a graph, and then those that came with the bodies. */
static pare_status inline_calls(pare_graph *graph, void *data)
{
    struct survey *survey = data;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
            if (!pare_node_is_lacked(node) && !is_doomed(survey, pare_node_function(node)))
                continue;
            pare_focus(survey->match, node);
            pare_status status = inline_call(survey->match, NULL);
            if (status == PARE_FAILED)
                return status;
            has_changed |= status == PARE_OK;
        }
    }
    return PARE_OK;
}

static pare_status lower(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct survey survey = {.match = m};
    if (pare_model_function_count(pare_match_model(m)) == 0)
        return PARE_OK;
    if (pare_walk_graph(graph, inline_calls, &survey) != PARE_OK)
        return PARE_FAILED;

    for (size_t i = 0; i < pare_model_function_count(pare_match_model(m)); i++)
        is_doomed(&survey, pare_model_function(pare_match_model(m), i));
    return survey.doomed.count > 0 ? remove_uncalled_functions(m, graph, NULL) : PARE_OK;
}

static pare_status init(pare_registry *r)
{
    return pare_add_model_pass(r, lower, NULL);
}

PARE_PLUGIN("lower-calls", "Inline the functions that hold a lacked operator", init);
