#include "fold/loadable/needed.h"

#include "support/graph/failure.h"
#include "support/graph/value-list.h"

struct search {
    pare_match *m;
    struct map needed;
    struct value_list waiting;   /* needed, but their sources are not looked at yet */
    struct map followed;         /* of pare_node and pare_graph */
    struct value_list arguments; /* of all calls */
};

static void need(struct search *search, pare_value *value)
{
    if (!value || map_has_pointer(&search->needed, value))
        return;
    map_add_pointer(search->m, &search->needed, value);
    value_list_add(search->m, &search->waiting, value);
}

static bool is_first_visit(struct search *search, void *item)
{
    if (!item || map_has_pointer(&search->followed, item))
        return false;
    map_add_pointer(search->m, &search->followed, item);
    return true;
}

static bool is_fixed(const pare_type *type)
{
    for (int i = 0; i < pare_type_rank(type); i++) {
        if (!pare_dim_is_constant(pare_type_dims(type)[i], NULL))
            return false;
    }
    return pare_type_rank(type) >= 0;
}

static bool shapes_a_result(const pare_node *owner, size_t index, const pare_type *stored)
{
    if (pare_node_is(owner, "Scan"))
        return pare_type_rank(stored) < 0;
    bool is_stacked = index + 1 >= pare_node_input_count(owner);
    return pare_node_is(owner, "Loop") && is_stacked && !runs_at_least_once(owner) &&
           !is_fixed(stored);
}

static pare_status find_starts(pare_graph *graph, void *data)
{
    struct search *search = data;
    for (size_t i = 0; i < pare_graph_output_count(graph); i++) {
        pare_value *output = pare_graph_output(graph, i);
        if (shapes_a_result(pare_graph_owner(graph), i, pare_value_declared_type(output)))
            need(search, output);
    }
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        for (size_t i = 0; pare_node_function(node) && i < pare_node_input_count(node); i++)
            value_list_add(search->m, &search->arguments, pare_node_input(node, i));
    }
    return PARE_OK;
}

static void need_outputs(struct search *search, const pare_graph *body)
{
    for (size_t i = 0; i < pare_graph_output_count(body); i++)
        need(search, pare_graph_output(body, i));
}

static void need_inputs(struct search *search, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_input_count(node); i++)
        need(search, pare_node_input(node, i));
}

/* Any input of a body is taken to depend on all that its owner reads, and any of a function on the
 * arguments of all calls. But ONNX's inference passes no shape from a Loop into its body. */
static void need_sources(struct search *search, const pare_value *value)
{
    pare_node *producer = pare_value_producer(value);
    pare_graph *graph = pare_value_graph(value);
    if (is_first_visit(search, producer)) {
        need_inputs(search, producer);
        need_outputs(search, pare_node_function(producer));
        for (size_t i = 0; i < pare_node_subgraph_count(producer); i++)
            need_outputs(search, pare_node_subgraph(producer, i));
    } else if (pare_value_is_input(value) && is_first_visit(search, graph)) {
        if (!pare_node_is(pare_graph_owner(graph), "Loop"))
            need_inputs(search, pare_graph_owner(graph));
        while (pare_graph_is_function(graph) && search->arguments.count > 0)
            need(search, search->arguments.items[--search->arguments.count]);
    }
}

struct map find_needed_shapes(pare_match *m)
{
    struct search search = {.m = m};
    pare_walk_model(pare_match_model(m), find_starts, &search);
    while (search.waiting.count > 0)
        need_sources(&search, search.waiting.items[--search.waiting.count]);
    return search.needed;
}
