/* Drafting nodes and constants. */
#include "rewrite/transaction.h"

#include <string.h>

bool is_draft(const pare_node *node)
{
    if (node && !node->draft)
        model_fail(node->graph->model,
                   "a pass changed node \"%s\", which is no draft; see pare_edit",
                   pare_node_label(node));
    return node && node->draft;
}

struct opcode *draft_opcode_like(pare_match *m, const pare_graph *graph,
                                 const struct opcode *opcode)
{
    return opcode_find_like(&m->inferrer->opcodes, graph, opcode);
}

struct opcode *draft_opcode(pare_match *m, const pare_graph *graph, const char *op)
{
    return opcode_find(&m->inferrer->opcodes, graph, op);
}

/* A function may import another version than the model, but only hold operators that are the same
 * in both. Those that it came with are. */
static bool may_differ_in_model(const pare_match *m, const struct opcode *opcode)
{
    int version = future_opset(&m->inferrer->opcodes, m->model->graph, opcode->domain);
    return version > 0 && version != opcode->version && !opcode->was_read;
}

const char *why_not_emit(const pare_match *m, const pare_graph *graph, const struct opcode *opcode)
{
    if (opcode->is_lacked)
        return "the target lacks it";
    if (may_differ_in_model(m, opcode))
        return "the function imports another opset than the model";
    if (!opcode->function || m->pass->as_function)
        return NULL;
    if (!*opcode->domain)
        return "a local function has that name";
    if (pare_graph_is_sealed(opcode->function))
        return "it would call a function that as-function made of other nodes";

    const struct function *caller = graph_top(graph)->function;
    bool may_recurse = caller && opcode->function->function->height >= caller->height;
    return may_recurse ? "the function could come to call itself" : NULL;
}

int pare_opset_limit(const pare_match *m)
{
    return m->inferrer->opcodes.catalogue->opset_limit;
}

/* The opcode that a node will have when the opset has been lowered to its limit. */
static const struct opcode *final_opcode(pare_match *m, const struct opcode *opcode)
{
    int limit = pare_opset_limit(m);
    if (limit == 0 || *opcode->domain || opcode->version <= limit)
        return opcode;

    struct opcode *older = model_opcode(m->model, "", opcode->name, opcode->overload, limit);
    catalogue_resolve(m->inferrer->opcodes.catalogue, m->model, older);
    return older;
}

static bool takes_dtype(const struct opcode *opcode, pare_dtype dtype)
{
    const struct definition *definition = opcode ? opcode->definition : NULL;
    if (!definition || !definition->limits_dtypes)
        return definition != NULL;
    return (unsigned)dtype < 64 && (definition->dtypes & PARE_DTYPE_BIT(dtype));
}

bool pare_can_emit(pare_match *m, const char *op, pare_dtype dtype)
{
    const struct opcode *opcode = draft_opcode(m, m->graph, op);
    const struct opcode *newer = newer_opcode(m, opcode);
    if (takes_dtype(newer, dtype))
        m->changes.newer = newer;
    return takes_dtype(opcode, dtype) && !why_not_emit(m, m->graph, opcode) &&
           takes_dtype(final_opcode(m, opcode), dtype);
}

pare_node *draft_node(pare_match *m, pare_graph *graph, pare_node *anchor, struct opcode *opcode,
                      size_t input_count, size_t output_count)
{
    struct draft *draft = match_alloc(m, 1, sizeof *draft);
    pare_node *node = draft ? node_new(graph, opcode, input_count, output_count) : NULL;
    if (!match_record(m, &m->changes.drafts, node))
        return NULL;

    /* A root that an earlier commit removed leaves its place to the next node. */
    if (pare_node_is_removed(anchor))
        anchor = pare_next_node(anchor);
    *draft = (struct draft){.match = m, .anchor = anchor, .input_capacity = input_count};
    node->draft = draft;
    node->name_is_new = true;
    return node;
}

pare_value *draft_output(pare_node *node, size_t index, const char *proposal)
{
    pare_value *value = node_add_output(node, index, proposal);
    if (value) {
        value->is_draft = true;
        value->name_is_new = true;
    }
    return value;
}

static pare_node *draft_at_root(pare_match *m, struct opcode *opcode, pare_value *const *inputs,
                                size_t input_count, size_t output_count)
{
    pare_node *node = draft_node(m, m->graph, m->root, opcode, input_count, output_count);
    if (!node)
        return NULL;

    pare_set_inputs(node, inputs, input_count);
    for (size_t i = 0; i < output_count; i++)
        draft_output(node, i, opcode->name);
    return node;
}

pare_node *pare_new_node(pare_match *m, const char *op, pare_value *const *inputs,
                         size_t input_count, size_t output_count)
{
    return draft_at_root(m, draft_opcode(m, m->graph, op), inputs, input_count, output_count);
}

pare_node *pare_copy_node(pare_match *m, const pare_node *node, pare_value *const *inputs,
                          size_t input_count, size_t output_count)
{
    if (!node) {
        match_obstruct(m, "there is no node to copy");
        return NULL;
    }

    struct opcode *opcode = draft_opcode_like(m, m->graph, node->opcode);
    pare_node *copy = draft_at_root(m, opcode, inputs, input_count, output_count);
    pare_copy_attributes(copy, node);
    if (copy && *pare_node_name(node)) {
        copy->name = node->name;
        copy->name_is_new = true;
    }
    return copy;
}

static pare_node *earlier_edit(const pare_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        pare_node *heir =
            node->outputs[i] ? pare_value_producer(node->outputs[i]->successor) : NULL;
        if (heir && heir->draft && heir->draft->original == node)
            return heir;
    }
    return NULL;
}

pare_node *pare_edit(pare_match *m, pare_node *node)
{
    if (!node || node->draft)
        return node;
    pare_node *edited = earlier_edit(node);
    if (edited)
        return edited;

    struct opcode *opcode = draft_opcode_like(m, node->graph, node->opcode);
    pare_node *copy =
        draft_node(m, node->graph, node, opcode, node->input_count, node->output_count);
    if (!copy || !match_record(m, &m->changes.superseded, node))
        return NULL;

    copy->draft->original = node;
    copy->draft->is_copy = opcode == node->opcode || !node->opcode->definition;
    copy->name = node->name;
    copy->name_is_new = node->name_is_new;
    copy->origin = node->origin;
    copy->attributes = node->attributes;
    copy->attribute_count = node->attribute_count;
    copy->subgraph_count = node->subgraph_count;
    copy->has_reference = node->has_reference;
    copy->has_warned = node->has_warned;
    for (size_t i = 0; i < node->input_count; i++)
        copy->inputs[i].value = node->inputs[i].value;
    for (size_t i = 0; i < node->output_count; i++) {
        pare_value *old = node->outputs[i];
        pare_value *output = old ? draft_output(copy, i, old->name) : NULL;
        if (output && !old->successor)
            pare_replace(m, old, output);
    }
    return copy;
}

void pare_set_op(pare_node *draft, const char *op)
{
    struct opcode *opcode =
        is_draft(draft) ? draft_opcode(draft->draft->match, draft->graph, op) : NULL;
    if (opcode) {
        draft->opcode = opcode;
        draft->draft->is_copy = false;
    }
}

static bool resize_inputs(pare_node *draft, size_t count)
{
    if (count > draft->draft->input_capacity) {
        size_t doubled = 2 * draft->draft->input_capacity;
        size_t capacity = count > doubled ? count : doubled;
        pare_use *inputs = arena_array(&draft->graph->model->arena, capacity, sizeof *inputs);
        if (!inputs)
            return false;
        memcpy(inputs, draft->inputs, draft->input_count * sizeof *inputs);
        draft->inputs = inputs;
        draft->draft->input_capacity = capacity;
    }

    for (size_t i = draft->input_count; i < count; i++)
        draft->inputs[i] = (pare_use){.node = draft, .index = i};
    draft->input_count = (uint32_t)count;
    return true;
}

static void drop_trailing_gaps(pare_node *draft)
{
    while (draft->input_count > 0 && !draft->inputs[draft->input_count - 1].value)
        draft->input_count--;
}

/* A constant that takes another's place in a node is named after it. */
static void propose_name(pare_value *constant, const pare_value *old)
{
    if (!constant || !constant->has_plain_name || !old || !old->is_initializer)
        return;

    struct arena *arena = &old->graph->model->arena;
    const char *name = old->name_is_new ? old->name : arena_printf(arena, "%s_pared", old->name);
    if (name)
        constant->name = name;
    constant->has_plain_name = false;
}

void pare_set_input(pare_node *draft, size_t index, pare_value *value)
{
    if (!is_draft(draft) || (index >= draft->input_count && !resize_inputs(draft, index + 1)))
        return;

    if (value && value->is_draft)
        propose_name(value, draft->inputs[index].value);
    draft->inputs[index].value = value;
    drop_trailing_gaps(draft);
}

void pare_set_inputs(pare_node *draft, pare_value *const *values, size_t count)
{
    if (!is_draft(draft) || !resize_inputs(draft, count))
        return;

    for (size_t i = 0; i < count; i++)
        draft->inputs[i].value = values[i];
    drop_trailing_gaps(draft);
}

void pare_drop_output(pare_node *draft, size_t index)
{
    if (!is_draft(draft) || index >= draft->output_count)
        return;

    pare_value *old = pare_node_output(draft->draft->original, index);
    if (old && old->successor == draft->outputs[index])
        old->successor = NULL;
    draft->outputs[index] = NULL;
    while (draft->output_count > 0 && !draft->outputs[draft->output_count - 1])
        draft->output_count--;
}

pare_value *draft_constant_node(pare_match *m, pare_graph *graph, pare_node *anchor,
                                const pare_tensor *tensor)
{
    pare_node *node = draft_node(m, graph, anchor, draft_opcode(m, graph, "Constant"), 0, 1);
    pare_value *value = node ? draft_output(node, 0, "constant") : NULL;
    pare_set_tensor(node, "value", tensor);
    if (value)
        value->computed = tensor;
    return value;
}

static pare_value *draft_initializer(pare_match *m, pare_graph *graph, const pare_tensor *tensor)
{
    pare_value *value = value_new(graph, "constant");
    if (!match_record(m, &m->changes.new_values, value))
        return NULL;

    tensor_retain(tensor);
    value->initializer = tensor;
    value->is_draft = true;
    value->name_is_new = true;
    value->has_plain_name = true;
    return value;
}

pare_value *draft_constant(pare_match *m, pare_graph *graph, pare_node *anchor,
                           const pare_tensor *tensor)
{
    pare_value *value = graph->function ? draft_constant_node(m, graph, anchor, tensor)
                                        : draft_initializer(m, graph, tensor);
    if (value)
        value->type = type_of_tensor(m->model, tensor);
    return value;
}

pare_value *pare_new_constant(pare_match *m, const pare_tensor *tensor)
{
    if (!tensor) {
        match_obstruct(m, "a constant could not be computed");
        return NULL;
    }

    m->changes.added_bytes += pare_tensor_bytes(tensor);
    return draft_constant(m, m->graph, m->root, tensor);
}

pare_value *pare_new_ints(pare_match *m, const int64_t *numbers, size_t count)
{
    int64_t length = (int64_t)count;
    return pare_new_constant(m, pare_tensor_from(m, PARE_INT64, 1, &length, PARE_INT64, numbers));
}

pare_value *pare_new_scalar(pare_match *m, pare_dtype dtype, double number)
{
    return pare_new_constant(m, pare_tensor_from(m, dtype, 0, NULL, PARE_DOUBLE, &number));
}
