/* Visiting every value that a graph defines. */
#ifndef PLUGINS_SUPPORT_GRAPH_WALK_H
#define PLUGINS_SUPPORT_GRAPH_WALK_H

#include <onnxpare/plugin.h>

typedef void value_visit_fn(pare_value *value, void *data);

/* Visits inputs, initializers and then the nodes' outputs, each once, and not those of subgraphs.
 */
void walk_values(const pare_graph *graph, value_visit_fn *visit, void *data);
/* The same for the main graph, every subgraph, and every function body that is not sealed. */
void walk_model_values(pare_model *model, value_visit_fn *visit, void *data);

#endif
