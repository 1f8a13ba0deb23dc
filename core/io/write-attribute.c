/* Writing attributes. */
#include "io/write.h"

#include <math.h>
#include <string.h>

static ProtobufCBinaryData bytes_of_string(struct byte_string string)
{
    return (ProtobufCBinaryData){string.length, (uint8_t *)string.bytes};
}

/* A zero that the origin left out stays left out. */
static void write_single(const pare_attribute *attribute, Onnx__AttributeProto *proto)
{
    bool is_new = !attribute->origin;
    if (attribute->kind == PARE_ATTRIBUTE_FLOAT) {
        proto->f = attribute->floats[0];
        proto->has_f |= is_new || proto->f != 0 || signbit(proto->f);
    } else if (attribute->kind == PARE_ATTRIBUTE_INT) {
        proto->i = attribute->ints[0];
        proto->has_i |= is_new || proto->i != 0;
    } else {
        proto->s = bytes_of_string(attribute->strings[0]);
        proto->has_s |= is_new || proto->s.len > 0;
    }
}

static bool write_strings(struct writer *writer, const pare_attribute *attribute,
                          Onnx__AttributeProto *proto)
{
    proto->n_strings = attribute->count;
    proto->strings = arena_array(&writer->arena, attribute->count, sizeof *proto->strings);
    for (size_t i = 0; proto->strings && i < attribute->count; i++)
        proto->strings[i] = bytes_of_string(attribute->strings[i]);
    return proto->strings != NULL;
}

static bool write_tensors(struct writer *writer, const pare_attribute *attribute,
                          Onnx__TensorProto **protos)
{
    for (size_t i = 0; protos && i < attribute->count; i++) {
        protos[i] = write_tensor(writer, attribute->tensors[i], NULL);
        if (!protos[i])
            return false;
    }
    return protos != NULL;
}

static bool write_graphs(struct writer *writer, const pare_attribute *attribute,
                         Onnx__GraphProto **protos)
{
    for (size_t i = 0; protos && i < attribute->count; i++) {
        protos[i] = write_graph(writer, attribute->graphs[i]);
        if (!protos[i])
            return false;
    }
    return protos != NULL;
}

static bool write_content(struct writer *writer, const pare_attribute *attribute,
                          Onnx__AttributeProto *proto)
{
    size_t count = attribute->count;
    switch (attribute->kind) {
    case PARE_ATTRIBUTE_FLOAT:
    case PARE_ATTRIBUTE_INT:
    case PARE_ATTRIBUTE_STRING:
        write_single(attribute, proto);
        return true;
    case PARE_ATTRIBUTE_FLOATS:
        proto->n_floats = count;
        proto->floats = count > 0 ? (float *)attribute->floats : NULL;
        return true;
    case PARE_ATTRIBUTE_INTS:
        proto->n_ints = count;
        proto->ints = count > 0 ? (int64_t *)attribute->ints : NULL;
        return true;
    case PARE_ATTRIBUTE_STRINGS:
        return write_strings(writer, attribute, proto);
    case PARE_ATTRIBUTE_TENSOR:
        return write_tensors(writer, attribute, &proto->t);
    case PARE_ATTRIBUTE_TENSORS:
        proto->n_tensors = count;
        proto->tensors = arena_array(&writer->arena, count, sizeof(Onnx__TensorProto *));
        return write_tensors(writer, attribute, proto->tensors);
    case PARE_ATTRIBUTE_GRAPH:
        return write_graphs(writer, attribute, &proto->g);
    case PARE_ATTRIBUTE_GRAPHS:
        proto->n_graphs = count;
        proto->graphs = arena_array(&writer->arena, count, sizeof(Onnx__GraphProto *));
        return write_graphs(writer, attribute, proto->graphs);
    default:
        return true; /* no pass makes the other kinds, so the origin has it */
    }
}

/* Whether the IR leaves the content, which may have tensors in it, to the origin. */
static bool is_carried(const pare_attribute *attribute)
{
    return attribute->kind == PARE_ATTRIBUTE_UNDEFINED ||
           attribute->kind == PARE_ATTRIBUTE_SPARSE_TENSOR ||
           attribute->kind == PARE_ATTRIBUTE_SPARSE_TENSORS;
}

static Onnx__AttributeProto *write_attribute(struct writer *writer, const pare_attribute *attribute)
{
    const Onnx__AttributeProto *origin = attribute->origin;
    if (origin && is_carried(attribute)) {
        origin = write_carried(writer, origin);
        if (!origin)
            return NULL;
    }

    Onnx__AttributeProto proto = ONNX__ATTRIBUTE_PROTO__INIT;
    if (origin) {
        memcpy(&proto, origin, sizeof proto);
    } else {
        proto.has_type = true;
        proto.type = (int32_t)attribute->kind;
    }
    proto.name = text_for(attribute->name, proto.name);
    proto.ref_attr_name = text_for(attribute->reference, proto.ref_attr_name);
    if (!attribute->reference && !write_content(writer, attribute, &proto))
        return NULL;
    return write_draft(writer, &proto.base, origin);
}

Onnx__AttributeProto **write_attributes(struct writer *writer, pare_attribute *const *attributes,
                                        size_t count)
{
    Onnx__AttributeProto **protos =
        arena_array(&writer->arena, count, sizeof(Onnx__AttributeProto *));
    for (size_t i = 0; protos && i < count; i++) {
        protos[i] = write_attribute(writer, attributes[i]);
        if (!protos[i])
            return NULL;
    }
    return protos;
}
