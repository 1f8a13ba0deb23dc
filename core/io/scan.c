/* The scan that goes before protobuf-c.
 *
 * protobuf-c copies every `bytes` field, recurses without limit and ends a string at a NUL. So the
 * scan follows the descriptors through the file and builds a skeleton for it to unpack: the same
 * fields, checked, with each tensor's data swapped for a struct payload.
 */
#include "io/scan.h"

#include "io/message.h"
#include "io/wire.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A message's length is known last, so it gets a varint that is padded to this size. */
    LENGTH_BYTES = 5,
    MAX_SKELETON_BYTES = INT32_MAX
};

struct bytes {
    uint8_t *data;
    size_t size;
    size_t capacity;
};

struct scan {
    pare_model *model;
    struct wire wire;
    struct bytes skeleton;
    int graph_depth;
    int type_depth;

    struct payload payload; /* of the tensor that is being scanned */
    struct bytes pieces;    /* its data, when that comes in more than one field */
};

static bool scan_message(struct scan *scan, const ProtobufCMessageDescriptor *descriptor,
                         uint64_t start, uint64_t end);

/* Makes room for `size` more bytes, and returns it. */
static uint8_t *extend(struct scan *scan, struct bytes *bytes, uint64_t size)
{
    if (size > MAX_SKELETON_BYTES - bytes->size) {
        model_fail(scan->model, "the model is larger than 2 GB, even without its weights");
        return NULL;
    }

    size_t needed = bytes->size + (size_t)size;
    if (!bytes->data || needed > bytes->capacity) {
        size_t capacity = needed + needed / 2 + WIRE_WINDOW;
        uint8_t *data = realloc(bytes->data, capacity);
        if (!data) {
            model_no_memory(scan->model);
            return NULL;
        }
        bytes->data = data;
        bytes->capacity = capacity;
    }
    uint8_t *room = bytes->data + bytes->size;
    bytes->size = needed;
    return room;
}

static uint8_t *append_from_file(struct scan *scan, struct bytes *bytes, uint64_t start,
                                 uint64_t end)
{
    uint8_t *room = extend(scan, bytes, end - start);
    return room && wire_read(&scan->wire, start, (size_t)(end - start), room) ? room : NULL;
}

/* Starts a field with a length. Every known field's tag fits in two bytes. */
static bool open_field(struct scan *scan, uint32_t number)
{
    uint32_t tag = number << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    uint8_t *room = extend(scan, &scan->skeleton, 2 + LENGTH_BYTES);
    if (!room)
        return false;
    room[0] = (uint8_t)(tag | 0x80);
    room[1] = (uint8_t)(tag >> 7);
    return true;
}

static void close_field(struct scan *scan, size_t value_start)
{
    size_t length = scan->skeleton.size - value_start;
    uint8_t *digits = scan->skeleton.data + value_start - LENGTH_BYTES;
    for (int i = 0; i < LENGTH_BYTES; i++, length >>= 7)
        digits[i] = (uint8_t)((length & 0x7F) | (i + 1 < LENGTH_BYTES ? 0x80 : 0));
}

static bool is_payload(const ProtobufCMessageDescriptor *descriptor, uint32_t number)
{
    return descriptor == &onnx__tensor_proto__descriptor &&
           (holds_varints(number) || number == FLOAT_DATA || number == DOUBLE_DATA ||
            number == RAW_DATA);
}

/* Numbers may also come unpacked, each in a field of its own. */
static bool is_payload_piece(const struct wire_field *field)
{
    switch (field->type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        return holds_varints(field->number);
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        return field->number == FLOAT_DATA;
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        return field->number == DOUBLE_DATA;
    default:
        return true;
    }
}

static bool scan_payload(struct scan *scan, const struct wire_field *field)
{
    struct payload *payload = &scan->payload;
    struct span *span = &payload->span;
    if (!is_payload_piece(field))
        return wire_refuse(&scan->wire, field->start);

    bool replaces_raw_data = field->number == RAW_DATA && payload->field == RAW_DATA;
    if (span->size == 0 || replaces_raw_data) {
        payload->field = field->number;
        *span =
            (struct span){scan->wire.input, field->value_start, field->end - field->value_start};
        return true;
    }
    if (field->value_start == field->end)
        return true;
    if (field->number != payload->field) {
        model_fail(scan->model, "the tensor at byte %" PRIu64 " has data in two different fields",
                   field->start);
        return false;
    }

    if (scan->pieces.size == 0 &&
        !append_from_file(scan, &scan->pieces, span->offset, span->offset + span->size))
        return false;
    return append_from_file(scan, &scan->pieces, field->value_start, field->end) != NULL;
}

static bool load_small_payload(struct scan *scan)
{
    struct payload *payload = &scan->payload;
    struct arena *arena = &scan->model->arena;
    if (scan->pieces.size > 0) {
        payload->span.size = scan->pieces.size;
        payload->bytes = arena_copy(arena, scan->pieces.data, scan->pieces.size);
        return payload->bytes != NULL;
    }
    if (payload->span.size >= LARGE_PAYLOAD)
        return true;

    size_t size = (size_t)payload->span.size;
    uint8_t *bytes = arena_alloc(arena, size);
    payload->bytes = bytes;
    return bytes && (size == 0 || wire_read(&scan->wire, payload->span.offset, size, bytes));
}

static bool finish_tensor(struct scan *scan)
{
    if (!load_small_payload(scan) || !open_field(scan, RAW_DATA))
        return false;
    size_t value_start = scan->skeleton.size;
    uint8_t *room = extend(scan, &scan->skeleton, sizeof scan->payload);
    if (!room)
        return false;

    memcpy(room, &scan->payload, sizeof scan->payload);
    close_field(scan, value_start);
    scan->payload = (struct payload){0};
    scan->pieces.size = 0;
    return true;
}

/* Subgraphs and types are the only messages that can hold their own kind. */
static bool scan_child(struct scan *scan, const ProtobufCMessageDescriptor *parent,
                       const ProtobufCMessageDescriptor *child, const struct wire_field *field)
{
    bool is_subgraph =
        parent == &onnx__attribute_proto__descriptor && child == &onnx__graph_proto__descriptor;
    bool is_type = child == &onnx__type_proto__descriptor;
    scan->graph_depth += is_subgraph;
    scan->type_depth += is_type;
    if (scan->graph_depth > MAX_NESTING || scan->type_depth > MAX_NESTING) {
        model_fail(scan->model, "%s are nested more than %d deep, which is the limit",
                   is_subgraph ? "subgraphs" : "types", MAX_NESTING);
        return false;
    }

    if (!open_field(scan, field->number))
        return false;
    size_t value_start = scan->skeleton.size;
    if (!scan_message(scan, child, field->value_start, field->end))
        return false;
    close_field(scan, value_start);
    scan->graph_depth -= is_subgraph;
    scan->type_depth -= is_type;
    return true;
}

static bool copy_field(struct scan *scan, const struct wire_field *field, bool is_name)
{
    const uint8_t *copy = append_from_file(scan, &scan->skeleton, field->start, field->end);
    if (!copy)
        return false;

    const char *value = (const char *)copy + (field->value_start - field->start);
    if (is_name && memchr(value, '\0', (size_t)(field->end - field->value_start))) {
        model_fail(scan->model, "the name at byte %" PRIu64 " has a NUL after \"%s\"; rename it",
                   field->value_start, value);
        return false;
    }
    return true;
}

static bool has_right_type(const ProtobufCFieldDescriptor *known, ProtobufCWireType type)
{
    bool has_length = type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    bool is_packed = has_length && known->label == PROTOBUF_C_LABEL_REPEATED;
    switch (known->type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_INT64:
        return type == PROTOBUF_C_WIRE_TYPE_VARINT || is_packed;
    case PROTOBUF_C_TYPE_FLOAT:
        return type == PROTOBUF_C_WIRE_TYPE_32BIT || is_packed;
    default:
        return has_length;
    }
}

/* Writers give each number of a list a field of its own, and protobuf-c would spend 32 bytes on
 * each. So this packs all those that follow each other, and moves the end of `field` past them. */
static bool pack_numbers(struct scan *scan, struct wire_field *field, uint64_t end)
{
    if (!open_field(scan, field->number))
        return false;
    size_t value_start = scan->skeleton.size;
    for (struct wire_field next = *field;
         next.number == field->number && next.type == field->type;) {
        if (!append_from_file(scan, &scan->skeleton, next.value_start, next.end))
            return false;
        field->end = next.end;
        if (next.end == end)
            break;
        if (!wire_next(&scan->wire, next.end, end, &next))
            return false;
    }
    close_field(scan, value_start);
    return true;
}

/* `seen` has a bit for each field that held a message. */
static bool scan_field(struct scan *scan, const ProtobufCMessageDescriptor *descriptor,
                       struct wire_field *field, uint64_t end, uint64_t *seen)
{
    if (is_payload(descriptor, field->number))
        return scan_payload(scan, field);

    const ProtobufCFieldDescriptor *known =
        protobuf_c_message_descriptor_get_field(descriptor, field->number);
    if (known && !has_right_type(known, field->type))
        return wire_refuse(&scan->wire, field->start);
    if (known && known->label == PROTOBUF_C_LABEL_REPEATED &&
        field->type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        return pack_numbers(scan, field, end);
    if (!known || known->type != PROTOBUF_C_TYPE_MESSAGE)
        return copy_field(scan, field, known && known->type == PROTOBUF_C_TYPE_STRING);

    /* Protobuf would merge the two messages. No exporter writes that, and payloads do not merge. */
    uint64_t bit = UINT64_C(1) << field->number;
    if (known->label != PROTOBUF_C_LABEL_REPEATED && *seen & bit) {
        model_fail(scan->model, "a %s has a second \"%s\" at byte %" PRIu64 "; export it again",
                   descriptor->short_name, known->name, field->start);
        return false;
    }
    *seen |= bit;
    return scan_child(scan, descriptor, known->descriptor, field);
}

static bool scan_message(struct scan *scan, const ProtobufCMessageDescriptor *descriptor,
                         uint64_t start, uint64_t end)
{
    uint64_t seen = 0;
    while (start < end) {
        struct wire_field field;
        if (!wire_next(&scan->wire, start, end, &field) ||
            !scan_field(scan, descriptor, &field, end, &seen))
            return false;
        start = field.end;
    }
    return descriptor != &onnx__tensor_proto__descriptor || finish_tensor(scan);
}

Onnx__ModelProto *scan_model(const struct input *input)
{
    pare_model *model = input->model;
    struct scan scan = {.model = model, .wire.input = input};
    Onnx__ModelProto *proto = NULL;
    if (scan_message(&scan, &onnx__model_proto__descriptor, 0, input->size)) {
        proto = message_unpack(&model->arena, &onnx__model_proto__descriptor, scan.skeleton.data,
                               scan.skeleton.size);
        if (!proto)
            model_fail(model, "the model is damaged: a list of numbers in it cannot be decoded");
    }
    free(scan.skeleton.data);
    free(scan.pieces.data);
    return proto;
}
