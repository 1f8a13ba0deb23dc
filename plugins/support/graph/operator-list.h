/* Lists of operators, for edits that must also reach the opaque nodes that pare_node_is passes by.
 */
#ifndef PLUGINS_SUPPORT_GRAPH_OPERATOR_LIST_H
#define PLUGINS_SUPPORT_GRAPH_OPERATOR_LIST_H

#include <onnxpare/plugin.h>

/* Whether the node applies one of `operators`, such as "Add|Sub", of this domain. */
bool node_is_listed(const pare_node *node, const char *domain, const char *operators);

#endif
