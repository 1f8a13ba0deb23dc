/* Reading graphs and function bodies.
 *
 * All of a graph's values are defined before any counts as missing, so the nodes may come in any
 * order.
 */
#include "io/read.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* These lists are searched by name, again and again, so their lengths are bounded. */
enum { MAX_OPSETS = 4096, MAX_ATTRIBUTES = 1024 };

static bool check_attribute_count(pare_model *model, const char *owner, size_t count)
{
    if (count > MAX_ATTRIBUTES)
        model_fail(model, "\"%s\" has %zu attributes; the limit is %d", owner, count,
                   MAX_ATTRIBUTES);
    return count <= MAX_ATTRIBUTES;
}

static bool has_name(const void *item, const void *key)
{
    return strcmp(((const pare_value *)item)->name, key) == 0;
}

static pare_value *find_local(const struct scope *scope, const char *name)
{
    name = text_or_empty(name);
    return table_find(&scope->values, hash_text(0, name), has_name, name);
}

static pare_value *find_visible(const struct scope *scope, const char *name)
{
    uint64_t hash = hash_text(0, name);
    pare_value *value = NULL;
    for (; scope && !value; scope = scope->outer)
        value = table_find(&scope->values, hash, has_name, name);
    return value;
}

static const char *kind_of_scope(const struct scope *scope)
{
    return scope->graph->function ? "function" : "graph";
}

static bool refuse_second_definition(const struct scope *scope, const char *name)
{
    model_fail(scope->model, "the value \"%s\" is defined twice in the %s \"%s\"", name,
               kind_of_scope(scope), scope->graph->name);
    return false;
}

static bool define(struct scope *scope, pare_value *value)
{
    if (!value)
        return false;
    if (!*value->name) {
        model_fail(scope->model, "an input or initializer of the %s \"%s\" has no name",
                   kind_of_scope(scope), scope->graph->name);
        return false;
    }

    uint64_t hash = hash_text(0, value->name);
    if (table_find(&scope->values, hash, has_name, value->name))
        return refuse_second_definition(scope, value->name);
    return table_add(&scope->values, hash, value) || model_no_memory(scope->model) == PARE_OK;
}

static pare_value *define_new(struct scope *scope, const char *name)
{
    pare_value *value = value_new(scope->graph, text_or_empty(name));
    return define(scope, value) ? value : NULL;
}

static struct value_origin *origin_of(pare_value *value)
{
    if (!value->origin) {
        struct value_origin origin = {.name = value->name};
        value->origin = arena_copy(&value->graph->model->arena, &origin, sizeof origin);
    }
    return value->origin;
}

/* The first declaration that gives a type holds. */
static struct value_origin *declare(pare_value *value, const Onnx__ValueInfoProto *proto)
{
    if (!value->declared)
        value->declared = read_type(value->graph->model, proto->type);
    return origin_of(value);
}

static pare_value **new_value_list(const struct scope *scope, size_t count)
{
    return arena_array(&scope->model->arena, count, sizeof(pare_value *));
}

static bool read_inputs(struct scope *scope, const Onnx__GraphProto *proto)
{
    pare_value **inputs = new_value_list(scope, proto->n_input);
    for (size_t i = 0; inputs && i < proto->n_input; i++) {
        inputs[i] = define_new(scope, proto->input[i]->name);
        struct value_origin *origin = inputs[i] ? declare(inputs[i], proto->input[i]) : NULL;
        if (!origin)
            return false;
        origin->input = proto->input[i];
        inputs[i]->type = inputs[i]->declared;
    }
    return inputs && graph_set_inputs(scope->graph, inputs, proto->n_input);
}

/* An initializer is a new value, or the default of an input. */
static struct value_origin *add_initializer(struct scope *scope, const char *name,
                                            const pare_tensor *tensor)
{
    pare_value *value = find_local(scope, name);
    if (value && value->is_initializer) {
        refuse_second_definition(scope, name);
        return NULL;
    }
    if (!value)
        value = define_new(scope, name);
    if (!value)
        return NULL;

    graph_add_initializer(scope->graph, value, tensor);
    if (pare_value_constant(value))
        value->type = type_of_tensor(scope->model, tensor);
    return origin_of(value);
}

static bool read_initializers(struct scope *scope, const Onnx__GraphProto *proto)
{
    for (size_t i = 0; i < proto->n_initializer; i++) {
        Onnx__TensorProto *dense = proto->initializer[i];
        const pare_tensor *tensor = read_tensor(scope->model, dense, "");
        struct value_origin *origin = tensor ? add_initializer(scope, dense->name, tensor) : NULL;
        if (!origin)
            return false;
        origin->initializer = dense;
    }
    for (size_t i = 0; i < proto->n_sparse_initializer; i++) {
        Onnx__SparseTensorProto *sparse = proto->sparse_initializer[i];
        const char *name = sparse->values ? sparse->values->name : NULL;
        struct value_origin *origin = add_initializer(scope, name, NULL);
        if (!origin || !read_carried(scope->model, sparse, origin->name))
            return false;
        origin->sparse = sparse;
    }
    return true;
}

static bool define_node(struct scope *scope, Onnx__NodeProto *proto)
{
    int version = pare_graph_opset(scope->graph, proto->domain);
    struct opcode *opcode =
        model_opcode(scope->model, proto->domain, proto->op_type, proto->overload, version);
    pare_node *node = node_new(scope->graph, opcode, proto->n_input, proto->n_output);
    if (!node)
        return false;

    opcode->was_read = true;
    node->name = text_or_empty(proto->name);
    node->origin = proto;
    graph_insert(scope->graph, node, NULL);
    /* Most inputs were defined just now, and are still in the processor's cache. */
    for (size_t i = 0; i < proto->n_input; i++)
        node->inputs[i].value = find_local(scope, proto->input[i]);
    for (size_t i = 0; i < proto->n_output; i++)
        if (*proto->output[i] && !define(scope, node_add_output(node, i, proto->output[i])))
            return false;
    return true;
}

static bool connect_node(const struct scope *scope, pare_node *node)
{
    const Onnx__NodeProto *proto = node->origin;
    for (size_t i = 0; i < proto->n_input; i++) {
        pare_value *value = node->inputs[i].value;
        if (!value && !*proto->input[i])
            continue;
        if (!value)
            value = find_visible(scope, proto->input[i]);
        if (!value) {
            model_fail(scope->model, "the %s node \"%s\" reads \"%s\", which is not defined",
                       node->opcode->name, pare_node_label(node), proto->input[i]);
            return false;
        }
        use_link(&node->inputs[i], value);
    }

    if (!check_attribute_count(scope->model, pare_node_label(node), proto->n_attribute))
        return false;
    pare_attribute **attributes =
        arena_array(&scope->model->arena, proto->n_attribute, sizeof(pare_attribute *));
    if (!attributes)
        return false;
    for (size_t i = 0; i < proto->n_attribute; i++) {
        attributes[i] = read_attribute(scope, node, proto->attribute[i]);
        if (!attributes[i])
            return false;
    }
    node_set_attributes(node, attributes, proto->n_attribute);
    return true;
}

static bool read_nodes(struct scope *scope, Onnx__NodeProto **protos, size_t count)
{
    if (!table_reserve(&scope->values, count))
        return model_no_memory(scope->model) == PARE_OK;
    for (size_t i = 0; i < count; i++)
        if (!define_node(scope, protos[i]))
            return false;
    for (pare_node *node = scope->graph->first; node; node = node->next)
        if (!connect_node(scope, node))
            return false;
    return true;
}

static pare_value *find_output(const struct scope *scope, const char *name)
{
    pare_value *value = find_visible(scope, text_or_empty(name));
    if (!value)
        model_fail(scope->model, "the output \"%s\" of the %s \"%s\" is not defined",
                   text_or_empty(name), kind_of_scope(scope), scope->graph->name);
    return value;
}

static bool read_outputs(const struct scope *scope, const Onnx__GraphProto *proto)
{
    pare_value **outputs = new_value_list(scope, proto->n_output);
    for (size_t i = 0; outputs && i < proto->n_output; i++) {
        outputs[i] = find_output(scope, proto->output[i]->name);
        if (!outputs[i])
            return false;
        if (outputs[i]->graph != scope->graph)
            continue;
        struct value_origin *origin = declare(outputs[i], proto->output[i]);
        if (!origin)
            return false;
        if (!origin->output)
            origin->output = proto->output[i];
    }
    return outputs && graph_set_outputs(scope->graph, outputs, proto->n_output);
}

static bool read_value_info(const struct scope *scope, Onnx__ValueInfoProto **protos, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        pare_value *value = find_local(scope, protos[i]->name);
        struct value_origin *origin = value ? declare(value, protos[i]) : NULL;
        if (origin && !origin->info)
            origin->info = protos[i];
    }
    return !model_has_failed(scope->model);
}

/* The writer follows annotated values by their origins, so any of them may need one. */
static bool prepare_annotations(const struct scope *scope, const Onnx__GraphProto *proto)
{
    if (proto->n_quantization_annotation == 0)
        return true;
    for (const pare_node *node = scope->graph->first; node; node = node->next)
        for (size_t i = 0; i < node->output_count; i++)
            if (node->outputs[i] && !origin_of(node->outputs[i]))
                return false;
    return true;
}

pare_graph *read_graph(pare_model *model, Onnx__GraphProto *proto, const struct scope *outer,
                       pare_node *owner)
{
    pare_graph *graph = graph_new(model, proto->name);
    if (!graph)
        return NULL;
    graph->owner = owner;
    graph->origin = proto;

    struct scope scope = {.model = model, .graph = graph, .outer = outer};
    bool is_read = read_inputs(&scope, proto) && read_initializers(&scope, proto) &&
                   read_nodes(&scope, proto->node, proto->n_node) && read_outputs(&scope, proto) &&
                   read_value_info(&scope, proto->value_info, proto->n_value_info) &&
                   prepare_annotations(&scope, proto);
    table_free(&scope.values);
    return is_read ? graph : NULL;
}

bool read_opsets(pare_model *model, struct list *opsets, Onnx__OperatorSetIdProto **protos,
                 size_t count)
{
    if (count > MAX_OPSETS) {
        model_fail(model, "%zu opsets are imported; the limit is %d", count, MAX_OPSETS);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (protos[i]->version < 0 || protos[i]->version > INT_MAX) {
            model_fail(model, "the domain \"%s\" is imported with the impossible version %" PRId64,
                       text_or_empty(protos[i]->domain), protos[i]->version);
            return false;
        }
        struct opset *opset = opset_add(model, opsets, protos[i]->domain, (int)protos[i]->version);
        if (!opset)
            return false;
        opset->origin = protos[i];
    }
    return true;
}

static bool read_signature(struct scope *scope, const Onnx__FunctionProto *proto)
{
    struct function *function = scope->graph->function;
    struct arena *arena = &scope->model->arena;
    if (!check_attribute_count(scope->model, scope->graph->name,
                               proto->n_attribute + proto->n_attribute_proto))
        return false;
    for (size_t i = 0; i < proto->n_attribute; i++)
        if (!list_push(&function->parameters, arena, proto->attribute[i]))
            return false;
    for (size_t i = 0; i < proto->n_attribute_proto; i++)
        if (!list_push(&function->defaults, arena,
                       read_attribute(scope, NULL, proto->attribute_proto[i])))
            return false;

    pare_value **inputs = new_value_list(scope, proto->n_input);
    for (size_t i = 0; inputs && i < proto->n_input; i++) {
        inputs[i] = define_new(scope, proto->input[i]);
        if (!inputs[i])
            return false;
    }
    return inputs && graph_set_inputs(scope->graph, inputs, proto->n_input);
}

static bool read_results(const struct scope *scope, const Onnx__FunctionProto *proto)
{
    pare_value **outputs = new_value_list(scope, proto->n_output);
    for (size_t i = 0; outputs && i < proto->n_output; i++) {
        outputs[i] = find_output(scope, proto->output[i]);
        if (!outputs[i])
            return false;
    }
    return outputs && graph_set_outputs(scope->graph, outputs, proto->n_output);
}

static bool is_sealed(const Onnx__FunctionProto *proto)
{
    ProtobufCBinaryData start = proto->doc_string;
    start.len = smaller_size(start.len, strlen(SEALED_MARK));
    return bytes_are(start, SEALED_MARK);
}

bool read_function(pare_model *model, Onnx__FunctionProto *proto)
{
    pare_graph *body = function_new(model, proto->domain, proto->name, proto->overload);
    if (!body)
        return false;
    body->origin = proto;
    body->function->is_sealed = is_sealed(proto);

    struct scope scope = {.model = model, .graph = body};
    bool is_read =
        read_opsets(model, &body->function->opsets, proto->opset_import, proto->n_opset_import) &&
        read_signature(&scope, proto) && read_nodes(&scope, proto->node, proto->n_node) &&
        read_results(&scope, proto) &&
        read_value_info(&scope, proto->value_info, proto->n_value_info);
    table_free(&scope.values);
    return is_read;
}
