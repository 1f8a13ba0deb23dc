#include "io/message.h"

#include "base/table.h"

#include <string.h>

struct mapping {
    struct arena *arena;
    tensor_map_fn *map;
    void *data;
};

void *message_start(struct arena *arena, const ProtobufCMessageDescriptor *descriptor,
                    const void *origin)
{
    if (origin)
        return arena_copy(arena, origin, descriptor->sizeof_message);

    ProtobufCMessage *message = arena_alloc(arena, descriptor->sizeof_message);
    if (message)
        protobuf_c_message_init(descriptor, message);
    return message;
}

/* protobuf-c takes 32 bytes for each field of a message while it unpacks that. Of this memory, only
 * the large pieces are worth freeing. */
struct unpacking {
    struct arena *arena;
    struct table large;
};

static void *allocate(void *data, size_t size)
{
    struct unpacking *unpacking = data;
    void *memory = arena_alloc(unpacking->arena, size);
    if (!memory || size <= ARENA_LARGE ||
        table_add(&unpacking->large, hash_address(memory), memory))
        return memory;
    unpacking->arena->failed = true;
    return NULL;
}

static void release(void *data, void *memory)
{
    struct unpacking *unpacking = data;
    if (!table_find(&unpacking->large, hash_address(memory), table_same_address, memory))
        return;
    table_remove(&unpacking->large, hash_address(memory), memory);
    arena_give_back(unpacking->arena, memory);
}

void *message_unpack(struct arena *arena, const ProtobufCMessageDescriptor *descriptor,
                     const uint8_t *bytes, size_t size)
{
    struct unpacking unpacking = {.arena = arena};
    ProtobufCAllocator allocator = {allocate, release, &unpacking};
    void *message = protobuf_c_message_unpack(descriptor, &allocator, size, bytes);
    table_free(&unpacking.large);
    return message;
}

static bool map_field(const struct mapping *mapping, char *message,
                      const ProtobufCFieldDescriptor *field)
{
    void **member = (void **)(void *)(message + field->offset);
    void **children = member;
    size_t count = *member ? 1 : 0;
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        memcpy(&count, message + field->quantifier_offset, sizeof count);
        *member = arena_copy(mapping->arena, *member, count * sizeof(void *));
        children = (void **)*member;
    }

    for (size_t i = 0; children && i < count; i++) {
        children[i] = message_map_tensors(mapping->arena, children[i], mapping->map, mapping->data);
        if (!children[i])
            return false;
    }
    return children != NULL;
}

void *message_map_tensors(struct arena *arena, const void *message, tensor_map_fn *map, void *data)
{
    const ProtobufCMessageDescriptor *descriptor = ((const ProtobufCMessage *)message)->descriptor;
    if (descriptor == &onnx__tensor_proto__descriptor)
        return map((Onnx__TensorProto *)message, data);

    struct mapping mapping = {arena, map, data};
    char *copy = message_start(arena, descriptor, message);
    for (size_t i = 0; copy && i < descriptor->n_fields; i++) {
        /* Only types have a `oneof` of messages, and they hold no tensor. */
        const ProtobufCFieldDescriptor *field = &descriptor->fields[i];
        if (field->type != PROTOBUF_C_TYPE_MESSAGE || field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
            continue;
        if (!map_field(&mapping, copy, field))
            return NULL;
    }
    return copy;
}

ProtobufCBinaryData bytes_of_text(const char *text)
{
    return (ProtobufCBinaryData){strlen(text), (uint8_t *)text};
}

bool bytes_are(ProtobufCBinaryData bytes, const char *text)
{
    return bytes.len == strlen(text) &&
           (bytes.len == 0 || memcmp(bytes.data, text, bytes.len) == 0);
}

char *text_for(const char *text, char *before)
{
    if (strcmp(text_or_empty(text), text_or_empty(before)) == 0)
        return before;
    return text && *text ? (char *)text : NULL;
}
