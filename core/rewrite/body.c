/* The body of a vendor's operator. It is drafted anew for each node, as a replacement of that node
 * would be, because it may leave out optional nodes and take operators from attributes. */
#include "operator/facts.h"
#include "operator/signature.h"
#include "rewrite/emit.h"

#include <stdlib.h>

static void bind_term(pare_match *m, const struct term *term, pare_value *value)
{
    m->bindings[term->name->index] = (struct binding){.is_bound = true, .value = value};
}

/* A value that the node reads again gets a stand-in, which is alike in all but its address. */
static pare_value **distinct_operands(pare_match *m, const pare_node *node)
{
    pare_value **operands = match_alloc(m, node->input_count, sizeof(pare_value *));
    for (size_t i = 0; operands && i < node->input_count; i++) {
        pare_value *value = node->inputs[i].value;
        bool is_repeated = false;
        for (size_t j = 0; value && j < i; j++)
            is_repeated |= operands[j] == value;
        operands[i] = is_repeated ? arena_copy(&m->pending, value, sizeof *value) : value;
    }
    return operands;
}

static void bind_call(pare_match *m, const pare_node *node, pare_value **operands)
{
    const struct statement *call = pattern_root(m->pattern);
    for (size_t i = 0; i < call->inputs.count && i < node->input_count; i++) {
        const struct term *term = call->inputs.items[i];
        struct binding rest = {.list = operands + i, .count = node->input_count - i};
        if (term->is_variadic)
            m->bindings[term->name->index] = rest;
        else
            bind_term(m, term, operands[i]);
    }
    for (size_t i = 0; i < call->outputs.count; i++)
        bind_term(m, call->outputs.items[i], pare_node_output(node, i));
}

/* Any opset counts. An attribute that only another one has then makes the body unfit, where to
 * drop it would change what the body computes. */
static bool is_meant_for(const pare_match *m, const pare_node *draft, const char *name)
{
    const struct operator_family *family =
        catalogue_family(m->inferrer->opcodes.catalogue, "", draft->opcode->name);
    for (size_t i = 0; family && i < family->entries.count; i++) {
        const pare_operator *entry = family->entries.items[i];
        struct attribute_spec spec;
        if (signature_find(entry->definition.signature, name, &spec))
            return true;
    }
    return false;
}

static void copy_if_meant(pare_match *m, pare_node *draft, const pare_node *from, const char *name)
{
    if (is_meant_for(m, draft, name))
        pare_set_attribute(draft, name, node_find_attribute(from, name));
}

void body_copy_attributes(pare_match *m, pare_node *draft, const pare_node *from)
{
    for (size_t i = 0; i < pare_node_attribute_count(from); i++)
        copy_if_meant(m, draft, from, from->attributes[i]->name);
    for (size_t i = 0; from && i < from->opcode->defaults.count; i++) {
        const pare_attribute *fallback = from->opcode->defaults.items[i];
        copy_if_meant(m, draft, from, fallback->name);
    }
}

static void infer_drafts(pare_match *m)
{
    for (size_t i = 0; i < m->changes.drafts.count && !m->changes.obstacle; i++) {
        pare_node *draft = m->changes.drafts.items[i];
        const struct opcode *opcode = draft->opcode;
        const char *fault = signature_fault(&m->pending, draft);
        if (!opcode->definition)
            match_obstruct(m, "opset %d has no operator %s", opcode->version, opcode->name);
        else if (fault)
            match_obstruct(m, "its %s is not valid: %s", opcode->name, fault);
        else
            infer_node(m->inferrer, draft);
        if (draft->contradiction)
            match_obstruct(m, "its %s cannot run: %s", opcode->name, draft->contradiction);
    }
}

static void draft_and_use(pare_match *m, const struct body *body, const pare_node *node,
                          body_fn *use, void *data)
{
    const char *fault = signature_fault(&m->pending, node);
    if (fault) {
        match_obstruct(m, "%s", fault);
        return;
    }

    pare_value **operands = distinct_operands(m, node);
    if (!operands)
        return;

    bind_call(m, node, operands);
    struct emission emission = {.m = m, .mode = EMIT_BODY};
    emit_statements(&emission, body->text);
    infer_drafts(m);

    const struct list *outputs = &pattern_root(body->call)->outputs;
    pare_value **results = match_alloc(m, outputs->count, sizeof(pare_value *));
    if (m->changes.obstacle || model_has_failed(m->model))
        return;
    for (size_t i = 0; i < outputs->count; i++) {
        const struct term *output = outputs->items[i];
        results[i] = emission.defined[pattern_find_name(body->text, output->name->text)->index];
    }
    use(m, operands, results, data);
}

const char *body_draft(struct inferrer *inferrer, struct arena *arena, const pare_node *node,
                       body_fn *use, void *data)
{
    const struct body *body = node->opcode->definition->body;
    struct ledger silent = {.model = inferrer->model};
    pare_match *m = calloc(1, sizeof *m);
    if (!m) {
        model_no_memory(inferrer->model);
        return NULL;
    }

    m->model = inferrer->model;
    m->inferrer = inferrer;
    m->ledger = &silent;
    m->pattern = body->call;
    m->matched[0] = (pare_node *)node;
    match_begin(m, body->pass, node->graph, NULL);
    draft_and_use(m, body, node, use, data);

    const char *fault = m->changes.obstacle ? arena_text(arena, m->changes.obstacle) : NULL;
    match_end(m, PARE_OK);
    match_free(m);
    free(m);
    return fault;
}

static void infer_results(pare_match *drafted, pare_value *const *operands,
                          pare_value *const *results, void *data)
{
    (void)drafted;
    (void)operands;
    pare_inference *c = data;
    for (size_t i = 0; i < c->node->output_count; i++)
        pare_infer_type(c, i, pare_value_type(results[i]));
}

/* A body that does not suit the node proves nothing, as the vendor's kernel may still run it. */
pare_status body_infer(pare_inference *c, const pare_node *node, void *data)
{
    (void)data;
    body_draft(c->inferrer, c->arena, node, infer_results, c);
    return PARE_OK;
}
