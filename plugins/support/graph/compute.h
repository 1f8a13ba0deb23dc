/* Computing a node on tensors that are not its own inputs, to look past the node before it. */
#ifndef PLUGINS_SUPPORT_GRAPH_COMPUTE_H
#define PLUGINS_SUPPORT_GRAPH_COMPUTE_H

#include <onnxpare/plugin.h>

/* Whether the node's results may become constants, once its inputs are. */
bool may_be_computed(const pare_node *node);

/* Gives a tensor for each output, or NULL when they cannot be computed in `budget` bytes. `inputs`
 * has a tensor for each input that the node has. This drafts a copy of the node, and may drop all
 * drafts. So compute everything first, and call finish_computing before the rewrite is drafted. */
const pare_tensor **compute_node(pare_match *m, const pare_node *node,
                                 const pare_tensor *const *inputs, size_t budget);
/* Drops the copies. The tensors stay until the callback returns. */
void finish_computing(pare_match *m);

#endif
