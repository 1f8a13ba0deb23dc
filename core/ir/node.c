/* Nodes: making them, and what passes read of them. */
#include "ir/ir.h"

#include <string.h>

pare_node *node_new(pare_graph *graph, struct opcode *opcode, size_t input_count,
                    size_t output_count)
{
    struct arena *arena = &graph->model->arena;
    pare_node *node = arena_alloc(arena, sizeof *node);
    pare_use *inputs = arena_array(arena, input_count, sizeof *inputs);
    pare_value **outputs = arena_array(arena, output_count, sizeof(pare_value *));
    if (!opcode || !node || !inputs || !outputs)
        return NULL;

    for (size_t i = 0; i < input_count; i++)
        inputs[i] = (pare_use){.node = node, .index = i};
    node->opcode = opcode;
    node->name = "";
    node->graph = graph;
    node->inputs = inputs;
    node->input_count = (uint32_t)input_count;
    node->outputs = outputs;
    node->output_count = (uint32_t)output_count;
    node->is_stale = true;
    return node;
}

void node_connect(pare_node *node, size_t index, pare_value *value)
{
    use_unlink(&node->inputs[index]);
    use_link(&node->inputs[index], value);
}

pare_value *node_add_output(pare_node *node, size_t index, const char *name)
{
    pare_value *value = value_new(node->graph, name);
    if (!value)
        return NULL;

    value->producer = node;
    value->index = (uint32_t)index;
    node->outputs[index] = value;
    return value;
}

void node_set_attributes(pare_node *node, pare_attribute **attributes, size_t count)
{
    node->attributes = attributes;
    node->attribute_count = (uint32_t)count;
    node->subgraph_count = 0;
    node->has_reference = false;
    for (size_t i = 0; i < count; i++) {
        const pare_attribute *attribute = attributes[i];
        if (attribute->reference)
            node->has_reference = true;
        for (size_t j = 0; attribute_holds_graphs(attribute) && j < attribute->count; j++) {
            attribute->graphs[j]->owner = node;
            node->subgraph_count++;
            node->graph->may_have_subgraphs = true;
        }
    }
}

/* The rest of `text` after `prefix`, or NULL when it starts otherwise. */
static const char *after(const char *text, const char *prefix)
{
    for (; text && *prefix; text++, prefix++) {
        if (*text != *prefix)
            return NULL;
    }
    return text;
}

bool opcode_is(const struct opcode *opcode, const char *operators)
{
    for (const char *choice = operators; choice; choice = after(strchr(choice, '|'), "|")) {
        const char *name = *opcode->domain ? after(after(choice, opcode->domain), "::") : choice;
        const char *end = after(name, opcode->name);
        if (end && (*end == '\0' || *end == '|'))
            return true;
    }
    return false;
}

bool pare_node_is(const pare_node *node, const char *operators)
{
    return node && opcode_is(node->opcode, operators) && !pare_node_is_opaque(node);
}

bool node_lacks_meaning(const pare_node *node)
{
    const struct opcode *opcode = node->opcode;
    bool shadows_standard_operator = opcode->function && !*opcode->domain;
    if (node->contradiction || opcode->is_uncovered || shadows_standard_operator)
        return true;
    if (!node->has_reference && !node->reads_omitted)
        return false;

    const struct function *function = graph_top(node->graph)->function;
    return !function || !function->call;
}

bool pare_node_is_opaque(const pare_node *node)
{
    return node && (node->has_new_form || node_lacks_meaning(node));
}

pare_graph *pare_node_graph(const pare_node *node)
{
    return node ? node->graph : NULL;
}

const char *pare_node_name(const pare_node *node)
{
    return node ? node->name : NULL;
}

const char *pare_node_label(const pare_node *node)
{
    if (!node || *node->name)
        return pare_node_name(node);

    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i])
            return node->outputs[i]->name;
    }
    return node->opcode->name;
}

const char *pare_node_op(const pare_node *node)
{
    return node ? node->opcode->name : NULL;
}

const char *pare_node_domain(const pare_node *node)
{
    return node ? node->opcode->domain : NULL;
}

int pare_node_opset(const pare_node *node)
{
    return node ? node->opcode->version : 0;
}

bool pare_node_is_removed(const pare_node *node)
{
    return node && node->is_removed;
}

pare_graph *pare_node_function(const pare_node *node)
{
    return node ? node->opcode->function : NULL;
}

size_t pare_node_input_count(const pare_node *node)
{
    return node ? node->input_count : 0;
}

pare_value *pare_node_input(const pare_node *node, size_t index)
{
    pare_value *value = index < pare_node_input_count(node) ? node->inputs[index].value : NULL;
    return value && !value->omitted_by_call ? value : NULL;
}

size_t pare_node_output_count(const pare_node *node)
{
    return node ? node->output_count : 0;
}

pare_value *pare_node_output(const pare_node *node, size_t index)
{
    return index < pare_node_output_count(node) ? node->outputs[index] : NULL;
}

size_t pare_node_subgraph_count(const pare_node *node)
{
    return node ? node->subgraph_count : 0;
}

pare_graph *pare_node_subgraph(const pare_node *node, size_t index)
{
    for (size_t i = 0; i < pare_node_attribute_count(node); i++) {
        const pare_attribute *attribute = node->attributes[i];
        if (!attribute_holds_graphs(attribute))
            continue;
        if (index < attribute->count)
            return attribute->graphs[index];
        index -= attribute->count;
    }
    return NULL;
}
