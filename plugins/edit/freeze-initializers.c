/* An input that has an initializer -> a constant
 *
 * Such an initializer is only a default, which callers may override, so nothing can be folded
 * into it. The user knows that no caller will.
 */
#include "support/graph/value-list.h"

static pare_status freeze(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct value_list inputs = {0};
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        pare_value *input = pare_graph_input(graph, i);
        if (!pare_value_initializer(input))
            value_list_add(m, &inputs, input);
    }
    if (inputs.count == pare_graph_input_count(graph))
        return pare_reject(m, "no input has an initializer");

    pare_set_graph_inputs(m, graph, inputs.items, inputs.count);
    pare_require_ir_version(m, 4);
    pare_redefine_model(m);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "edit");
    return pare_add_model_pass(r, freeze, NULL);
}

PARE_PLUGIN("freeze-initializers", "Make constants of the inputs that have a default", init);
