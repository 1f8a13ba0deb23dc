/* Nodes and branches that cannot run. */
#ifndef PLUGINS_SUPPORT_GRAPH_FAILURE_H
#define PLUGINS_SUPPORT_GRAPH_FAILURE_H

#include <onnxpare/plugin.h>

/* A rule for an If. If one branch must fail, it puts the other in the If's place. */
pare_status drop_failing_branch(pare_match *m, void *data);
/* Rules for a Loop, a Scan and a SequenceMap. If the body must fail, they give the results of no
 * iteration. */
pare_status drop_failing_loop(pare_match *m, void *data);
pare_status drop_failing_scan(pare_match *m, void *data);
pare_status drop_failing_map(pare_match *m, void *data);
/* Whether the node is a Loop that is proved to run its body. */
bool runs_at_least_once(const pare_node *loop);
/* The first node of the main graph that cannot run, or NULL. */
const pare_node *first_misfit(const pare_graph *graph);

#endif
