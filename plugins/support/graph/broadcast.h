/* Which operands of an elementwise operator broadcast. */
#ifndef PLUGINS_SUPPORT_GRAPH_BROADCAST_H
#define PLUGINS_SUPPORT_GRAPH_BROADCAST_H

#include <onnxpare/plugin.h>

/* Before it, an operator broadcast only as its attributes said. */
enum { FIRST_BROADCASTING_OPSET = 7 };

/* Whether the input has a say in the result's shape. Clip's bounds and PRelu's slope do not. */
static inline bool shapes_result(const pare_node *node, size_t input)
{
    return input == 0 || !pare_node_is(node, "Clip|PRelu");
}

#endif
