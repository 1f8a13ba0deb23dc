/* An input sr -> the constant 16000
 *
 * The user knows that the input will always have this value, so what follows from it can be
 * folded. The constant keeps the input's name and element type.
 */
#include "edit/values/literal.h"
#include "support/arguments/argument.h"
#include "support/graph/failure.h"
#include "support/graph/value-list.h"

#include <string.h>

/* `tensors` gets the value, by the input's id. */
static bool read_item(pare_match *m, const pare_graph *graph, const char *item,
                      const pare_tensor **tensors, struct problem *problem)
{
    if (!strchr(item, ':') || pare_value_is_input(pare_graph_find_value(graph, item)))
        return problem_set(problem, "give an input's name and its value, as in sr:16000");

    const char *text;
    const pare_value *input = argument_input(graph, item, &text, problem);
    if (!input)
        return false;
    if (tensors[pare_value_id(input)])
        return problem_set(problem, "this input is given a value twice");

    tensors[pare_value_id(input)] = literal_for(m, input, text, problem);
    return tensors[pare_value_id(input)] != NULL;
}

static pare_status pin_values(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    const pare_options *options = pare_match_options(m);
    size_t value_limit = pare_model_value_limit(pare_match_model(m));
    const pare_tensor **tensors = pare_scratch(m, value_limit + 1, sizeof(const pare_tensor *));
    if (!tensors)
        return PARE_FAILED;
    if (pare_option_count(options, "value") == 0)
        return pare_reject(m, "no input is given a value");

    for (size_t i = 0; i < pare_option_count(options, "value"); i++) {
        const char *item = pare_option_item(options, "value", i);
        struct problem problem = {0};
        if (!read_item(m, graph, item, tensors, &problem))
            return pare_fail(m, "cannot pin %s: %s", item, problem.text);
    }

    struct value_list inputs = {0};
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        pare_value *input = pare_graph_input(graph, i);
        if (!tensors[pare_value_id(input)]) {
            value_list_add(m, &inputs, input);
            continue;
        }
        pare_value *constant = pare_new_constant(m, tensors[pare_value_id(input)]);
        pare_rename_value(m, constant, pare_value_name(input));
        pare_replace(m, input, constant);
    }
    pare_set_graph_inputs(m, graph, inputs.items, inputs.count);
    pare_require_ir_version(m, 4);
    pare_redefine_model(m);
    return pare_commit(m);
}

static pare_status check_nodes(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    const pare_node *misfit = first_misfit(graph);
    if (misfit)
        return pare_fail(m, "with these input values, %s \"%s\" cannot run", pare_node_op(misfit),
                         pare_node_label(misfit));
    return PARE_OK;
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "edit");
    pare_add_option(r, "value", PARE_OPTION_LIST, NULL,
                    "An input and its value, as in sr:16000, sizes:2,3 or state:zeros.npy");
    pare_add_option(r, "max-growth", PARE_OPTION_SIZE, "0", "No limit: the values are asked for");
    pare_add_model_pass(r, pin_values, NULL);
    pare_add_node_rule(r, "If", drop_failing_branch, NULL);
    return pare_add_model_pass(r, check_nodes, NULL);
}

PARE_PLUGIN("pin-values", "Make constants of inputs whose values are given", init);
