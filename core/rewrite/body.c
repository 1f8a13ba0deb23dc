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

static void bind_rest(pare_match *m, const struct term *term, const pare_node *node, size_t first)
{
    struct binding *rest = &m->bindings[term->name->index];
    rest->list = match_alloc(m, node->input_count, sizeof(pare_value *));
    for (size_t i = first; rest->list && i < node->input_count; i++)
        rest->list[rest->count++] = node->inputs[i].value;
}

static void bind_call(pare_match *m, const pare_node *node)
{
    const struct statement *call = pattern_root(m->pattern);
    for (size_t i = 0; i < call->inputs.count; i++) {
        const struct term *term = call->inputs.items[i];
        if (term->is_variadic)
            bind_rest(m, term, node, i);
        else
            bind_term(m, term, pare_node_input(node, i));
    }
    for (size_t i = 0; i < call->outputs.count; i++)
        bind_term(m, call->outputs.items[i], pare_node_output(node, i));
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

    bind_call(m, node);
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
    use(m, results, data);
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

static void infer_results(pare_match *drafted, pare_value *const *results, void *data)
{
    (void)drafted;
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
