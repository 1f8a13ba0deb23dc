#include "mutant.h"

#include <onnxpare/dtype.h>

#include <string.h>

enum { MAX_TENSOR_BYTES = 8192, MAX_DIM = 1024 };

static void repair_graph(struct mutant *mutant, Onnx__GraphProto *graph, struct list *scope);

/* Repeats the data, or cuts it short. The dims of an empty tensor may stay huge. */
static void repair_tensor(struct mutant *mutant, Onnx__TensorProto *tensor)
{
    if (!tensor || !tensor->has_raw_data)
        return;
    bool is_empty = false;
    for (size_t i = 0; i < tensor->n_dims; i++)
        is_empty = is_empty || tensor->dims[i] == 0;

    size_t bits = is_empty ? 0 : pare_dtype_bits((pare_dtype)tensor->data_type);
    for (size_t i = 0; i < tensor->n_dims; i++) {
        int64_t *dim = &tensor->dims[i];
        if (*dim < 0 || (!is_empty && (*dim > MAX_DIM || bits * *dim / 8 > MAX_TENSOR_BYTES)))
            *dim = 1;
        bits *= (size_t)*dim;
    }

    ProtobufCBinaryData old = tensor->raw_data;
    size_t size = (bits + 7) / 8;
    tensor->raw_data = (ProtobufCBinaryData){size, arena_alloc(&mutant->arena, size)};
    for (size_t i = 0; i < size && old.len > 0; i++)
        tensor->raw_data.data[i] = old.data[i % old.len];
}

static bool is_defined(const struct list *scope, const char *name)
{
    for (size_t i = 0; name && i < scope->count; i++) {
        if (strcmp(scope->items[i], name) == 0)
            return true;
    }
    return false;
}

static void define(struct mutant *mutant, struct list *scope, char **name)
{
    while (!*name || is_defined(scope, *name))
        *name = arena_printf(&mutant->arena, "v%zu", draw(mutant, 10000));
    if (**name)
        list_push(scope, &mutant->arena, *name);
}

static void use(struct mutant *mutant, const struct list *scope, char **name)
{
    if (scope->count > 0 && !is_defined(scope, *name))
        *name = draw(mutant, 2) ? scope->items[scope->count - 1] : draw_item(mutant, scope);
}

static void repair_node(struct mutant *mutant, Onnx__NodeProto *node, struct list *scope)
{
    for (size_t i = 0; i < node->n_input; i++) {
        if (*node->input[i])
            use(mutant, scope, &node->input[i]);
    }
    for (size_t i = 0; i < node->n_attribute; i++) {
        repair_tensor(mutant, node->attribute[i]->t);
        repair_graph(mutant, node->attribute[i]->g, scope);
    }
    for (size_t i = 0; i < node->n_output; i++)
        define(mutant, scope, &node->output[i]);
}

static void repair_graph(struct mutant *mutant, Onnx__GraphProto *graph, struct list *scope)
{
    if (!graph)
        return;
    size_t outer_count = scope->count;
    for (size_t i = 0; i < graph->n_initializer; i++) {
        repair_tensor(mutant, graph->initializer[i]);
        define(mutant, scope, &graph->initializer[i]->name);
    }
    for (size_t i = 0; i < graph->n_input; i++) {
        /* An input may share its name with an initializer. */
        if (!is_defined(scope, graph->input[i]->name))
            define(mutant, scope, &graph->input[i]->name);
    }
    for (size_t i = 0; i < graph->n_node; i++)
        repair_node(mutant, graph->node[i], scope);
    for (size_t i = 0; i < graph->n_output; i++)
        use(mutant, scope, &graph->output[i]->name);
    scope->count = outer_count;
}

static void repair_function(struct mutant *mutant, Onnx__FunctionProto *function)
{
    struct list scope = {0};
    for (size_t i = 0; i < function->n_input; i++)
        define(mutant, &scope, &function->input[i]);
    for (size_t i = 0; i < function->n_node; i++)
        repair_node(mutant, function->node[i], &scope);
    for (size_t i = 0; i < function->n_output; i++)
        use(mutant, &scope, &function->output[i]);
}

void repair(struct mutant *mutant)
{
    repair_graph(mutant, mutant->model->graph, &(struct list){0});
    for (size_t i = 0; i < mutant->model->n_functions; i++)
        repair_function(mutant, mutant->model->functions[i]);
}
