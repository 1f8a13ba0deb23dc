#ifndef PLUGINS_SUPPORT_GRAPH_ONE_HOT_H
#define PLUGINS_SUPPORT_GRAPH_ONE_HOT_H

#include <onnxpare/plugin.h>

/* Whether the node is a OneHot before opset 11 whose indices are a constant with a negative. ONNX
 * Runtime counts such an index from the end, but does not load a model in which it sees one. */
bool has_forbidden_index(const pare_node *node);

#endif
