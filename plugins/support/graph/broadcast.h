/* Which elementwise nodes can move, and which of their operands broadcast. */
#ifndef PLUGINS_SUPPORT_GRAPH_BROADCAST_H
#define PLUGINS_SUPPORT_GRAPH_BROADCAST_H

#include "support/graph/q-dq.h"

/* Before it, an operator broadcast only as its attributes said. */
enum { FIRST_BROADCASTING_OPSET = 7 };

/* Whether a copy of the node does the same to the same elements in any shape or order. */
static inline bool is_movable_elementwise(const pare_node *node)
{
    if (!pare_node_has_trait(node, PARE_ELEMENTWISE) || pare_node_output_count(node) != 1)
        return false;
    if (pare_node_domain(node)[0] == '\0')
        return pare_node_opset(node) >= FIRST_BROADCASTING_OPSET;
    return !is_q_or_dq(node) && pare_node_is_random(node) == PARE_NO &&
           pare_node_subgraph_count(node) == 0 && !pare_node_function(node);
}

/* Whether the input has a say in the result's shape. Clip's bounds and PRelu's slope do not. */
static inline bool shapes_result(const pare_node *node, size_t input)
{
    return input == 0 || !pare_node_is(node, "Clip|PRelu");
}

#endif
