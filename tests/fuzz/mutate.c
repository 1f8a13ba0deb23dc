/* Mutation of a model's fields, since hardly any change to its bytes gets past the reader.
 *
 * A field gets a value from the edges of its type, or one that a field of the same kind has in this
 * model or in a second one. Lists also lose, gain and swap items.
 */
#include "fuzz.h"
#include "mutant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DRAW_FROM(mutant, array) ((array)[draw(mutant, sizeof(array) / sizeof *(array))])

static const int64_t edge_integers[] = {32,
                                        33,
                                        64,
                                        65,
                                        255,
                                        1 << 16,
                                        INT32_MAX,
                                        INT32_MIN,
                                        INT64_C(1) << 32,
                                        INT64_C(1) << 48,
                                        INT64_C(1) << 62,
                                        INT64_MAX - 1,
                                        INT64_MAX,
                                        INT64_MIN + 1,
                                        INT64_MIN};
static const float edge_floats[] = {0,      -0.0F, 0.5F, 1,     -1,    2,        3,         6,
                                    1e-40F, 7e4F,  3e9F, 1e19F, 3e38F, INFINITY, -INFINITY, NAN};

/* A field of one message. */
struct slot {
    char *message;
    const ProtobufCFieldDescriptor *field;
};

size_t draw(struct mutant *mutant, size_t limit)
{
    return (size_t)rand_r(&mutant->seed) % limit;
}

void *draw_item(struct mutant *mutant, const struct list *list)
{
    return list->count > 0 ? list->items[draw(mutant, list->count)] : NULL;
}

static size_t item_size(const struct slot *slot)
{
    switch (slot->field->type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_FLOAT:
        return 4;
    case PROTOBUF_C_TYPE_INT64:
        return 8;
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    default:
        return sizeof(void *);
    }
}

static bool is_list(const struct slot *slot)
{
    return slot->field->label == PROTOBUF_C_LABEL_REPEATED;
}

/* A list's length, a `has_` flag or the case of a `oneof`. */
static void *quantifier(const struct slot *slot)
{
    return slot->message + slot->field->quantifier_offset;
}

static void *member(const struct slot *slot)
{
    return slot->message + slot->field->offset;
}

static void *item(const struct slot *slot, size_t index)
{
    return is_list(slot) ? *(char **)member(slot) + index * item_size(slot) : member(slot);
}

static size_t item_count(const struct slot *slot)
{
    if (is_list(slot))
        return *(size_t *)quantifier(slot);
    if (slot->field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
        return *(uint32_t *)quantifier(slot) == slot->field->id;
    if (slot->field->quantifier_offset)
        return *(protobuf_c_boolean *)quantifier(slot) != 0;
    return *(void **)member(slot) != NULL;
}

/* Lists the fields that hold something, and those of nodes that could. */
static void collect(struct arena *arena, ProtobufCMessage *message, struct list *slots)
{
    const ProtobufCMessageDescriptor *descriptor = message->descriptor;
    for (size_t i = 0; i < descriptor->n_fields; i++) {
        struct slot slot = {(char *)message, &descriptor->fields[i]};
        size_t count = item_count(&slot);
        if (count > 0 || (is_list(&slot) && descriptor == &onnx__node_proto__descriptor))
            list_push(slots, arena, arena_copy(arena, &slot, sizeof slot));
        for (size_t j = 0; j < count && slot.field->type == PROTOBUF_C_TYPE_MESSAGE; j++)
            collect(arena, *(ProtobufCMessage **)item(&slot, j), slots);
    }
}

static void *insert_item(struct mutant *mutant, const struct slot *slot)
{
    size_t count = item_count(slot);
    size_t size = item_size(slot);
    size_t index = draw(mutant, 2) ? count : draw(mutant, count + 1);
    char *items = arena_array(&mutant->arena, count + 1, size);
    for (size_t i = 0; i < count; i++)
        memcpy(items + (i + (i >= index)) * size, item(slot, i), size);
    *(char **)member(slot) = items;
    *(size_t *)quantifier(slot) = count + 1;
    return item(slot, index);
}

static void remove_item(const struct slot *slot, size_t index)
{
    if (is_list(slot)) {
        size_t count = --*(size_t *)quantifier(slot);
        memmove(item(slot, index), item(slot, index + 1), (count - index) * item_size(slot));
    } else if (slot->field->quantifier_offset) {
        *(protobuf_c_boolean *)quantifier(slot) = 0;
    } else {
        *(void **)member(slot) = NULL;
    }
}

static int64_t draw_integer(struct mutant *mutant)
{
    if (draw(mutant, 4) == 0)
        return DRAW_FROM(mutant, edge_integers);
    return (int64_t)(draw(mutant, 3) == 0 ? draw(mutant, 29) : draw(mutant, 9) - 4);
}

static void change_element(struct mutant *mutant, const ProtobufCBinaryData *data, bool is_float)
{
    int64_t integer = draw_integer(mutant);
    float real = DRAW_FROM(mutant, edge_floats);
    size_t size = is_float ? sizeof real : sizeof integer;
    if (data->len < size)
        size = 1;
    if (data->len > 0)
        memcpy(data->data + draw(mutant, data->len / size) * size,
               is_float ? (void *)&real : &integer, size);
}

static void invent_value(struct mutant *mutant, const struct slot *slot, void *value)
{
    const Onnx__TensorProto *tensor = (void *)slot->message;
    bool is_tensor = tensor->base.descriptor == &onnx__tensor_proto__descriptor;
    switch (slot->field->type) {
    case PROTOBUF_C_TYPE_INT32:
        *(int32_t *)value = (int32_t)draw(mutant, 28);
        break;
    case PROTOBUF_C_TYPE_INT64:
        *(int64_t *)value = draw_integer(mutant);
        break;
    case PROTOBUF_C_TYPE_FLOAT:
        *(float *)value = DRAW_FROM(mutant, edge_floats);
        break;
    case PROTOBUF_C_TYPE_BYTES:
        change_element(mutant, value, is_tensor && tensor->data_type == PARE_FLOAT);
        break;
    case PROTOBUF_C_TYPE_STRING:
        *(const char **)value = draw(mutant, 2) ? "" : "new";
        break;
    default:
        break;
    }
}

/* Gives the slot an item of the same field from among the donors. */
static void borrow_value(struct mutant *mutant, const struct slot *slot, const struct list *donors)
{
    struct list values = {0};
    for (size_t i = 0; i < donors->count; i++) {
        const struct slot *donor = donors->items[i];
        for (size_t j = 0; donor->field == slot->field && j < item_count(donor); j++)
            list_push(&values, &mutant->arena, item(donor, j));
    }
    const void *value = draw_item(mutant, &values);
    if (!value)
        return;

    size_t count = item_count(slot);
    bool adds = is_list(slot) && (count == 0 || draw(mutant, 2));
    memcpy(adds ? insert_item(mutant, slot) : item(slot, draw(mutant, count)), value,
           item_size(slot));
}

static void change_slot(struct mutant *mutant, const struct slot *slot, const struct list *donors)
{
    size_t count = item_count(slot);
    size_t choice = draw(mutant, 10);
    if (count > 0 && choice == 0)
        remove_item(slot, draw(mutant, count));
    else if (count > 0 && choice < 6 && slot->field->type != PROTOBUF_C_TYPE_MESSAGE)
        invent_value(mutant, slot, item(slot, draw(mutant, count)));
    else
        borrow_value(mutant, slot, donors);
}

static void *allocate(void *arena, size_t size)
{
    return arena_alloc(arena, size);
}

static void keep(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

static Onnx__ModelProto *unpack(struct arena *arena, const uint8_t *bytes, size_t size)
{
    return onnx__model_proto__unpack(&(ProtobufCAllocator){allocate, keep, arena}, size, bytes);
}

/* The donor is unpacked apart even when it is the same model, so no message comes to hold itself.
 */
static bool mutate(struct mutant *mutant, Onnx__ModelProto *donor)
{
    if (!mutant->model || !donor)
        return false;
    struct list slots = {0};
    struct list donors = {0};
    collect(&mutant->arena, &mutant->model->base, &slots);
    collect(&mutant->arena, &donor->base, &donors);
    for (size_t left = 1 + draw(mutant, 3); left > 0 && slots.count > 0; left--) {
        const struct slot *slot = draw_item(mutant, &slots);
        if (is_list(slot) || item_count(slot) > 0)
            change_slot(mutant, slot, &donors);
    }
    repair(mutant);
    return true;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *bytes, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t capacity, unsigned seed)
{
    struct mutant mutant = {.seed = seed};
    mutant.model = unpack(&mutant.arena, bytes, size);
    bool fits = mutate(&mutant, unpack(&mutant.arena, other, other_size)) &&
                onnx__model_proto__get_packed_size(mutant.model) <= capacity;
    size_t new_size = fits ? onnx__model_proto__pack(mutant.model, out) : 0;
    arena_free(&mutant.arena);
    return new_size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    return LLVMFuzzerCustomCrossOver(bytes, size, bytes, size, bytes, capacity, seed);
}
