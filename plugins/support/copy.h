/* Drafting a node anew on other operands. */
#ifndef PLUGINS_SUPPORT_COPY_H
#define PLUGINS_SUPPORT_COPY_H

#include <onnxpare/plugin.h>

/* For a standard operator with one output, which the rewrite removes. The draft takes its name
 * and attributes, and as many inputs as it has. Unlike pare_edit's, it replaces nothing. */
static inline pare_node *draft_copy(pare_match *m, const pare_node *node, pare_value *const *inputs)
{
    pare_node *draft = pare_new_node(m, pare_node_op(node), inputs, pare_node_input_count(node), 1);
    pare_copy_attributes(draft, node);
    if (draft && pare_node_name(node)[0] != '\0')
        pare_rename_node(m, draft, pare_node_name(node));
    return draft;
}

#endif
