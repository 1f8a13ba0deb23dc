#include "support/graph/walk.h"

void walk_values(const pare_graph *graph, value_visit_fn *visit, void *data)
{
    for (size_t i = 0; i < pare_graph_input_count(graph); i++)
        visit(pare_graph_input(graph, i), data);
    for (pare_value *value = pare_first_initializer(graph); value;
         value = pare_next_initializer(value)) {
        if (!pare_value_is_input(value))
            visit(value, data);
    }
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        for (size_t i = 0; i < pare_node_output_count(node); i++) {
            if (pare_node_output(node, i))
                visit(pare_node_output(node, i), data);
        }
    }
}

struct visitor {
    value_visit_fn *visit;
    void *data;
};

static pare_status visit_graph(pare_graph *graph, void *data)
{
    const struct visitor *visitor = data;
    if (!pare_graph_is_sealed(graph))
        walk_values(graph, visitor->visit, visitor->data);
    return PARE_OK;
}

void walk_model_values(pare_model *model, value_visit_fn *visit, void *data)
{
    pare_walk_model(model, visit_graph, &(struct visitor){visit, data});
}
