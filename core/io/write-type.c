/* Writing what the file says of values: the inputs, the outputs and `value_info`. */
#include "io/write.h"

#include <string.h>

enum { FIRST_IR_WITH_FUNCTION_VALUE_INFO = 10, MAX_DIM_TEXT = 512 };
enum { TYPE_FIELD = 2 }; /* its number in a ValueInfoProto */

typedef Onnx__TensorShapeProto__Dimension dimension_proto;

static dimension_proto *write_dim(struct writer *writer, pare_dim dim,
                                  const dimension_proto *origin)
{
    dimension_proto *proto =
        message_start(&writer->arena, &onnx__tensor_shape_proto__dimension__descriptor, origin);
    if (!proto)
        return NULL;

    int64_t number;
    char text[MAX_DIM_TEXT];
    const char *name = pare_dim_name(dim);
    proto->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE__NOT_SET;
    if (pare_dim_is_constant(dim, &number)) {
        if (number >= 0)
            proto->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
        proto->dim_value = number;
    } else if (name || pare_dim_format(dim, text, sizeof text)) {
        proto->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM;
        proto->dim_param = name ? (char *)name : arena_text(&writer->arena, text);
    }
    return proto;
}

/* These give NULL for what is unknown, so a failure shows only in the arena. */

static Onnx__TensorShapeProto *write_shape(struct writer *writer, const pare_type *type,
                                           const Onnx__TensorShapeProto *origin)
{
    if (type->rank < 0)
        return NULL;
    size_t rank = (size_t)type->rank;
    Onnx__TensorShapeProto *proto =
        message_start(&writer->arena, &onnx__tensor_shape_proto__descriptor, origin);
    dimension_proto **dims = arena_array(&writer->arena, rank, sizeof(dimension_proto *));
    if (!proto || !dims)
        return NULL;

    for (size_t i = 0; i < rank; i++)
        dims[i] = write_dim(writer, type->dims[i], proto->n_dim == rank ? proto->dim[i] : NULL);
    proto->n_dim = rank;
    proto->dim = dims;
    return proto;
}

static Onnx__TypeProto *write_type(struct writer *writer, const pare_type *type,
                                   Onnx__TypeProto *origin);

/* Each kind has a message of its own, with an element type and a shape, or an inner type. */
static const struct kind_layout {
    uint32_t field;
    const ProtobufCMessageDescriptor *descriptor;
} kind_layouts[] = {
    [PARE_KIND_TENSOR] = {ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE,
                          &onnx__type_proto__tensor__descriptor},
    [PARE_KIND_SEQUENCE] = {ONNX__TYPE_PROTO__VALUE_SEQUENCE_TYPE,
                            &onnx__type_proto__sequence__descriptor},
    [PARE_KIND_MAP] = {ONNX__TYPE_PROTO__VALUE_MAP_TYPE, &onnx__type_proto__map__descriptor},
    [PARE_KIND_OPTIONAL] = {ONNX__TYPE_PROTO__VALUE_OPTIONAL_TYPE,
                            &onnx__type_proto__optional__descriptor},
    [PARE_KIND_SPARSE_TENSOR] = {ONNX__TYPE_PROTO__VALUE_SPARSE_TENSOR_TYPE,
                                 &onnx__type_proto__sparse_tensor__descriptor},
};

/* An unknown element type leaves the origin's. */
static void write_dtype(pare_dtype dtype, protobuf_c_boolean *is_set, int32_t *number)
{
    if (dtype != PARE_UNDEFINED) {
        *is_set = true;
        *number = (int32_t)dtype;
    }
}

static void write_kind(struct writer *writer, const pare_type *type, Onnx__TypeProto *proto)
{
    if (type->kind == PARE_KIND_TENSOR) {
        Onnx__TypeProto__Tensor *tensor = proto->tensor_type;
        write_dtype(type->dtype, &tensor->has_elem_type, &tensor->elem_type);
        tensor->shape = write_shape(writer, type, tensor->shape);
    } else if (type->kind == PARE_KIND_SPARSE_TENSOR) {
        Onnx__TypeProto__SparseTensor *sparse = proto->sparse_tensor_type;
        write_dtype(type->dtype, &sparse->has_elem_type, &sparse->elem_type);
        sparse->shape = write_shape(writer, type, sparse->shape);
    } else if (type->kind == PARE_KIND_SEQUENCE) {
        Onnx__TypeProto__Sequence *sequence = proto->sequence_type;
        sequence->elem_type = write_type(writer, type->element, sequence->elem_type);
    } else if (type->kind == PARE_KIND_OPTIONAL) {
        Onnx__TypeProto__Optional *optional = proto->optional_type;
        optional->elem_type = write_type(writer, type->element, optional->elem_type);
    } else {
        Onnx__TypeProto__Map *map = proto->map_type;
        write_dtype(type->dtype, &map->has_key_type, &map->key_type);
        map->value_type = write_type(writer, type->element, map->value_type);
    }
}

static Onnx__TypeProto *write_type(struct writer *writer, const pare_type *type,
                                   Onnx__TypeProto *origin)
{
    if (pare_type_kind(type) == PARE_KIND_UNKNOWN)
        return origin;
    Onnx__TypeProto *proto = message_start(&writer->arena, &onnx__type_proto__descriptor, origin);
    if (!proto)
        return NULL;

    /* The kinds' messages share a union, so any member of it serves for all. */
    const struct kind_layout *layout = &kind_layouts[type->kind];
    const void *before = proto->value_case == layout->field ? proto->tensor_type : NULL;
    proto->value_case = layout->field;
    proto->tensor_type = message_start(&writer->arena, layout->descriptor, before);
    if (proto->tensor_type)
        write_kind(writer, type, proto);
    return proto;
}

/* Runtimes refuse a type that does not go all the way down to an element type. */
static bool is_complete(const pare_type *type)
{
    while (pare_type_element(type))
        type = type->element;
    bool is_tensor =
        pare_type_kind(type) == PARE_KIND_TENSOR || pare_type_kind(type) == PARE_KIND_SPARSE_TENSOR;
    return is_tensor && type->dtype != PARE_UNDEFINED;
}

static Onnx__ValueInfoProto *write_entry(struct writer *writer, const pare_value *value,
                                         const Onnx__ValueInfoProto *origin)
{
    Onnx__ValueInfoProto proto = ONNX__VALUE_INFO_PROTO__INIT;
    if (origin)
        memcpy(&proto, origin, sizeof proto);
    proto.name = text_for(value->name, proto.name);
    if (value->redeclared || !proto.type) {
        bool has_type = is_complete(value->declared) || (value->declared && proto.type);
        proto.type = has_type ? write_type(writer, value->declared, proto.type) : NULL;
    }
    return writer->arena.failed ? NULL : write_draft(writer, &proto.base, origin);
}

/* What the file said of a value, in the place that is asked for if it did there. */
static const Onnx__ValueInfoProto *declaration_of(const pare_value *value, bool as_output)
{
    const struct value_origin *origin = value->origin;
    if (!origin)
        return NULL;
    if (origin->output && (as_output || !origin->input))
        return origin->output;
    return origin->input ? origin->input : origin->info;
}

/* A subgraph need not give its inputs and outputs a type, except one that is an initializer. */
static bool lacks_needed_type(const pare_graph *graph, const pare_value *value,
                              const Onnx__ValueInfoProto *proto)
{
    if (value->is_initializer && !is_complete(value->declared))
        return true;
    return !graph->owner && !proto->type;
}

static Onnx__ValueInfoProto *write_port(struct writer *writer, const pare_graph *graph,
                                        const pare_value *value, bool is_output)
{
    Onnx__ValueInfoProto *proto = write_entry(writer, value, declaration_of(value, is_output));
    if (!proto || !lacks_needed_type(graph, value, proto) || !is_complete(value->type))
        return proto;

    proto = message_start(&writer->arena, &onnx__value_info_proto__descriptor, proto);
    if (proto)
        proto->type = write_type(writer, value->type, proto->type);
    return proto;
}

bool write_interface(struct writer *writer, const pare_graph *graph, Onnx__GraphProto *proto)
{
    proto->n_input = graph->input_count;
    proto->n_output = graph->output_count;
    proto->input = arena_array(&writer->arena, proto->n_input, sizeof(Onnx__ValueInfoProto *));
    proto->output = arena_array(&writer->arena, proto->n_output, sizeof(Onnx__ValueInfoProto *));
    for (size_t i = 0; proto->input && i < proto->n_input; i++)
        proto->input[i] = write_port(writer, graph, graph->inputs[i], false);
    for (size_t i = 0; proto->output && i < proto->n_output; i++)
        proto->output[i] = write_port(writer, graph, graph->outputs[i].value, true);
    return !writer->arena.failed;
}

bool visit_values(const pare_graph *graph, value_visit_fn *visit, void *data)
{
    for (size_t i = 0; i < graph->input_count; i++)
        if (!visit(graph->inputs[i], data))
            return false;
    for (pare_value *value = graph->first_initializer; value; value = value->next_initializer)
        if (!value->is_input && !visit(value, data))
            return false;
    for (const pare_node *node = graph->first; node; node = node->next)
        for (size_t i = 0; i < node->output_count; i++)
            if (node->outputs[i] && !visit(node->outputs[i], data))
                return false;
    return true;
}

/* Whether the value gets an entry in `value_info`. */
static bool needs_entry(const pare_value *value)
{
    const struct value_origin *origin = value->origin;
    bool had_entry = origin && origin->info;
    bool was_port = origin && (origin->input || origin->output);
    if (value->redeclared && !is_complete(value->declared))
        return false;
    if (value->graph->function)
        return had_entry || (is_complete(value->declared) &&
                             value->graph->model->ir_version >= FIRST_IR_WITH_FUNCTION_VALUE_INFO);
    if (value->is_input || value->output_uses > 0)
        return had_entry && was_port;
    return had_entry || (is_complete(value->declared) && !value->is_initializer);
}

/* The field `type` of a ValueInfoProto, ready packed. Many values have one type, and protobuf-c
 * would measure each of its messages once for every message around it. */
struct packed_type {
    const pare_type *type;
    ProtobufCMessageUnknownField field;
};

static bool is_packing_of(const void *item, const void *type)
{
    return ((const struct packed_type *)item)->type == type;
}

static struct packed_type *pack_type(struct writer *writer, const pare_type *type)
{
    Onnx__ValueInfoProto proto = ONNX__VALUE_INFO_PROTO__INIT;
    proto.type = write_type(writer, type, NULL);
    if (writer->arena.failed)
        return NULL;

    size_t size = onnx__value_info_proto__get_packed_size(&proto);
    uint8_t *bytes = arena_alloc(&writer->arena, size);
    if (!bytes)
        return NULL;
    onnx__value_info_proto__pack(&proto, bytes);

    /* An unknown field holds all that follows its tag, which here is one byte. */
    struct packed_type packed = {
        type, {TYPE_FIELD, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, size - 1, bytes + 1}};
    return arena_copy(&writer->arena, &packed, sizeof packed);
}

/* For a value that the file did not declare, and whose type is complete. */
static bool add_new_entry(struct writer *writer, const pare_value *value,
                          struct packed_list *entries)
{
    struct table *types = &writer->packed_types;
    uint64_t hash = hash_address(value->declared);
    struct packed_type *packed = table_find(types, hash, is_packing_of, value->declared);
    if (!packed) {
        packed = pack_type(writer, value->declared);
        if (!packed || !table_add(types, hash, packed))
            return false;
    }

    Onnx__ValueInfoProto proto = ONNX__VALUE_INFO_PROTO__INIT;
    proto.name = text_for(value->name, NULL);
    proto.base.n_unknown_fields = 1;
    proto.base.unknown_fields = &packed->field;
    return packed_list_add(writer, entries, &proto.base);
}

struct listing {
    struct writer *writer;
    struct packed_list *entries;
};

static bool list_value(const pare_value *value, void *data)
{
    if (!needs_entry(value))
        return true;
    struct listing *listing = data;
    const struct value_origin *origin = value->origin;
    const Onnx__ValueInfoProto *before =
        origin && origin->info ? origin->info : declaration_of(value, true);
    if (!before)
        return add_new_entry(listing->writer, value, listing->entries);
    const Onnx__ValueInfoProto *entry = write_entry(listing->writer, value, before);
    return entry && packed_list_add(listing->writer, listing->entries, &entry->base);
}

bool write_value_info(struct writer *writer, const pare_graph *graph, struct packed_list *entries)
{
    struct listing listing = {writer, entries};
    return visit_values(graph, list_value, &listing);
}
