/* Comparing and hashing what nodes do: their operators and attributes. */
#include "ir/ir.h"

#include <string.h>

enum { HASHED_TENSOR_BYTES = 4096 };

static bool same_element(const pare_attribute *a, const pare_attribute *b, size_t i)
{
    switch (a->kind) {
    case PARE_ATTRIBUTE_INT:
    case PARE_ATTRIBUTE_INTS:
        return a->ints[i] == b->ints[i];
    case PARE_ATTRIBUTE_FLOAT:
    case PARE_ATTRIBUTE_FLOATS:
        return memcmp((const void *)&a->floats[i], (const void *)&b->floats[i], sizeof(float)) == 0;
    case PARE_ATTRIBUTE_STRING:
    case PARE_ATTRIBUTE_STRINGS:
        return a->strings[i].length == b->strings[i].length &&
               memcmp(a->strings[i].bytes, b->strings[i].bytes, a->strings[i].length) == 0;
    case PARE_ATTRIBUTE_TENSOR:
    case PARE_ATTRIBUTE_TENSORS:
        return pare_tensors_equal(a->tensors[i], b->tensors[i]);
    case PARE_ATTRIBUTE_TYPE:
    case PARE_ATTRIBUTE_TYPES:
        return a->types[i] && a->types[i] == b->types[i];
    default:
        return false;
    }
}

/* Whether the IR holds all that the attribute says. */
static bool is_comparable(const pare_attribute *attribute)
{
    pare_attribute_kind kind = attribute->kind;
    if (kind == PARE_ATTRIBUTE_SPARSE_TENSOR || kind == PARE_ATTRIBUTE_SPARSE_TENSORS)
        return false;
    return kind > PARE_ATTRIBUTE_UNDEFINED && kind <= PARE_ATTRIBUTE_TYPES;
}

bool attributes_equal(const pare_attribute *a, const pare_attribute *b)
{
    if (!a || !b || a->kind != b->kind || a->count != b->count)
        return false;
    if (a->reference || b->reference)
        return a->reference && b->reference && strcmp(a->reference, b->reference) == 0;

    for (size_t i = 0; i < a->count; i++) {
        if (!same_element(a, b, i))
            return false;
    }
    return is_comparable(a);
}

static bool has_attributes_of(const pare_node *node, const pare_node *other)
{
    for (size_t i = 0; i < other->attribute_count; i++) {
        const pare_attribute *wanted = other->attributes[i];
        if (!attributes_equal(wanted, node_find_attribute(node, wanted->name)))
            return false;
    }
    return true;
}

bool pare_same_operation(const pare_node *a, const pare_node *b)
{
    if (!a || !b || a->opcode != b->opcode || a->subgraph_count > 0 || b->subgraph_count > 0)
        return false;
    return has_attributes_of(a, b) && has_attributes_of(b, a);
}

static uint64_t hash_attribute(const pare_attribute *attribute)
{
    uint64_t hash = hash_text(0, attribute->name);
    switch (attribute->kind) {
    case PARE_ATTRIBUTE_INT:
    case PARE_ATTRIBUTE_INTS:
        return hash_bytes(hash, attribute->ints, attribute->count * sizeof *attribute->ints);
    case PARE_ATTRIBUTE_FLOAT:
    case PARE_ATTRIBUTE_FLOATS:
        return hash_bytes(hash, attribute->floats, attribute->count * sizeof *attribute->floats);
    case PARE_ATTRIBUTE_STRING:
    case PARE_ATTRIBUTE_STRINGS:
        for (size_t i = 0; i < attribute->count; i++)
            hash = hash_bytes(hash, attribute->strings[i].bytes, attribute->strings[i].length);
        return hash;
    case PARE_ATTRIBUTE_TENSOR:
    case PARE_ATTRIBUTE_TENSORS:
        for (size_t i = 0; i < attribute->count; i++)
            hash = hash_number(hash, pare_tensor_hash(attribute->tensors[i], HASHED_TENSOR_BYTES));
        return hash;
    default:
        return hash;
    }
}

uint64_t pare_operation_hash(const pare_node *node)
{
    if (!node)
        return 0;

    const struct list *defaults = &node->opcode->defaults;
    uint64_t hash = hash_text(0, node->opcode->name);
    for (size_t i = 0; i < node->attribute_count; i++) {
        const pare_attribute *attribute = node->attributes[i];
        const pare_attribute *fallback =
            attribute_find((pare_attribute **)defaults->items, defaults->count, attribute->name);
        /* A sum, since the order of attributes means nothing. */
        if (!attributes_equal(attribute, fallback))
            hash += hash_attribute(attribute);
    }
    return hash;
}
