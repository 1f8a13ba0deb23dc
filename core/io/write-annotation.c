/* Quantization annotations and sharding specifications name values. They follow a value that is
 * renamed, and go when it does, so that they never name one that is not there. */
#include "io/write.h"

#include <string.h>

static const char *former_name(const pare_value *value)
{
    return ((const struct value_origin *)value->origin)->name;
}

static bool had_name(const void *item, const void *key)
{
    return bytes_are(*(const ProtobufCBinaryData *)key, former_name(item));
}

static bool index_value(const pare_value *value, void *index)
{
    if (!value->origin)
        return true;
    ProtobufCBinaryData name = bytes_of_text(former_name(value));
    return table_add(index, hash_bytes(0, name.data, name.len), (void *)value);
}

static const char *present_name(const struct table *index, ProtobufCBinaryData name)
{
    const pare_value *value =
        table_find(index, hash_bytes(0, name.data, name.len), had_name, &name);
    return value ? value->name : NULL;
}

/* NULL when a value that it names has gone. */
static Onnx__TensorAnnotation *follow_annotation(struct arena *arena, const struct table *index,
                                                 const Onnx__TensorAnnotation *origin)
{
    size_t count = origin->n_quant_parameter_tensor_names;
    Onnx__TensorAnnotation *proto = message_start(arena, origin->base.descriptor, origin);
    Onnx__StringStringEntryProto **entries = arena_array(arena, count, sizeof(void *));
    const char *name = present_name(index, bytes_of_text(text_or_empty(origin->tensor_name)));
    if (!proto || !entries || !name)
        return NULL;
    proto->tensor_name = (char *)name;
    proto->quant_parameter_tensor_names = entries;

    for (size_t i = 0; i < count; i++) {
        const Onnx__StringStringEntryProto *entry = origin->quant_parameter_tensor_names[i];
        const char *parameter = present_name(index, entry->value);
        entries[i] = message_start(arena, entry->base.descriptor, entry);
        if (!entries[i] || !parameter)
            return NULL;
        entries[i]->value = bytes_of_text(parameter);
    }
    return proto;
}

bool write_quantization(struct writer *writer, const pare_graph *graph, Onnx__GraphProto *proto)
{
    if (proto->n_quantization_annotation == 0)
        return true;

    struct table index = {0};
    struct list kept = {0};
    bool is_indexed = visit_values(graph, index_value, &index);
    for (size_t i = 0; is_indexed && i < proto->n_quantization_annotation; i++) {
        Onnx__TensorAnnotation *annotation =
            follow_annotation(&writer->arena, &index, proto->quantization_annotation[i]);
        if (annotation)
            list_push(&kept, &writer->arena, annotation);
    }
    table_free(&index);
    proto->quantization_annotation = (Onnx__TensorAnnotation **)kept.items;
    proto->n_quantization_annotation = kept.count;
    return is_indexed && !writer->arena.failed;
}

/* The name that the node now has where it had this one; NULL when it has none there. */
static char *name_in_place(const Onnx__NodeProto *origin, const Onnx__NodeProto *proto,
                           const char *name)
{
    for (size_t i = 0; i < origin->n_input && i < proto->n_input; i++)
        if (strcmp(origin->input[i], name) == 0 && *proto->input[i])
            return proto->input[i];
    for (size_t i = 0; i < origin->n_output && i < proto->n_output; i++)
        if (strcmp(origin->output[i], name) == 0 && *proto->output[i])
            return proto->output[i];
    return NULL;
}

static Onnx__NodeDeviceConfigurationProto *
follow_configuration(struct arena *arena, const Onnx__NodeProto *origin,
                     const Onnx__NodeProto *node, const Onnx__NodeDeviceConfigurationProto *before)
{
    struct list kept = {0};
    for (size_t i = 0; i < before->n_sharding_spec; i++) {
        Onnx__ShardingSpecProto *spec =
            message_start(arena, &onnx__sharding_spec_proto__descriptor, before->sharding_spec[i]);
        if (spec)
            spec->tensor_name = name_in_place(origin, node, text_or_empty(spec->tensor_name));
        if (spec && spec->tensor_name)
            list_push(&kept, arena, spec);
    }

    Onnx__NodeDeviceConfigurationProto *proto =
        message_start(arena, before->base.descriptor, before);
    if (proto) {
        proto->sharding_spec = (Onnx__ShardingSpecProto **)kept.items;
        proto->n_sharding_spec = kept.count;
    }
    return proto;
}

bool write_sharding(struct writer *writer, const Onnx__NodeProto *origin, Onnx__NodeProto *proto)
{
    size_t count = proto->n_device_configurations;
    if (count == 0 || !writer->model->is_changed)
        return true;

    proto->device_configurations = arena_array(&writer->arena, count, sizeof(void *));
    for (size_t i = 0; proto->device_configurations && i < count; i++)
        proto->device_configurations[i] =
            follow_configuration(&writer->arena, origin, proto, origin->device_configurations[i]);
    return !writer->arena.failed;
}
