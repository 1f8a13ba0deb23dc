/* y = Constant<value = t>() -> the initializer y = t
 *
 * Both are data that no caller can change, but an initializer is no node, and its data can go
 * to an external file. A function body has no initializers, so its Constant nodes stay. So does one
 * that a subgraph returns, because MNN 3.6 gives a wrong result for an initializer there.
 */
#include <onnxpare/plugin.h>

static pare_status lift(pare_match *m, void *data)
{
    (void)data;
    pare_node *node = pare_root(m);
    if (pare_graph_is_function(pare_node_graph(node)))
        return pare_reject(m, "a function body cannot have initializers");
    if (pare_graph_owner(pare_node_graph(node)) && pare_value_is_output(pare_node_output(node, 0)))
        return pare_reject(m, "a subgraph returns the constant");
    /* No case: the text syntax has no sparse tensors. */
    if (pare_node_attribute(node, "sparse_value"))
        return pare_reject(m, "the constant is sparse");

    const pare_tensor *tensor = pare_value_constant(pare_node_output(node, 0));
    /* No case: such a model is invalid. */
    if (!tensor)
        return pare_reject(m, "the node holds no tensor");
    return pare_commit_as(m, pare_new_constant(m, tensor));
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "prepare");
    pare_add_option(r, "max-growth", PARE_OPTION_SIZE, "0", "No limit: the data only moves");
    return pare_add_node_rule(r, "Constant", lift, NULL);
}

PARE_PLUGIN("lift-constants", "Turn Constant nodes into initializers", init);
