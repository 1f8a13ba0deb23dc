/* `as-function`: which function the new node calls.
 *
 * Matches with equal bodies share a function, and the others get overloads "2", "3" and so on.
 */
#include "match/state.h"

#include <string.h>

enum { IR_WITH_FUNCTIONS = 8, IR_WITH_OVERLOADS = 10 };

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

static pare_graph *seal(pare_graph *body, const char *domain, const char *overload)
{
    if (!function_register(body, domain, arena_text(&body->model->arena, overload)))
        return NULL;

    body->function->is_sealed = true;
    body->function->height = 1;
    body->depth = function_depth(body->function);
    for (const pare_node *node = body->first; node; node = node->next)
        import_opset(node);
    return body;
}

static pare_status refuse_plain_use(pare_graph *graph, void *data)
{
    const struct opcode *wanted = data;
    for (const pare_node *node = graph->first; node; node = node->next) {
        const struct opcode *opcode = node->opcode;
        if (!opcode->function && strcmp(opcode->name, wanted->name) == 0 &&
            strcmp(opcode->domain, wanted->domain) == 0)
            return PARE_REJECTED;
    }
    return PARE_OK;
}

/* A function with no overload would become the meaning of every node that has its name. */
static bool must_overload(pare_model *model, struct opcode *opcode)
{
    if (function_find(model, opcode->domain, opcode->name, ""))
        return false;
    return function_find(model, opcode->domain, opcode->name, "2") ||
           pare_walk_model(model, refuse_plain_use, opcode) != PARE_OK;
}

/* The function of the opcode's name that has this body; a new one if there is none. */
static pare_graph *share_body(pare_match *m, struct opcode *opcode, pare_graph *body)
{
    for (size_t number = must_overload(m->model, opcode) ? 2 : 1;; number++) {
        const char *overload = number == 1 ? "" : arena_printf(&m->pending, "%zu", number);
        if (!overload) {
            model_no_memory(m->model);
            return NULL;
        }

        pare_graph *other = function_find(m->model, opcode->domain, opcode->name, overload);
        if (!other)
            return seal(body, opcode->domain, overload);
        if (other->function->is_sealed && same_body(other, body))
            return other;
    }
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

void outline_call(pare_match *m, pare_node *call, pare_graph *new_body)
{
    pare_graph *body = share_body(m, call->opcode, new_body);
    if (!body || model_has_failed(m->model))
        return;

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
