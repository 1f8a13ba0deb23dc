/* The model: its lifetime, its first failure, its opsets and its opcodes. */
#include "base/error.h"
#include "ir/ir.h"

#include <stdlib.h>
#include <string.h>

pare_model *model_new(void)
{
    pare_model *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;

    pthread_mutex_init(&model->failure_lock, NULL);
    model->dims = dim_pool_new(&model->arena);
    if (!model->dims) {
        model_destroy(model);
        return NULL;
    }
    return model;
}

void model_destroy(pare_model *model)
{
    if (!model)
        return;

    tensor_free_all(model);
    if (model->dims)
        dim_pool_free(model->dims);
    table_free(&model->types);
    table_free(&model->opcodes);
    table_free(&model->function_table);
    arena_free(&model->arena);
    pare_error_free(model->failure);
    pthread_mutex_destroy(&model->failure_lock);
    free(model);
}

pare_status model_fail(pare_model *model, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&model->failure_lock);
    /* Whatever goes wrong after an allocation has failed follows from that. */
    if (model->arena.failed)
        error_no_memory(&model->failure);
    else
        error_vset(&model->failure, format, arguments);
    model->has_failed = true;
    pthread_mutex_unlock(&model->failure_lock);
    va_end(arguments);
    return PARE_FAILED;
}

pare_status model_no_memory(pare_model *model)
{
    return model_fail(model, "out of memory");
}

bool model_has_failed(const pare_model *model)
{
    return model->has_failed || model->arena.failed;
}

pare_status model_status(const pare_model *model, pare_error **error)
{
    if (model->has_failed)
        return error_set(error, "%s", pare_error_message(model->failure));
    return model->arena.failed ? error_no_memory(error) : PARE_OK;
}

const char *canonical_domain(const char *domain)
{
    return !domain || strcmp(domain, "ai.onnx") == 0 ? "" : domain;
}

static bool same_opcode(const void *item, const void *key)
{
    const struct opcode *a = item;
    const struct opcode *b = key;
    return a->version == b->version && strcmp(a->name, b->name) == 0 &&
           strcmp(a->domain, b->domain) == 0 && strcmp(a->overload, b->overload) == 0;
}

struct opcode *model_opcode(pare_model *model, const char *domain, const char *name,
                            const char *overload, int version)
{
    struct opcode key = {
        .domain = canonical_domain(domain),
        .name = name ? name : "",
        .overload = overload ? overload : "",
        .version = version,
    };
    uint64_t hash = hash_text(hash_text((uint64_t)version, key.name), key.domain);
    hash = hash_text(hash, key.overload);
    struct opcode *opcode = table_find(&model->opcodes, hash, same_opcode, &key);
    if (opcode)
        return opcode;

    key.function = function_find(model, key.domain, key.name, key.overload);
    key.domain = arena_text(&model->arena, key.domain);
    key.name = arena_text(&model->arena, key.name);
    key.overload = arena_text(&model->arena, key.overload);
    opcode = arena_copy(&model->arena, &key, sizeof key);
    if (model->arena.failed || !list_push(&model->opcode_list, &model->arena, opcode))
        return NULL;
    if (!table_add(&model->opcodes, hash, opcode)) {
        model_no_memory(model);
        return NULL;
    }
    return opcode;
}

/* Where a file imports a domain twice, onnx.checker and ONNX Runtime take the last. */
struct opset *opset_find(const struct list *opsets, const char *domain)
{
    domain = canonical_domain(domain);
    for (size_t i = opsets->count; i-- > 0;) {
        struct opset *opset = opsets->items[i];
        if (strcmp(opset->domain, domain) == 0)
            return opset;
    }
    return NULL;
}

struct opset *opset_add(pare_model *model, struct list *opsets, const char *domain, int version)
{
    struct opset added = {
        .domain = arena_text(&model->arena, canonical_domain(domain)),
        .version = version,
    };
    if (!added.domain)
        return NULL;

    struct opset *opset = arena_copy(&model->arena, &added, sizeof added);
    return list_push(opsets, &model->arena, opset) ? opset : NULL;
}

pare_graph *pare_model_graph(const pare_model *model)
{
    return model ? model->graph : NULL;
}

int64_t pare_model_ir_version(const pare_model *model)
{
    return model ? model->ir_version : 0;
}

size_t pare_model_opset_count(const pare_model *model)
{
    return model ? model->opsets.count : 0;
}

const char *pare_model_opset_domain(const pare_model *model, size_t index)
{
    if (index >= pare_model_opset_count(model))
        return NULL;

    const struct opset *opset = model->opsets.items[index];
    return opset->domain;
}

size_t pare_model_value_limit(const pare_model *model)
{
    return model ? model->value_count : 0;
}

pare_dim pare_dim_named(pare_model *model, const char *name)
{
    return model ? dim_named(model->dims, name) : pare_dim_unknown();
}
