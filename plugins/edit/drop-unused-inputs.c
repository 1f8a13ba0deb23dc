/* An input that nothing reads -> no input
 *
 * A caller that still feeds it gets an error from the runtime, so this must be asked for.
 * It is apart from cut-model so that pins, which come between, may name any original input.
 */
#include "support/graph/value-list.h"

static pare_status drop(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct value_list inputs = {0};
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        if (pare_value_use_count(pare_graph_input(graph, i)) > 0)
            value_list_add(m, &inputs, pare_graph_input(graph, i));
    }
    if (inputs.count == pare_graph_input_count(graph))
        return pare_reject(m, "every input is used");

    pare_set_graph_inputs(m, graph, inputs.items, inputs.count);
    pare_redefine_model(m);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "edit");
    return pare_add_model_pass(r, drop, NULL);
}

PARE_PLUGIN("drop-unused-inputs", "Remove the inputs that nothing reads", init);
