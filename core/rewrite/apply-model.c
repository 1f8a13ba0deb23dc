/* The parts of a commit that change the model's versions, inputs and outputs. */
#include "rewrite/commit.h"

#include <string.h>

/* The first IR version whose initializers need not be inputs. */
enum { IR_WITH_CONSTANTS = 4 };

static pare_status unlist_initializers(pare_graph *graph, void *data)
{
    (void)data;
    size_t kept = 0;
    for (size_t i = 0; i < graph->input_count; i++) {
        pare_value *input = graph->inputs[i];
        if (!input->is_initializer) {
            graph->inputs[kept++] = input;
            continue;
        }
        input->is_input = false;
        /* Its declaration was read from the input, and the output's may differ. */
        input->redeclared |= input->output_uses > 0;
    }
    graph->input_count = kept;
    return PARE_OK;
}

void raise_ir_version(pare_model *model, int64_t version)
{
    if (model->ir_version < IR_WITH_CONSTANTS) {
        pare_walk_model(model, unlist_initializers, NULL);
        model->ir_version = IR_WITH_CONSTANTS;
        /* Before IR 3 a model imported nothing, and meant the first opset. */
        if (model->opsets.count == 0)
            opset_add(model, &model->opsets, "", 1);
    }
    if (model->ir_version < version)
        model->ir_version = version;
}

void lower_ir_version(pare_model *model, int64_t version)
{
    if (version >= IR_WITH_CONSTANTS && version < model->ir_version)
        model->ir_version = version;
}

static void import_into(pare_model *model, struct list *opsets, const struct opcode *opcode)
{
    if (!opset_find(opsets, opcode->domain))
        opset_add(model, opsets, opcode->domain, opcode->version);
}

void import_opset(const pare_node *node)
{
    pare_model *model = node->graph->model;
    import_into(model, graph_opsets(node->graph), node->opcode);
    import_into(model, &model->opsets, node->opcode);
}

static void set_version(struct list *opsets, const struct opset *changed)
{
    for (size_t i = 0; i < opsets->count; i++) {
        struct opset *opset = opsets->items[i];
        if (strcmp(opset->domain, changed->domain) == 0)
            opset->version = changed->version;
    }
}

static pare_status update_opcodes(pare_graph *graph, void *m)
{
    for (pare_node *node = graph->first; node; node = node->next) {
        struct opcode *opcode = draft_opcode_like(m, graph, node->opcode);
        if (!opcode)
            return PARE_FAILED;
        node->opcode = opcode;
    }
    return PARE_OK;
}

void apply_opsets(pare_match *m)
{
    pare_model *model = m->model;
    for (size_t i = 0; i < m->changes.opsets.count; i++) {
        const struct opset *changed = m->changes.opsets.items[i];
        if (!opset_find(&model->opsets, changed->domain))
            opset_add(model, &model->opsets, changed->domain, changed->version);
        set_version(&model->opsets, changed);
        for (size_t j = 0; j < model->functions.count; j++)
            set_version(graph_opsets(model->functions.items[j]), changed);
    }

    if (m->changes.opsets.count > 0) {
        pare_walk_model(model, update_opcodes, m);
        m->inferrer->all_is_stale = true;
    }
}

/* An input that is listed anew under its old name keeps its documentation. */
static void keep_origins(const struct port_list *ports)
{
    for (size_t i = 0; i < ports->count && i < ports->graph->input_count; i++) {
        pare_value *old = ports->graph->inputs[i];
        pare_value *input = ports->values[i];
        if (!input->origin && strcmp(input->name, old->name) == 0) {
            input->origin = old->origin;
            old->origin = NULL;
        }
    }
}

/* An initializer of an IR 3 model was an input when the pass listed it, but is none now. */
static void relist_inputs(pare_match *m, struct port_list *ports, struct list *dropped)
{
    size_t kept = 0;
    for (size_t i = 0; i < ports->count; i++) {
        if (ports->values[i]->is_input)
            ports->values[kept++] = ports->values[i];
    }
    ports->count = kept;

    keep_origins(ports);
    for (size_t i = 0; i < ports->graph->input_count; i++)
        match_record(m, dropped, ports->graph->inputs[i]);
    graph_set_inputs(ports->graph, ports->values, ports->count);
}

static void relist_outputs(pare_match *m, const struct port_list *ports, struct list *dropped)
{
    for (size_t i = 0; i < ports->graph->output_count; i++)
        match_record(m, dropped, ports->graph->outputs[i].value);
    graph_set_outputs(ports->graph, ports->values, ports->count);
}

void apply_ports(pare_match *m, struct list *dropped)
{
    const struct changes *changes = &m->changes;
    for (size_t i = 0; i < changes->input_lists.count; i++)
        relist_inputs(m, changes->input_lists.items[i], dropped);
    for (size_t i = 0; i < changes->output_lists.count; i++)
        relist_outputs(m, changes->output_lists.items[i], dropped);
    if (changes->input_lists.count > 0 || changes->output_lists.count > 0)
        m->inferrer->all_is_stale = true;
}
