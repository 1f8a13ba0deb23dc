/* Which of a main graph's or a function's inputs each value is computed from. */
#ifndef PLUGINS_SUPPORT_GRAPH_DEPENDENCE_H
#define PLUGINS_SUPPORT_GRAPH_DEPENDENCE_H

#include <onnxpare/plugin.h>

/* Starts as zeros but for the match, and lasts until the callback returns. */
struct dependence {
    pare_match *m;
    const struct input_set **sets; /* by value id; NULL for none */
    size_t capacity;
};

/* Add a graph's inputs before its nodes, nodes in order, and a node after its subgraphs. */
void dependence_add_inputs(struct dependence *dependence, const pare_graph *graph);
void dependence_add_node(struct dependence *dependence, const pare_node *node);
/* Whether `whole` provably depends on every input that `part` depends on. */
bool dependence_is_within(const struct dependence *dependence, const pare_value *part,
                          const pare_value *whole);

#endif
