/* `as-function`: the matched nodes become the body of the function that the new node calls.
 *
 * The function's inputs and outputs are those of the new node. Other constants that the matched
 * nodes read become Constant nodes. Matches with equal bodies share a function, and the others
 * get overloads "2", "3" and so on. Names in a body follow from its structure alone.
 */
#include "match/state.h"

#include <string.h>

enum { IR_WITH_FUNCTIONS = 8, IR_WITH_OVERLOADS = 10 };

struct outline {
    pare_match *m;
    pare_node *call;
    pare_graph *body;
    struct list outer; /* of pare_value: those of the model that the body has a copy of */
    struct list inner; /* the copies */
};

static pare_value *inner_value(const struct outline *outline, const pare_value *outer)
{
    for (size_t i = 0; outer && i < outline->outer.count; i++) {
        if (outline->outer.items[i] == outer)
            return outline->inner.items[i];
    }
    return NULL;
}

static const char *numbered(const struct outline *outline, const char *stem, size_t number)
{
    return arena_printf(&outline->m->model->arena, "%s%zu", stem, number);
}

static void pair(struct outline *outline, pare_value *outer, pare_value *inner)
{
    if (outer && inner && match_record(outline->m, &outline->inner, inner))
        match_record(outline->m, &outline->outer, outer);
}

static void add_inputs(struct outline *outline)
{
    const pare_node *call = outline->call;
    pare_value **inputs = match_alloc(outline->m, call->input_count, sizeof(pare_value *));
    for (size_t i = 0; inputs && i < call->input_count; i++) {
        inputs[i] = value_new(outline->body, numbered(outline, "input", i));
        pair(outline, call->inputs[i].value, inputs[i]);
    }
    if (!model_has_failed(outline->m->model))
        graph_set_inputs(outline->body, inputs, call->input_count);
}

static void add_output(struct outline *outline, pare_node *node, size_t index, pare_value *outer)
{
    const char *name = numbered(outline, "value", outline->inner.count);
    pair(outline, outer, node_add_output(node, index, name));
}

static void add_constant(struct outline *outline, pare_value *outer)
{
    pare_match *m = outline->m;
    pare_attribute *value = tensor_attribute(m->model, pare_value_constant(outer));
    pare_attribute **attributes = arena_copy(&m->model->arena, &value, sizeof(pare_attribute *));
    pare_node *node = node_new(outline->body, draft_opcode(m, m->graph, "Constant"), 0, 1);
    if (!value || !attributes || !node)
        return;

    node_set_attributes(node, attributes, 1);
    add_output(outline, node, 0, outer);
    graph_insert(outline->body, node, NULL);
}

static void add_node(struct outline *outline, const pare_node *source)
{
    pare_node *node =
        node_new(outline->body, source->opcode, source->input_count, source->output_count);
    if (!node)
        return;
    if (source->subgraph_count > 0 || source->opcode->function) {
        match_obstruct(outline->m, "as-function cannot keep a subgraph or a call of a function");
        return;
    }

    for (size_t i = 0; i < source->input_count; i++) {
        pare_value *input = source->inputs[i].value;
        if (input && !inner_value(outline, input) && pare_value_constant(input))
            add_constant(outline, input);
        if (input && !inner_value(outline, input))
            match_obstruct(outline->m, "as-function needs \"%s\" as an input of the new node",
                           input->name);
        node_connect(node, i, inner_value(outline, input));
    }
    for (size_t i = 0; i < source->output_count; i++) {
        if (source->outputs[i])
            add_output(outline, node, i, source->outputs[i]);
    }
    node_set_attributes(node, source->attributes, source->attribute_count);
    graph_insert(outline->body, node, NULL);
}

/* One node may stand for two statements of the pattern. */
static void add_nodes(struct outline *outline)
{
    size_t count;
    pare_node *const *nodes = match_nodes(outline->m, &count);
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (nodes[first] != nodes[i])
            first++;
        if (first == i)
            add_node(outline, nodes[i]);
    }
}

static pare_value *result_for(const struct outline *outline, const pare_value *output)
{
    for (size_t i = 0; output && i < outline->outer.count; i++) {
        const pare_value *outer = outline->outer.items[i];
        pare_value *inner = outline->inner.items[i];
        if (outer->successor == output && !inner->is_input)
            return inner;
    }
    return NULL;
}

static void add_outputs(struct outline *outline)
{
    const pare_node *call = outline->call;
    pare_value **outputs = match_alloc(outline->m, call->output_count, sizeof(pare_value *));
    for (size_t i = 0; outputs && i < call->output_count; i++) {
        outputs[i] = result_for(outline, call->outputs[i]);
        if (!outputs[i]) {
            match_obstruct(outline->m,
                           "as-function needs each new output to replace a matched one");
            return;
        }
    }
    if (outputs)
        graph_set_outputs(outline->body, outputs, call->output_count);
}

static bool same_name(const pare_value *a, const pare_value *b)
{
    return a && b ? strcmp(a->name, b->name) == 0 : a == b;
}

static bool same_inputs(const pare_node *a, const pare_node *b, bool reversed)
{
    for (size_t i = 0; i < a->input_count; i++) {
        size_t other = reversed ? a->input_count - 1 - i : i;
        if (!same_name(a->inputs[i].value, b->inputs[other].value))
            return false;
    }
    return true;
}

static bool same_node(const pare_node *a, const pare_node *b)
{
    if (a->input_count != b->input_count || a->output_count != b->output_count ||
        !pare_same_operation(a, b))
        return false;

    return same_inputs(a, b, false) ||
           (pare_node_has_trait(a, PARE_COMMUTATIVE) && same_inputs(a, b, true));
}

static bool same_body(const pare_graph *a, const pare_graph *b)
{
    if (a->input_count != b->input_count || a->output_count != b->output_count ||
        a->node_count != b->node_count)
        return false;

    for (size_t i = 0; i < a->output_count; i++) {
        if (!same_name(a->outputs[i].value, b->outputs[i].value))
            return false;
    }
    const pare_node *other = b->first;
    for (const pare_node *node = a->first; node; node = node->next, other = other->next) {
        if (!same_node(node, other))
            return false;
    }
    return true;
}

static void seal(struct outline *outline, const char *overload)
{
    pare_graph *body = outline->body;
    if (!function_register(body, outline->call->opcode->domain, overload))
        return;

    body->function->is_sealed = true;
    body->function->height = 1;
    body->depth = function_depth(body->function);
    for (const pare_node *node = body->first; node; node = node->next)
        import_opset(node);
}

/* The body does not read the call's attributes, but a function must declare them. */
static void declare_attributes(const pare_node *call, struct function *function)
{
    for (size_t i = 0; i < call->attribute_count; i++) {
        const char *name = call->attributes[i]->name;
        bool is_declared = false;
        for (size_t j = 0; j < function->parameters.count; j++)
            is_declared |= strcmp(function->parameters.items[j], name) == 0;
        if (!is_declared)
            list_push(&function->parameters, &call->graph->model->arena, (void *)name);
    }
}

/* The function of the call's name that has this body; a new one if there is none. */
static pare_graph *share_body(struct outline *outline)
{
    const struct opcode *opcode = outline->call->opcode;
    const char *overload = "";
    for (size_t number = 2; overload; number++) {
        pare_graph *other =
            function_find(outline->m->model, opcode->domain, opcode->name, overload);
        if (other && other->function->is_sealed && same_body(other, outline->body))
            return other;
        if (!other) {
            seal(outline, arena_text(&outline->m->model->arena, overload));
            return outline->body;
        }
        overload = arena_printf(&outline->m->pending, "%zu", number);
    }
    model_no_memory(outline->m->model);
    return NULL;
}

static void call_function(pare_match *m, pare_node *call, pare_graph *body)
{
    const struct opcode *opcode = call->opcode;
    const char *overload = body->function->overload;
    struct opcode key = {opcode->domain, opcode->name, overload, .version = opcode->version};
    struct opcode *overloaded = draft_opcode_like(m, call->graph, &key);
    if (!overloaded)
        return;

    overloaded->function = body;
    call->opcode = overloaded;
    declare_attributes(call, body->function);
    pare_require_ir_version(m, *overload ? IR_WITH_OVERLOADS : IR_WITH_FUNCTIONS);
}

/* The one draft beside constants; else NULL. */
static pare_node *only_new_node(const struct list *drafts)
{
    pare_node *found = NULL;
    for (size_t i = 0; i < drafts->count; i++) {
        pare_node *draft = drafts->items[i];
        if (opcode_is(draft->opcode, "Constant"))
            continue;
        if (found)
            return NULL;
        found = draft;
    }
    return found;
}

const char *outline_match(pare_match *m)
{
    struct outline outline = {.m = m, .call = only_new_node(&m->changes.drafts)};
    if (!outline.call || !*outline.call->opcode->domain) {
        pare_fail(m, "as-function needs a replacement that is one node, in a domain of its own");
        return NULL;
    }

    outline.body = graph_new(m->model, outline.call->opcode->name);
    if (!outline.body)
        return NULL;

    add_inputs(&outline);
    add_nodes(&outline);
    add_outputs(&outline);
    if (m->changes.obstacle || model_has_failed(m->model))
        return m->changes.obstacle;

    pare_graph *body = share_body(&outline);
    if (body && !model_has_failed(m->model))
        call_function(m, outline.call, body);
    return NULL;
}
