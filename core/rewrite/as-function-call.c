/* `as-function`: which function the new node calls.
 *
 * Matches with equal bodies share a function. An attribute that the call has too is a reference
 * in the body, so matches may differ in it. The others get overloads "2", "3" and so on.
 */
#include "rewrite/commit.h"

#include <string.h>

enum { IR_WITH_FUNCTIONS = 8, IR_WITH_OVERLOADS = 10 };

static bool is_declared(const struct function *function, const char *name)
{
    for (size_t i = 0; i < function->parameters.count; i++) {
        if (strcmp(function->parameters.items[i], name) == 0)
            return true;
    }
    return false;
}

/* Whether the body can take this from the call. No earlier call has an undeclared attribute. */
static bool can_refer(const pare_graph *body, const pare_node *call,
                      const pare_attribute *attribute)
{
    return !is_declared(body->function, attribute->name) &&
           attributes_equal(attribute, pare_node_attribute(call, attribute->name));
}

/* NULL for a reference to an attribute that the call lacks. */
static const pare_attribute *given_in_call(const pare_attribute *attribute, const pare_node *call)
{
    return attribute && attribute->reference ? pare_node_attribute(call, attribute->reference)
                                             : attribute;
}

static bool agrees_in(const char *name, const pare_node *shared, const pare_node *wanted,
                      const pare_node *call)
{
    const struct list *defaults = &shared->opcode->defaults;
    const pare_attribute *found = given_in_call(pare_node_attribute(shared, name), call);
    if (!found)
        found = attribute_find((pare_attribute *const *)defaults->items, defaults->count, name);

    const pare_attribute *expected = node_find_attribute(wanted, name);
    return found == expected || attributes_equal(found, expected);
}

/* Whether a node of a function has, or can get, the wanted one's attributes in this call. */
static bool same_attributes(const pare_node *shared, const pare_node *wanted, const pare_node *call)
{
    for (size_t i = 0; i < shared->attribute_count; i++) {
        if (!agrees_in(shared->attributes[i]->name, shared, wanted, call))
            return false;
    }
    for (size_t i = 0; i < wanted->attribute_count; i++) {
        const pare_attribute *attribute = wanted->attributes[i];
        if (!agrees_in(attribute->name, shared, wanted, call) &&
            !can_refer(shared->graph, call, attribute))
            return false;
    }
    return true;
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

static bool same_node(const pare_node *a, const pare_node *b, const pare_node *call)
{
    if (a->input_count != b->input_count || a->output_count != b->output_count ||
        a->opcode != b->opcode || !same_attributes(a, b, call))
        return false;

    return same_inputs(a, b, false) ||
           (pare_node_has_trait(b, PARE_COMMUTATIVE) && same_inputs(a, b, true));
}

/* `a` is a function of the model, and `b` the body that the call needs. */
static bool same_body(const pare_graph *a, const pare_graph *b, const pare_node *call)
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
        if (!same_node(node, other, call))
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

/* The function of the call's name that has this body; a new one if there is none. */
static pare_graph *share_body(pare_match *m, const pare_node *call, pare_graph *body)
{
    struct opcode *opcode = call->opcode;
    for (size_t number = must_overload(m->model, opcode) ? 2 : 1;; number++) {
        const char *overload = number == 1 ? "" : arena_printf(&m->pending, "%zu", number);
        if (!overload) {
            model_no_memory(m->model);
            return NULL;
        }

        /* ONNX Runtime loses the overload of a call as it inlines the function around it. */
        if (*overload && graph_top(call->graph)->function) {
            match_obstruct(m, "as-function would need an overload inside a function");
            return NULL;
        }

        pare_graph *other = function_find(m->model, opcode->domain, opcode->name, overload);
        if (!other)
            return seal(body, opcode->domain, overload);
        if (other->function->is_sealed && same_body(other, body, call))
            return other;
    }
}

/* Gives `shared` a reference for each attribute that `wanted` has from the call. In a new
 * function the two are one node. */
static void add_references(pare_node *shared, const pare_node *wanted, const pare_node *call)
{
    struct arena *arena = &shared->graph->model->arena;
    struct list attributes = {0};
    for (size_t i = 0; shared != wanted && i < shared->attribute_count; i++)
        list_push(&attributes, arena, shared->attributes[i]);

    for (size_t i = 0; i < wanted->attribute_count; i++) {
        pare_attribute *own = wanted->attributes[i];
        pare_attribute reference = {.name = own->name, .reference = own->name, .kind = own->kind};
        if (shared != wanted && pare_node_attribute(shared, own->name))
            continue;
        if (can_refer(shared->graph, call, own))
            list_push(&attributes, arena, arena_copy(arena, &reference, sizeof reference));
        else if (shared == wanted)
            list_push(&attributes, arena, own);
    }
    node_set_attributes(shared, (pare_attribute **)attributes.items, attributes.count);
}

/* A function must declare all attributes of its calls, also those that it does not read. */
static void take_attributes(pare_graph *body, const pare_graph *wanted, const pare_node *call)
{
    const pare_node *other = wanted->first;
    for (pare_node *node = body->first; node; node = node->next, other = other->next)
        add_references(node, other, call);

    for (size_t i = 0; i < call->attribute_count; i++) {
        const char *name = call->attributes[i]->name;
        if (!is_declared(body->function, name))
            list_push(&body->function->parameters, &body->model->arena, (void *)name);
    }
}

static void warn_of_overloads(pare_match *m, const struct opcode *opcode)
{
    ledger_tell(m->ledger, EVENT_WARNING, m->pass,
                arena_printf(&m->pending,
                             "%s::%s gets overloads; older runtimes, such as ONNX Runtime 1.24, "
                             "mix these up unless they have a kernel for it",
                             opcode->domain, opcode->name));
}

void copy_attributes_in_call(pare_node *copy, const pare_node *source, const pare_node *call)
{
    struct arena *arena = &copy->graph->model->arena;
    struct list attributes = {0};
    for (size_t i = 0; i < source->attribute_count; i++) {
        const pare_attribute *given = given_in_call(source->attributes[i], call);
        pare_attribute *attribute = given ? arena_copy(arena, given, sizeof *given) : NULL;
        if (attribute && list_push(&attributes, arena, attribute))
            attribute->name = source->attributes[i]->name;
    }
    node_set_attributes(copy, (pare_attribute **)attributes.items, attributes.count);
}

void as_function_call(pare_match *m, pare_node *call, pare_graph *new_body)
{
    pare_graph *body = share_body(m, call, new_body);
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
    take_attributes(body, new_body, call);
    if (*overload)
        warn_of_overloads(m, opcode);
    pare_require_ir_version(m, *overload ? IR_WITH_OVERLOADS : IR_WITH_FUNCTIONS);
}
