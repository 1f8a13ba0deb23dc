/* What the passes that remove a no-op have in common. */
#ifndef PLUGINS_SUPPORT_GRAPH_NO_OP_H
#define PLUGINS_SUPPORT_GRAPH_NO_OP_H

#include <onnxpare/plugin.h>

/* Replaces the root's first output by its first input, and commits. */
pare_status commit_bypass(pare_match *m);
/* Whether the node's first output provably has the shape of its first input. */
bool keeps_shape(const pare_node *node);
/* Whether an integer operand is known, and holds nothing but `number`. */
bool operand_is_all(const pare_node *node, const char *name, int64_t number);

#endif
