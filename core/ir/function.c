/* Local functions, and what follows from the calls between them. */
#include "ir/ir.h"

#include <string.h>

/* The height of a function whose callees are being measured. */
enum { MEASURING = -1 };

struct function_key {
    const char *domain;
    const char *name;
    const char *overload;
};

static uint64_t hash_key(struct function_key key)
{
    return hash_text(hash_text(hash_text(0, key.domain), key.name), key.overload);
}

static struct function_key key_of(const pare_graph *body)
{
    return (struct function_key){body->function->domain, body->name, body->function->overload};
}

static bool has_key(const void *item, const void *key)
{
    struct function_key a = key_of(item);
    const struct function_key *b = key;
    return strcmp(a.name, b->name) == 0 && strcmp(a.domain, b->domain) == 0 &&
           strcmp(a.overload, b->overload) == 0;
}

pare_graph *function_find(const pare_model *model, const char *domain, const char *name,
                          const char *overload)
{
    struct function_key key = {canonical_domain(domain), name ? name : "",
                               overload ? overload : ""};
    return table_find(&model->function_table, hash_key(key), has_key, &key);
}

bool function_register(pare_graph *body, const char *domain, const char *overload)
{
    pare_model *model = body->model;
    if (function_find(model, domain, body->name, overload)) {
        model_fail(model, "the function \"%s\" is defined twice", body->name);
        return false;
    }

    struct function function = {.domain = canonical_domain(domain),
                                .overload = overload ? overload : ""};
    body->function = arena_copy(&model->arena, &function, sizeof function);
    if (!body->function || !list_push(&model->functions, &model->arena, body))
        return false;
    if (!table_add(&model->function_table, hash_key(key_of(body)), body))
        model_no_memory(model);
    return !model_has_failed(model);
}

pare_graph *function_new(pare_model *model, const char *domain, const char *name,
                         const char *overload)
{
    pare_graph *body = graph_new(model, name);
    return body && function_register(body, domain, overload) ? body : NULL;
}

int function_depth(const struct function *function)
{
    /* `as-function` may put a call of its function into one that called none. */
    int height = function->is_sealed && function->height == 1 ? 0 : function->height;
    return (MAX_NESTING + 1 - height) * (MAX_NESTING + 1);
}

static void tie_calls(pare_model *model)
{
    for (size_t i = 0; i < model->opcode_list.count; i++) {
        struct opcode *opcode = model->opcode_list.items[i];
        opcode->function = function_find(model, opcode->domain, opcode->name, opcode->overload);
    }
}

void model_purge_functions(pare_model *model)
{
    size_t kept = 0;
    for (size_t i = 0; i < model->functions.count; i++) {
        pare_graph *body = model->functions.items[i];
        if (body->function->is_removed)
            table_remove(&model->function_table, hash_key(key_of(body)), body);
        else
            model->functions.items[kept++] = body;
    }
    model->functions.count = kept;
    tie_calls(model);
}

struct measurement {
    int callers; /* on the way here */
    int height;
};

static pare_status measure_function(pare_graph *body, int callers);

static pare_status measure_calls(pare_graph *graph, void *data)
{
    struct measurement *measurement = data;
    for (pare_node *node = graph->first; node; node = node->next) {
        pare_graph *callee = node->opcode->function;
        if (!callee)
            continue;
        if (measure_function(callee, measurement->callers + 1))
            return PARE_FAILED;
        if (callee->function->height >= measurement->height)
            measurement->height = callee->function->height + 1;
    }
    return PARE_OK;
}

static pare_status measure_function(pare_graph *body, int callers)
{
    pare_model *model = body->model;
    struct function *function = body->function;
    if (function->height == MEASURING)
        return model_fail(model, "the function \"%s\" calls itself", body->name);
    if (callers + (function->height > 0 ? function->height : 1) > MAX_NESTING)
        return model_fail(model, "functions call each other more than %d deep, at \"%s\"",
                          MAX_NESTING, body->name);
    if (function->height > 0)
        return PARE_OK;

    struct measurement measurement = {callers, 1};
    function->height = MEASURING;
    if (pare_walk_graph(body, measure_calls, &measurement) != PARE_OK)
        return PARE_FAILED;
    function->height = measurement.height;
    return PARE_OK;
}

static void set_omitted(pare_value *input, bool may_be_omitted)
{
    if (input->may_be_omitted == may_be_omitted)
        return;

    input->may_be_omitted = may_be_omitted;
    for (pare_use *use = input->uses; use; use = use->next) {
        if (use->node)
            use->node->reads_omitted = may_be_omitted;
    }
}

static pare_status mark_omissions(pare_graph *graph, void *data)
{
    (void)data;
    for (pare_node *node = graph->first; node; node = node->next) {
        pare_graph *callee = node->opcode->function;
        for (size_t i = 0; callee && i < callee->input_count; i++) {
            const pare_value *argument = pare_node_input(node, i);
            if (!argument || argument->may_be_omitted)
                set_omitted(callee->inputs[i], true);
        }
    }
    return PARE_OK;
}

void model_find_omissions(pare_model *model)
{
    const struct list *functions = &model->functions;
    if (functions->count == 0)
        return;

    for (size_t i = 0; i < functions->count; i++) {
        const pare_graph *body = functions->items[i];
        for (size_t j = 0; j < body->input_count; j++)
            set_omitted(body->inputs[j], false);
    }

    /* An omission passes from caller to callee, so the highest come first. */
    pare_walk_graph(model->graph, mark_omissions, NULL);
    for (int height = MAX_NESTING; height > 0; height--) {
        for (size_t i = 0; i < functions->count; i++) {
            pare_graph *body = functions->items[i];
            if (body->function->height == height)
                pare_walk_graph(body, mark_omissions, NULL);
        }
    }
}

static pare_status set_depth(pare_graph *graph, void *data)
{
    (void)data;
    if (graph->owner)
        graph->depth = graph->owner->graph->depth + 1;
    else if (graph->function)
        graph->depth = function_depth(graph->function);
    return PARE_OK;
}

bool model_link_functions(pare_model *model)
{
    tie_calls(model);
    for (size_t i = 0; i < model->functions.count; i++) {
        if (measure_function(model->functions.items[i], 0) != PARE_OK)
            return false;
    }

    pare_walk_model(model, set_depth, NULL);
    model_find_omissions(model);
    return true;
}

size_t pare_model_function_count(const pare_model *model)
{
    return model ? model->functions.count : 0;
}

pare_graph *pare_model_function(const pare_model *model, size_t index)
{
    return index < pare_model_function_count(model) ? model->functions.items[index] : NULL;
}
