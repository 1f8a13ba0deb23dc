/* From messages to bytes.
 *
 * Where large data belongs, a message gets the right length but the address of a struct content, a
 * *placeholder*. protobuf-c hands that address on unread, and the data is streamed in its place.
 *
 * protobuf-c measures a message once for each message around it. So the long lists of a graph, its
 * nodes and its `value_info`, are packed entry by entry as they are made.
 */
#include "io/write.h"

#include <string.h>

void *placeholder_for(struct writer *writer, const struct content *content)
{
    struct content *placeholder = arena_copy(&writer->arena, content, sizeof *content);
    if (placeholder && table_add(&writer->placeholders, hash_address(placeholder), placeholder))
        return placeholder;
    return NULL;
}

/* On the wire, a message inside another is the same as its bytes. */
const ProtobufCMessageDescriptor *with_packed_lists(struct writer *writer,
                                                    const ProtobufCMessageDescriptor *descriptor)
{
    ProtobufCMessageDescriptor *copy = arena_copy(&writer->arena, descriptor, sizeof *copy);
    ProtobufCFieldDescriptor *fields =
        arena_copy(&writer->arena, descriptor->fields, descriptor->n_fields * sizeof *fields);
    if (!copy || !fields)
        return NULL;

    for (size_t i = 0; i < descriptor->n_fields; i++) {
        if (strcmp(fields[i].name, "node") == 0 || strcmp(fields[i].name, "value_info") == 0)
            fields[i].type = PROTOBUF_C_TYPE_BYTES;
    }
    copy->fields = fields;
    return copy;
}

bool packed_list_reserve(struct writer *writer, struct packed_list *list, size_t capacity)
{
    ProtobufCBinaryData *entries = arena_array(&writer->arena, capacity, sizeof *entries);
    if (!entries)
        return false;
    if (list->count > 0)
        memcpy(entries, list->entries, list->count * sizeof *entries);
    list->entries = entries;
    list->capacity = capacity;
    return true;
}

/* A large message may hold placeholders, so it becomes one itself. */
static uint8_t *pack_entry(struct writer *writer, const ProtobufCMessage *message, size_t size)
{
    if (size >= LARGE_PAYLOAD) {
        struct content content = {.size = size};
        content.message = arena_copy(&writer->arena, message, message->descriptor->sizeof_message);
        return content.message ? placeholder_for(writer, &content) : NULL;
    }

    uint8_t *bytes = arena_alloc(&writer->arena, size);
    if (bytes)
        protobuf_c_message_pack(message, bytes);
    return bytes;
}

bool packed_list_add(struct writer *writer, struct packed_list *list,
                     const ProtobufCMessage *message)
{
    bool is_full = list->count == list->capacity;
    if (writer->arena.failed ||
        (is_full && !packed_list_reserve(writer, list, 2 * list->count + 1)))
        return false;

    size_t size = protobuf_c_message_get_packed_size(message);
    uint8_t *bytes = pack_entry(writer, message, size);
    if (bytes)
        list->entries[list->count++] = (ProtobufCBinaryData){size, bytes};
    return bytes != NULL;
}

static void output_content(struct output *output, const struct content *content)
{
    const struct payload *payload = content->payload;
    if (!payload)
        output_tensor(output, content->tensor);
    else if (payload->bytes)
        output_bytes(output, payload->bytes, (size_t)content->size);
    else
        output_span(output, payload->span);
}

struct packer {
    ProtobufCBuffer base;
    const struct table *placeholders;
    struct output *output;
};

static void append_packed(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes)
{
    const struct packer *packer = (const struct packer *)buffer;
    const struct content *content = NULL;
    if (size >= LARGE_PAYLOAD)
        content = table_find(packer->placeholders, hash_address(bytes), table_same_address, bytes);
    if (!content)
        output_bytes(packer->output, bytes, size);
    else if (content->message)
        protobuf_c_message_pack_to_buffer(content->message, buffer);
    else
        output_content(packer->output, content);
}

void pack_model(const struct writer *writer, const Onnx__ModelProto *proto, struct output *output)
{
    struct packer packer = {{append_packed}, &writer->placeholders, output};
    onnx__model_proto__pack_to_buffer(proto, &packer.base);
}

void pack_external_data(const struct writer *writer, struct output *output)
{
    static const uint8_t padding[PAGE_BYTES];
    uint64_t end = 0;
    for (size_t i = 0; i < writer->external.count; i++) {
        const struct content *content = writer->external.items[i];
        output_bytes(output, padding, (size_t)(content->offset - end));
        output_content(output, content);
        end = content->offset + content->size;
    }
}
