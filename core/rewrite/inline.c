/* Drafting a copy of a branch or a function body in the place of its node.
 *
 * While the copy is made, the `successor` of each value of the body is its copy.
 */
#include "rewrite/transaction.h"

struct inlining {
    pare_match *m;
    pare_node *node;
    const struct function *function; /* NULL for a subgraph */
    struct list mapped;              /* of pare_value */
};

static void map_value(struct inlining *inlining, pare_value *value, pare_value *copy)
{
    if (match_record(inlining->m, &inlining->mapped, value)) {
        value->is_copied = true;
        value->successor = copy;
    }
}

static pare_value *mapped_value(pare_value *value)
{
    return value && value->is_copied ? value->successor : value;
}

static void map_to_new(struct inlining *inlining, pare_value *value, pare_value *copy)
{
    if (!copy)
        return;

    copy->name = value->name;
    copy->name_is_new = true;
    copy->has_plain_name = false;
    copy->declared = credible_declaration(value);
    copy->redeclared = copy->declared != NULL && copy->graph != inlining->node->graph;
    map_value(inlining, value, copy);
}

static void copy_initializers(struct inlining *inlining, const pare_graph *from, pare_graph *to)
{
    pare_match *m = inlining->m;
    for (pare_value *value = from->first_initializer; value; value = value->next_initializer) {
        if (!pare_value_constant(value))
            match_obstruct(m, "the initializer \"%s\" is sparse or an input", value->name);
        else
            map_to_new(inlining, value, draft_constant(m, to, inlining->node, value->initializer));
    }
}

static void copy_node(struct inlining *inlining, const pare_node *source, pare_node *copy);

static void copy_inputs(struct inlining *inlining, const pare_graph *source, pare_graph *copy)
{
    pare_value **inputs = match_alloc(inlining->m, source->input_count, sizeof(pare_value *));
    size_t count = 0;
    for (size_t i = 0; inputs && i < source->input_count; i++) {
        if (!value_is_fed(source->inputs[i]))
            continue;
        inputs[count] = value_new(copy, NULL);
        map_to_new(inlining, source->inputs[i], inputs[count++]);
    }
    if (!model_has_failed(copy->model))
        graph_set_inputs(copy, inputs, count);
}

static void copy_outputs(struct inlining *inlining, const pare_graph *source, pare_graph *copy)
{
    copy->outputs = arena_array(&copy->model->arena, source->output_count, sizeof(pare_use));
    copy->output_count = copy->outputs ? source->output_count : 0;
    for (size_t i = 0; i < copy->output_count; i++) {
        copy->outputs[i] = (pare_use){.value = mapped_value(source->outputs[i].value), .index = i};
        if (!copy->outputs[i].value)
            match_obstruct(inlining->m, "a subgraph returns an input that the call omits");
    }
}

static pare_graph *copy_graph(struct inlining *inlining, const pare_graph *source, pare_node *owner)
{
    pare_match *m = inlining->m;
    pare_graph *copy = graph_new(m->model, source->name);
    if (!match_record(m, &m->changes.copied_graphs, copy))
        return NULL;

    copy->owner = owner;
    copy->origin = source->origin;
    copy->depth = owner->graph->depth + 1;
    if (copy->depth - graph_top(copy)->depth > MAX_NESTING) {
        match_obstruct(m, "subgraphs would nest more than %d deep", MAX_NESTING);
        return copy;
    }

    copy_inputs(inlining, source, copy);
    copy_initializers(inlining, source, copy);
    for (const pare_node *node = source->first; node; node = node->next) {
        pare_node *nested = node_new(copy, node->opcode, node->input_count, node->output_count);
        if (!match_record(m, &m->changes.nested_drafts, nested))
            return NULL;
        graph_insert(copy, nested, NULL);
        copy_node(inlining, node, nested);
    }
    copy_outputs(inlining, source, copy);
    return copy;
}

/* What a reference in a function body stands for in this call; NULL when it is not given. */
static const pare_attribute *passed_attribute(struct inlining *inlining, const char *name)
{
    const struct list *defaults = &inlining->function->defaults;
    const pare_attribute *passed = pare_node_attribute(inlining->node, name);
    if (!passed)
        passed = attribute_find((pare_attribute **)defaults->items, defaults->count, name);
    if (passed && attribute_holds_graphs(passed)) {
        match_obstruct(inlining->m, "the call passes a graph");
        return NULL;
    }
    return passed;
}

static pare_attribute *copy_attribute(struct inlining *inlining, pare_attribute *attribute,
                                      pare_node *owner)
{
    bool is_passed = attribute->reference && inlining->function;
    if (!is_passed && !attribute_holds_graphs(attribute))
        return attribute;

    struct arena *arena = &inlining->m->model->arena;
    const pare_attribute *source =
        is_passed ? passed_attribute(inlining, attribute->reference) : attribute;
    pare_attribute *copy = source ? arena_copy(arena, source, sizeof *source) : NULL;
    if (!copy)
        return NULL;

    copy->name = attribute->name;
    if (attribute_holds_graphs(copy)) {
        copy->graphs = arena_array(arena, copy->count, sizeof(pare_graph *));
        for (size_t i = 0; copy->graphs && i < copy->count; i++)
            copy->graphs[i] = copy_graph(inlining, source->graphs[i], owner);
    }
    return model_has_failed(inlining->m->model) ? NULL : copy;
}

static void copy_node(struct inlining *inlining, const pare_node *source, pare_node *copy)
{
    pare_match *m = inlining->m;
    if (draft_opcode_like(m, copy->graph, source->opcode) != source->opcode)
        match_obstruct(m, "the body imports another opset for %s", source->opcode->name);

    copy->name = source->name;
    copy->name_is_new = true;
    copy->origin = source->origin;
    copy->has_warned = source->has_warned;
    for (size_t i = 0; i < source->input_count; i++)
        copy->inputs[i].value = mapped_value(source->inputs[i].value);

    pare_attribute **attributes =
        arena_array(&m->model->arena, source->attribute_count, sizeof(pare_attribute *));
    size_t count = 0;
    for (size_t i = 0; attributes && i < source->attribute_count; i++) {
        attributes[count] = copy_attribute(inlining, source->attributes[i], copy);
        count += attributes[count] != NULL;
    }
    node_set_attributes(copy, attributes, count);

    for (size_t i = 0; i < source->output_count; i++) {
        if (source->outputs[i])
            map_to_new(inlining, source->outputs[i], draft_output(copy, i, NULL));
    }
}

static void copy_body(struct inlining *inlining, const pare_graph *body)
{
    pare_node *node = inlining->node;
    for (size_t i = 0; i < body->input_count; i++)
        map_value(inlining, body->inputs[i], pare_node_input(node, i));
    copy_initializers(inlining, body, node->graph);

    for (const pare_node *source = body->first; source; source = source->next) {
        pare_node *copy = draft_node(inlining->m, node->graph, node, source->opcode,
                                     source->input_count, source->output_count);
        if (!copy)
            return;
        copy->draft->is_copy = true;
        copy_node(inlining, source, copy);
    }
}

static bool can_inline(const pare_node *node, const pare_graph *body)
{
    if (!node || !body || node->draft || node->output_count > body->output_count)
        return false;
    if (body->function)
        return node->opcode->function == body && !pare_node_is_opaque(node);
    for (size_t i = 0; i < body->input_count; i++) {
        if (value_is_fed(body->inputs[i]))
            return false;
    }
    return body->owner == node;
}

void pare_inline(pare_match *m, pare_node *node, pare_graph *body)
{
    if (!can_inline(node, body)) {
        match_obstruct(m, "the body does not fit the node");
        return;
    }

    struct inlining inlining = {.m = m, .node = node, .function = body->function};
    copy_body(&inlining, body);
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i])
            pare_replace(m, node->outputs[i], mapped_value(body->outputs[i].value));
    }
    match_record(m, &m->changes.superseded, node);

    for (size_t i = 0; i < inlining.mapped.count; i++) {
        pare_value *value = inlining.mapped.items[i];
        value->is_copied = false;
        value->successor = NULL;
    }
}
