/* Writing the model, its graphs, functions and nodes. */
#include "io/write.h"

#include <string.h>

/* Most attributes and declarations are as they were read, and so take no more memory. */
void *write_draft(struct writer *writer, const ProtobufCMessage *draft, const void *origin)
{
    size_t size = draft->descriptor->sizeof_message;
    if (origin && memcmp(draft, origin, size) == 0)
        return (void *)origin;
    return arena_copy(&writer->arena, draft, size);
}

/* Gives a value of a node or a graph. */
typedef const pare_value *value_at_fn(const void *holder, size_t index);

static const pare_value *node_input_at(const void *node, size_t index)
{
    return ((const pare_node *)node)->inputs[index].value;
}

static const pare_value *node_output_at(const void *node, size_t index)
{
    return ((const pare_node *)node)->outputs[index];
}

static const pare_value *graph_input_at(const void *graph, size_t index)
{
    return pare_graph_input(graph, index);
}

static const pare_value *graph_output_at(const void *graph, size_t index)
{
    return pare_graph_output(graph, index);
}

static char *name_or_empty(const pare_value *value)
{
    return (char *)(value ? value->name : "");
}

/* Makes a list of names that of these values, unless it is that already. */
static bool write_names(struct writer *writer, const void *holder, value_at_fn *value_at,
                        size_t count, char ***names, size_t *name_count)
{
    bool is_same = *name_count == count;
    for (size_t i = 0; is_same && i < count; i++)
        is_same = strcmp((*names)[i], name_or_empty(value_at(holder, i))) == 0;
    if (is_same)
        return true;

    *name_count = count;
    *names = arena_array(&writer->arena, count, sizeof(char *));
    for (size_t i = 0; *names && i < count; i++)
        (*names)[i] = name_or_empty(value_at(holder, i));
    return *names != NULL;
}

/* The default domain keeps the spelling that it had. */
static char *domain_for(const char *domain, char *before)
{
    return strcmp(domain, canonical_domain(before)) == 0 ? before : text_for(domain, NULL);
}

static bool write_node_attributes(struct writer *writer, const pare_node *node,
                                  Onnx__NodeProto *proto)
{
    size_t count = node->attribute_count;
    Onnx__AttributeProto **attributes =
        count > 0 ? write_attributes(writer, node->attributes, count) : NULL;
    bool is_same = proto->n_attribute == count;
    for (size_t i = 0; attributes && is_same && i < count; i++)
        is_same = attributes[i] == proto->attribute[i];
    if (!is_same) {
        proto->n_attribute = count;
        proto->attribute = attributes;
    }
    return attributes || count == 0;
}

/* Moves the overload of a function, or of a call, into its name if the writer is to do so. */
static bool avoid_overload(struct writer *writer, const pare_graph *function, char **name,
                           char **overload)
{
    if (!writer->avoids_overloads || !function || !*function->function->overload)
        return true;
    const char *domain = function->function->domain;
    *name = arena_printf(&writer->arena, "%s/overload %s", *name, *overload);
    while (*name && function_find(writer->model, domain, *name, ""))
        *name = arena_printf(&writer->arena, "_%s", *name);
    *overload = NULL;
    return *name != NULL;
}

static bool write_node(struct writer *writer, const pare_node *node, struct packed_list *nodes)
{
    Onnx__NodeProto proto = ONNX__NODE_PROTO__INIT;
    if (node->origin)
        memcpy(&proto, node->origin, sizeof proto);
    proto.name = text_for(node->name, proto.name);
    proto.op_type = text_for(node->opcode->name, proto.op_type);
    proto.domain = domain_for(node->opcode->domain, proto.domain);
    proto.overload = text_for(node->opcode->overload, proto.overload);

    bool is_written =
        avoid_overload(writer, node->opcode->function, &proto.op_type, &proto.overload) &&
        write_names(writer, node, node_input_at, node->input_count, &proto.input, &proto.n_input) &&
        write_names(writer, node, node_output_at, node->output_count, &proto.output,
                    &proto.n_output) &&
        write_node_attributes(writer, node, &proto) && write_sharding(writer, node->origin, &proto);
    return is_written && packed_list_add(writer, nodes, &proto.base);
}

static bool write_nodes(struct writer *writer, const pare_graph *graph, Onnx__NodeProto ***protos,
                        size_t *count)
{
    struct packed_list nodes = {0};
    if (!packed_list_reserve(writer, &nodes, graph->node_count))
        return false;
    for (const pare_node *node = graph->first; node; node = node->next) {
        if (!write_node(writer, node, &nodes))
            return false;
    }
    *protos = (Onnx__NodeProto **)(void *)nodes.entries;
    *count = nodes.count;
    return true;
}

static Onnx__TensorProto *write_dense(struct writer *writer, const pare_value *value)
{
    const struct value_origin *origin = value->origin;
    writer->keeps_inside = graph_top(value->graph)->function != NULL;
    Onnx__TensorProto *proto =
        write_tensor(writer, value->initializer, origin ? origin->initializer : NULL);
    writer->keeps_inside = false;
    if (proto)
        proto->name = (char *)value->name;
    return proto;
}

static Onnx__SparseTensorProto *write_sparse(struct writer *writer, const pare_value *value)
{
    const struct value_origin *origin = value->origin;
    if (!origin || !origin->sparse) {
        model_fail(writer->model, "the initializer \"%s\" has no data", value->name);
        return NULL;
    }
    Onnx__SparseTensorProto *proto = write_carried(writer, origin->sparse);
    if (proto)
        proto->values->name = (char *)value->name;
    return proto;
}

static bool write_initializers(struct writer *writer, const pare_graph *graph,
                               Onnx__GraphProto *proto)
{
    struct list dense = {0};
    struct list sparse = {0};
    for (pare_value *value = graph->first_initializer; value; value = value->next_initializer) {
        bool is_listed = value->initializer
                             ? list_push(&dense, &writer->arena, write_dense(writer, value))
                             : list_push(&sparse, &writer->arena, write_sparse(writer, value));
        if (!is_listed)
            return false;
    }
    proto->initializer = (Onnx__TensorProto **)dense.items;
    proto->n_initializer = dense.count;
    proto->sparse_initializer = (Onnx__SparseTensorProto **)sparse.items;
    proto->n_sparse_initializer = sparse.count;
    return true;
}

/* An unchanged model keeps its declarations as they were: in their order, and with those that are
 * repeated or speak of no value. */
static bool keeps_declarations(const pare_graph *graph)
{
    return graph->origin && !graph->model->is_changed;
}

/* Replaces the origin's `value_info`. */
static bool write_declarations(struct writer *writer, const pare_graph *graph,
                               Onnx__ValueInfoProto ***protos, size_t *count)
{
    struct packed_list list = {0};
    bool is_written = keeps_declarations(graph) || write_value_info(writer, graph, &list);
    for (size_t i = 0; is_written && keeps_declarations(graph) && i < *count; i++)
        is_written = packed_list_add(writer, &list, &(*protos)[i]->base);
    *protos = (Onnx__ValueInfoProto **)(void *)list.entries;
    *count = list.count;
    return is_written;
}

Onnx__GraphProto *write_graph(struct writer *writer, const pare_graph *graph)
{
    Onnx__GraphProto *proto =
        message_start(&writer->arena, &onnx__graph_proto__descriptor, graph->origin);
    if (!proto || !write_initializers(writer, graph, proto) ||
        !write_nodes(writer, graph, &proto->node, &proto->n_node) ||
        !write_declarations(writer, graph, &proto->value_info, &proto->n_value_info))
        return NULL;

    proto->base.descriptor = writer->graph_descriptor;
    proto->name = text_for(graph->name, proto->name);
    if (keeps_declarations(graph))
        return proto;
    bool is_written =
        write_interface(writer, graph, proto) && write_quantization(writer, graph, proto);
    return is_written ? proto : NULL;
}

static bool write_opsets(struct writer *writer, const struct list *opsets,
                         Onnx__OperatorSetIdProto ***protos, size_t *count)
{
    *count = opsets->count;
    *protos = arena_array(&writer->arena, opsets->count, sizeof(Onnx__OperatorSetIdProto *));
    for (size_t i = 0; *protos && i < opsets->count; i++) {
        const struct opset *opset = opsets->items[i];
        Onnx__OperatorSetIdProto *proto =
            message_start(&writer->arena, &onnx__operator_set_id_proto__descriptor, opset->origin);
        if (!proto)
            return false;
        if (!opset->origin)
            proto->domain = (char *)opset->domain;
        proto->has_version |= !opset->origin || opset->version != 0;
        proto->version = opset->version;
        (*protos)[i] = proto;
    }
    return *protos != NULL;
}

static bool write_signature(struct writer *writer, const pare_graph *body,
                            Onnx__FunctionProto *proto)
{
    const struct function *function = body->function;
    proto->name = text_for(body->name, proto->name);
    proto->domain =
        body->origin ? domain_for(function->domain, proto->domain) : (char *)function->domain;
    proto->overload = text_for(function->overload, proto->overload);
    if (function->is_sealed && !body->origin) {
        proto->has_doc_string = true;
        proto->doc_string = bytes_of_text(SEALED_MARK);
    }

    proto->n_attribute = function->parameters.count;
    proto->attribute = (char **)function->parameters.items;
    proto->n_attribute_proto = function->defaults.count;
    writer->keeps_inside = true;
    proto->attribute_proto = write_attributes(writer, (pare_attribute **)function->defaults.items,
                                              function->defaults.count);
    writer->keeps_inside = false;
    return proto->attribute_proto && avoid_overload(writer, body, &proto->name, &proto->overload) &&
           write_names(writer, body, graph_input_at, body->input_count, &proto->input,
                       &proto->n_input) &&
           write_names(writer, body, graph_output_at, body->output_count, &proto->output,
                       &proto->n_output);
}

static Onnx__FunctionProto *write_function(struct writer *writer, const pare_graph *body)
{
    Onnx__FunctionProto *proto =
        message_start(&writer->arena, &onnx__function_proto__descriptor, body->origin);
    if (!proto || !write_signature(writer, body, proto) ||
        !write_opsets(writer, &body->function->opsets, &proto->opset_import,
                      &proto->n_opset_import) ||
        !write_nodes(writer, body, &proto->node, &proto->n_node) ||
        !write_declarations(writer, body, &proto->value_info, &proto->n_value_info))
        return NULL;

    proto->base.descriptor = writer->function_descriptor;
    return proto;
}

static bool write_functions(struct writer *writer, Onnx__ModelProto *proto)
{
    const struct list *bodies = &writer->model->functions;
    struct list functions = {0};
    for (size_t i = 0; i < bodies->count; i++)
        if (!list_push(&functions, &writer->arena, write_function(writer, bodies->items[i])))
            return false;
    proto->functions = (Onnx__FunctionProto **)functions.items;
    proto->n_functions = functions.count;
    return true;
}

static bool write_training(struct writer *writer, Onnx__ModelProto *proto)
{
    struct list steps = {0};
    for (size_t i = 0; i < proto->n_training_info; i++)
        if (!list_push(&steps, &writer->arena, write_carried(writer, proto->training_info[i])))
            return false;
    proto->training_info = (Onnx__TrainingInfoProto **)steps.items;
    return true;
}

Onnx__ModelProto *write_model(struct writer *writer)
{
    const pare_model *model = writer->model;
    Onnx__ModelProto *proto = message_start(&writer->arena, &onnx__model_proto__descriptor,
                                            model->source ? model->source->proto : NULL);
    writer->graph_descriptor = with_packed_lists(writer, &onnx__graph_proto__descriptor);
    writer->function_descriptor = with_packed_lists(writer, &onnx__function_proto__descriptor);
    if (writer->arena.failed)
        return NULL;

    proto->has_ir_version = true;
    proto->ir_version = model->ir_version;
    proto->graph = write_graph(writer, model->graph);
    bool is_written =
        proto->graph && write_functions(writer, proto) && write_training(writer, proto) &&
        write_opsets(writer, &model->opsets, &proto->opset_import, &proto->n_opset_import);
    return is_written && !writer->arena.failed ? proto : NULL;
}
