/* The nodes that mark an operator as quantized by standing around it. */
#ifndef PLUGINS_SUPPORT_GRAPH_Q_DQ_H
#define PLUGINS_SUPPORT_GRAPH_Q_DQ_H

#include <onnxpare/plugin.h>

static inline bool is_q_or_dq(const pare_node *node)
{
    return pare_node_has_trait(node, PARE_QUANTIZATION) &&
           !pare_node_has_trait(node, PARE_QUANTIZED_KERNEL);
}

#endif
