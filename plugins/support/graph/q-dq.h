/* The nodes that mark an operator as quantized by standing around it. */
#ifndef PLUGINS_SUPPORT_GRAPH_Q_DQ_H
#define PLUGINS_SUPPORT_GRAPH_Q_DQ_H

#include <onnxpare/plugin.h>

static inline bool is_q_or_dq(const pare_node *node)
{
    return pare_node_is(node, "QuantizeLinear|DequantizeLinear|com.microsoft::QuantizeLinear|"
                              "com.microsoft::DequantizeLinear");
}

#endif
