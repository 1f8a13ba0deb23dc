/* Nodes and branches that cannot run. */
#ifndef PLUGINS_SUPPORT_GRAPH_FAILURE_H
#define PLUGINS_SUPPORT_GRAPH_FAILURE_H

#include <onnxpare/plugin.h>

/* A rule for an If. If one branch must fail, it puts the other in the If's place. */
pare_status drop_failing_branch(pare_match *m, void *data);
/* A rule for a Loop. If its body must fail, it gives the results of no iteration. */
pare_status drop_failing_loop(pare_match *m, void *data);
/* The first node of the main graph that cannot run, or NULL. */
const pare_node *first_misfit(const pare_graph *graph);

#endif
