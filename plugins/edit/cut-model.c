/* x -> A -> a -> B -> b -> C -> y,  cut at a and b:  a -> B -> b
 *
 * The named tensors become the model's inputs and outputs, in the order given, and the nodes that
 * the outputs then do not need go. A port of another element type gets a Cast on its inner side.
 */
#include "edit/cast.h"
#include "edit/cut/port.h"
#include "support/graph/value-list.h"

#include <stdio.h>

struct port_list {
    struct port *items;
    size_t count;
};

/* What the cut makes of a value. */
struct role {
    const struct port *input;
    const struct port *output;
    const pare_value *needed_by; /* an output that depends on it */
};

struct cutting {
    pare_match *m;
    pare_graph *graph;
    struct port_list inputs;
    struct port_list outputs;
    struct role *roles;        /* by the value's id */
    const pare_value *tracing; /* the output whose sources are being marked */
};

static struct role *role_of(const struct cutting *cut, const pare_value *value)
{
    return &cut->roles[pare_value_id(value)];
}

static pare_status read_ports(struct cutting *cut, const char *option, struct port_list *ports)
{
    const pare_options *options = pare_match_options(cut->m);
    ports->count = pare_option_count(options, option);
    ports->items = pare_scratch(cut->m, ports->count + 1, sizeof *ports->items);
    if (!ports->items)
        return PARE_FAILED;

    for (size_t i = 0; i < ports->count; i++) {
        const char *item = pare_option_item(options, option, i);
        struct port *port = &ports->items[i];
        struct problem problem;
        if (!port_read(cut->graph, item, port, &problem))
            return pare_fail(cut->m, "cannot make %s an %s: %s", item, option, problem.text);

        struct role *role = role_of(cut, port->value);
        const struct port **slot = ports == &cut->inputs ? &role->input : &role->output;
        if (*slot)
            return pare_fail(cut->m, "the %s %s is listed twice", option, item);
        *slot = port;

        if (pare_type_kind(port->type) == PARE_KIND_TENSOR &&
            pare_type_rank(port->type) == PARE_UNKNOWN)
            pare_warn(cut->m, "the rank of the %s %s is not known, and onnx.checker asks for one",
                      option, item);
    }
    return PARE_OK;
}

static size_t output_count(const struct cutting *cut)
{
    return cut->outputs.count ? cut->outputs.count : pare_graph_output_count(cut->graph);
}

static pare_value *output_at(const struct cutting *cut, size_t index)
{
    return cut->outputs.count ? cut->outputs.items[index].value
                              : pare_graph_output(cut->graph, index);
}

static void mark_needed(struct cutting *cut, const pare_value *value)
{
    if (value && !role_of(cut, value)->needed_by)
        role_of(cut, value)->needed_by = cut->tracing;
}

static void mark_inputs(struct cutting *cut, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_input_count(node); i++)
        mark_needed(cut, pare_node_input(node, i));
}

static pare_status mark_reads(pare_graph *subgraph, void *cut)
{
    for (pare_node *node = pare_first_node(subgraph); node; node = pare_next_node(node))
        mark_inputs(cut, node);
    for (size_t i = 0; i < pare_graph_output_count(subgraph); i++)
        mark_needed(cut, pare_graph_output(subgraph, i));
    return PARE_OK;
}

/* An output of the model that still depends on the node; else NULL. */
static const pare_value *dependent_of(const struct cutting *cut, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        const pare_value *value = pare_node_output(node, i);
        if (value && !role_of(cut, value)->input && role_of(cut, value)->needed_by)
            return role_of(cut, value)->needed_by;
    }
    return NULL;
}

/* Returns whether there was anything to remove. */
static bool remove_unneeded(struct cutting *cut)
{
    bool has_removed = false;
    for (size_t i = 0; i < output_count(cut); i++) {
        cut->tracing = output_at(cut, i);
        mark_needed(cut, cut->tracing);
    }
    for (pare_node *node = pare_last_node(cut->graph); node; node = pare_previous_node(node)) {
        cut->tracing = dependent_of(cut, node);
        if (!cut->tracing) {
            pare_remove_node(cut->m, node);
            has_removed = true;
            continue;
        }
        mark_inputs(cut, node);
        for (size_t i = 0; i < pare_node_subgraph_count(node); i++)
            pare_walk_graph(pare_node_subgraph(node, i), mark_reads, cut);
    }
    return has_removed;
}

static pare_status check_sources(struct cutting *cut)
{
    for (size_t i = 0; cut->inputs.count && i < pare_graph_input_count(cut->graph); i++) {
        const pare_value *input = pare_graph_input(cut->graph, i);
        const struct role *role = role_of(cut, input);
        if (role->needed_by && !role->input && !pare_value_initializer(input))
            return pare_fail(cut->m,
                             "the cut leaves \"%s\" with no source, and the output \"%s\" needs "
                             "it; add it to the inputs, or cut every path from it",
                             pare_value_name(input), pare_value_name(role->needed_by));
    }
    for (size_t i = 0; i < output_count(cut); i++) {
        const pare_value *value = output_at(cut, i);
        const struct role *role = role_of(cut, value);
        bool is_cast = (role->input && port_needs_cast(role->input)) ||
                       (role->output && port_needs_cast(role->output));
        if (is_cast && (role->input || pare_value_is_input(value)))
            return pare_fail(cut->m,
                             "\"%s\" would be both an input and an output, so its element type "
                             "cannot change",
                             pare_value_name(value));
    }
    return PARE_OK;
}

/* The port has the tensor's name, so the other side of its Cast needs a new one. */
static void name_inner_side(pare_match *m, const struct port *port, pare_value *inner)
{
    char name[256];
    snprintf(name, sizeof name, "%.200s_%s", pare_value_name(port->value),
             pare_dtype_name(port->inner_dtype));
    pare_rename_value(m, inner, name);
    pare_declare(m, inner, NULL);
}

static pare_value *draft_input(struct cutting *cut, const struct port *port)
{
    pare_match *m = cut->m;
    bool is_input = pare_value_is_input(port->value) && !pare_value_constant(port->value);
    if (!role_of(cut, port->value)->needed_by)
        pare_warn(m, "no output depends on the input \"%s\"", pare_value_name(port->value));
    if (is_input && !port_needs_cast(port))
        return port->value;

    pare_value *input = pare_new_input(m, pare_value_name(port->value), port->type, NULL);
    pare_value *inner = input;
    if (port_needs_cast(port)) {
        pare_focus(m, pare_first_node(cut->graph));
        inner = draft_cast(m, input, port->inner_dtype);
        name_inner_side(m, port, inner);
    } else {
        pare_declare(m, input, port->type);
    }
    pare_replace(m, port->value, inner);
    return input;
}

static pare_value *draft_output(struct cutting *cut, const struct port *port)
{
    pare_match *m = cut->m;
    pare_value *output = port->value;
    if (port_needs_cast(port)) {
        pare_focus_graph(m, cut->graph);
        output = draft_cast(m, port->value, pare_type_dtype(port->type));
        pare_rename_value(m, output, pare_value_name(port->value));
        name_inner_side(m, port, port->value);
    }
    pare_declare(m, output, port->type);
    return output;
}

/* Both return whether the list differs from the model's. */

static bool draft_inputs(struct cutting *cut)
{
    if (!cut->inputs.count)
        return false;

    struct value_list inputs = {0};
    for (size_t i = 0; i < cut->inputs.count; i++)
        value_list_add(cut->m, &inputs, draft_input(cut, &cut->inputs.items[i]));
    pare_set_graph_inputs(cut->m, cut->graph, inputs.items, inputs.count);

    bool differs = inputs.count != pare_graph_input_count(cut->graph);
    for (size_t i = 0; i < inputs.count; i++)
        differs |= inputs.items[i] != pare_graph_input(cut->graph, i);
    return differs;
}

static bool draft_outputs(struct cutting *cut)
{
    if (!cut->outputs.count)
        return false;

    struct value_list outputs = {0};
    bool differs = cut->outputs.count != pare_graph_output_count(cut->graph);
    for (size_t i = 0; i < cut->outputs.count; i++) {
        pare_value *output = draft_output(cut, &cut->outputs.items[i]);
        differs |= output != pare_graph_output(cut->graph, i);
        value_list_add(cut->m, &outputs, output);
    }
    pare_set_graph_outputs(cut->m, cut->graph, outputs.items, outputs.count);
    return differs;
}

static pare_status cut_model(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct cutting cut = {.m = m, .graph = graph};
    cut.roles = pare_scratch(m, pare_model_value_limit(pare_match_model(m)) + 1, sizeof *cut.roles);
    if (!cut.roles || read_ports(&cut, "input", &cut.inputs) != PARE_OK ||
        read_ports(&cut, "output", &cut.outputs) != PARE_OK)
        return PARE_FAILED;
    if (!cut.inputs.count && !cut.outputs.count)
        return pare_reject(m, "no inputs or outputs are named");

    bool has_removed = remove_unneeded(&cut);
    if (check_sources(&cut) != PARE_OK)
        return PARE_FAILED;

    bool inputs_differ = draft_inputs(&cut);
    bool outputs_differ = draft_outputs(&cut);
    if (!inputs_differ && !outputs_differ && !has_removed)
        return pare_reject(m, "the model has these inputs and outputs already");
    pare_focus_graph(m, graph);
    pare_redefine_model(m);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "edit");
    pare_add_option(r, "input", PARE_OPTION_LIST, NULL,
                    "A tensor that becomes an input, as NAME or NAME:fp16");
    pare_add_option(r, "output", PARE_OPTION_LIST, NULL,
                    "A tensor that becomes an output, as NAME or NAME:fp16");
    return pare_add_model_pass(r, cut_model, NULL);
}

PARE_PLUGIN("cut-model", "Make other tensors the model's inputs and outputs", init);
