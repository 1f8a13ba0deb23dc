/* The Casts that the edits add. */
#ifndef PLUGINS_EDIT_CAST_H
#define PLUGINS_EDIT_CAST_H

#include <onnxpare/plugin.h>

/* A model of ai.onnx.ml operators alone need not import the standard ones. It gets the first opset
 * whose Cast takes strings. */
enum { CAST_OPSET = 9, CAST_IR_VERSION = 4 };

static inline pare_value *draft_cast(pare_match *m, pare_value *source, pare_dtype dtype)
{
    if (pare_graph_opset(pare_model_graph(pare_match_model(m)), "") == 0) {
        pare_set_opset(m, "", CAST_OPSET);
        pare_require_ir_version(m, CAST_IR_VERSION);
    }
    pare_node *cast = pare_new_node(m, "Cast", &source, 1, 1);
    pare_set_int(cast, "to", dtype);
    return pare_node_output(cast, 0);
}

#endif
