/* Writing tensors without loading them. */
#include "io/write.h"

#include <inttypes.h>

/* Large data starts on a page, as the standard asks, so that a runtime can map it. */
enum { PAGED_FROM_BYTES = 64 << 10, SMALL_ALIGNMENT = 64 };

/* Runtimes infer shapes from lists of integers, such as the sizes of a Split, and only read those
 * inside the model. A longer list than this is data. */
enum { MAX_SIZE_LIST_BYTES = 1 << 20 };

static const struct payload *stored_payload(const pare_tensor *tensor)
{
    return tensor->origin ? payload_of(tensor->origin) : NULL;
}

static void set_payload(Onnx__TensorProto *proto, enum payload_field field, const void *data,
                        size_t size)
{
    ProtobufCBinaryData bytes = {size, (uint8_t *)data};
    proto->has_float_data = field == FLOAT_DATA;
    proto->has_int32_data = field == INT32_DATA;
    proto->has_int64_data = field == INT64_DATA;
    proto->has_raw_data = field == RAW_DATA;
    proto->has_double_data = field == DOUBLE_DATA;
    proto->has_uint64_data = field == UINT64_DATA;
    proto->float_data = proto->int32_data = proto->int64_data = bytes;
    proto->raw_data = proto->double_data = proto->uint64_data = bytes;
}

static bool write_strings(struct writer *writer, const pare_tensor *tensor,
                          Onnx__TensorProto *proto)
{
    proto->n_string_data = tensor->count;
    proto->string_data = arena_array(&writer->arena, tensor->count, sizeof *proto->string_data);
    for (size_t i = 0; proto->string_data && i < tensor->count; i++) {
        ProtobufCBinaryData *string = &proto->string_data[i];
        string->data = (uint8_t *)pare_tensor_string(tensor, i, &string->len);
    }
    return proto->string_data != NULL;
}

static bool write_inside(struct writer *writer, const pare_tensor *tensor, Onnx__TensorProto *proto)
{
    const struct payload *payload = stored_payload(tensor);
    struct content content = {
        .tensor = tensor, .payload = payload, .size = payload ? payload->span.size : tensor->size};
    const void *data = payload ? payload->bytes : tensor->data;
    if (!data && content.size < LARGE_PAYLOAD) {
        model_fail(writer->model, "a constant or an attribute has a tensor that was released");
        return false;
    }
    if (!data)
        data = placeholder_for(writer, &content);
    if (!data)
        return false;
    set_payload(proto, payload ? payload->field : RAW_DATA, data, (size_t)content.size);
    return true;
}

static Onnx__StringStringEntryProto *new_entry(struct writer *writer, const char *key,
                                               const char *value)
{
    Onnx__StringStringEntryProto *entry =
        message_start(&writer->arena, &onnx__string_string_entry_proto__descriptor, NULL);
    if (!entry || !value)
        return NULL;
    entry->has_key = entry->has_value = true;
    entry->key = bytes_of_text(key);
    entry->value = bytes_of_text(value);
    return entry;
}

static bool write_outside(struct writer *writer, const pare_tensor *tensor,
                          Onnx__TensorProto *proto)
{
    const struct payload *payload = stored_payload(tensor);
    uint64_t alignment = tensor->size >= PAGED_FROM_BYTES ? PAGE_BYTES : SMALL_ALIGNMENT;
    struct content content = {
        .tensor = tensor,
        .payload = payload && !holds_varints(payload->field) ? payload : NULL,
        .size = tensor->size,
        .offset = (writer->external_size + alignment - 1) / alignment * alignment,
    };
    writer->external_size = content.offset + content.size;

    struct arena *arena = &writer->arena;
    Onnx__StringStringEntryProto *entries[] = {
        new_entry(writer, "location", writer->location),
        new_entry(writer, "offset", arena_printf(arena, "%" PRIu64, content.offset)),
        new_entry(writer, "length", arena_printf(arena, "%" PRIu64, content.size)),
    };
    proto->n_external_data = sizeof entries / sizeof entries[0];
    proto->external_data = arena_copy(arena, entries, sizeof entries);
    proto->has_data_location = true;
    proto->data_location = DATA_LOCATION_EXTERNAL;
    list_push(&writer->external, arena, arena_copy(arena, &content, sizeof content));
    return !arena->failed;
}

static bool may_hold_sizes(const pare_tensor *tensor)
{
    return tensor->rank == 1 && tensor->size <= MAX_SIZE_LIST_BYTES &&
           (tensor->dtype == PARE_INT64 || tensor->dtype == PARE_INT32);
}

static bool goes_outside(const struct writer *writer, const pare_tensor *tensor)
{
    const struct payload *payload = stored_payload(tensor);
    if (!writer->location || writer->keeps_inside || tensor->size == 0)
        return false;
    if (tensor->bits == 0 && payload->field != RAW_DATA)
        return false;

    /* A rewrite may have made a runtime read an external list, of sizes or of scales. */
    bool was_external = payload && payload->is_external;
    if (was_external && (tensor->rank >= 2 || !writer->model->is_changed))
        return true;
    return tensor->size >= LARGE_PAYLOAD && !may_hold_sizes(tensor);
}

static Onnx__TensorProto *write_header(struct writer *writer, const pare_tensor *tensor,
                                       const Onnx__TensorProto *description)
{
    const Onnx__TensorProto *origin = tensor->origin;
    Onnx__TensorProto *proto = message_start(&writer->arena, &onnx__tensor_proto__descriptor,
                                             description ? description : origin);
    if (!proto)
        return NULL;

    proto->n_dims = tensor->rank;
    proto->dims = (int64_t *)tensor->dims;
    proto->has_data_type = true;
    proto->data_type = (int32_t)tensor->dtype;
    proto->segment = origin ? origin->segment : NULL;
    proto->n_string_data = origin ? origin->n_string_data : 0;
    proto->string_data = origin ? origin->string_data : NULL;
    set_payload(proto, NO_DATA, NULL, 0);
    if (proto->data_location == DATA_LOCATION_EXTERNAL) {
        proto->has_data_location = false;
        proto->n_external_data = 0;
    }
    return proto;
}

Onnx__TensorProto *write_tensor(struct writer *writer, const pare_tensor *tensor,
                                const Onnx__TensorProto *description)
{
    Onnx__TensorProto *proto = write_header(writer, tensor, description);
    if (!proto)
        return NULL;
    if (tensor->dtype == PARE_STRING)
        return write_strings(writer, tensor, proto) ? proto : NULL;
    if (goes_outside(writer, tensor))
        return write_outside(writer, tensor, proto) ? proto : NULL;
    return write_inside(writer, tensor, proto) ? proto : NULL;
}

/* These stay inside, because onnx.load looks for no external data of sparse tensors or training. */
static Onnx__TensorProto *write_carried_tensor(Onnx__TensorProto *origin, void *writer)
{
    const pare_tensor *tensor = payload_of(origin)->tensor;
    Onnx__TensorProto *proto = write_header(writer, tensor, origin);
    return proto && write_inside(writer, tensor, proto) ? proto : NULL;
}

void *write_carried(struct writer *writer, const void *message)
{
    return message_map_tensors(&writer->arena, message, write_carried_tensor, writer);
}
