/* Rewrites of local functions and their calls. */
#ifndef PLUGINS_SUPPORT_GRAPH_CALLS_H
#define PLUGINS_SUPPORT_GRAPH_CALLS_H

#include <onnxpare/plugin.h>

/* Also within a subgraph there. */
bool is_in_function(const pare_node *node);
/* A rule: replaces the root by its function's body, if it calls one. */
pare_status inline_call(pare_match *m, void *data);
/* A model pass: removes the functions that the main graph does not reach. */
pare_status remove_uncalled_functions(pare_match *m, pare_graph *graph, void *data);

#endif
