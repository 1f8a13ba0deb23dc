/* Open addressing with linear probing. The capacity is a power of two. */
#include "base/table.h"

#include "base/system.h"

#include <stdlib.h>
#include <string.h>

struct table_slot {
    uint64_t hash;
    void *item;
};

void *table_find(const struct table *table, uint64_t hash, table_matches_fn *matches,
                 const void *key)
{
    if (table->count == 0)
        return NULL;

    size_t mask = table->capacity - 1;
    const struct table_slot *slot = &table->slots[hash & mask];
    while (slot->item && !(slot->hash == hash && matches(slot->item, key)))
        slot = &table->slots[(size_t)(slot - table->slots + 1) & mask];
    return slot->item;
}

static void place(struct table_slot *slots, size_t capacity, struct table_slot slot)
{
    size_t index = slot.hash & (capacity - 1);
    while (slots[index].item)
        index = (index + 1) & (capacity - 1);
    slots[index] = slot;
}

static bool has_room(size_t capacity, size_t count)
{
    return 4 * count <= 3 * capacity;
}

bool table_reserve(struct table *table, size_t more)
{
    if (has_room(table->capacity, table->count + more))
        return true;

    size_t capacity = 16;
    while (!has_room(capacity, table->count + more))
        capacity *= 2;
    struct table_slot *slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return false;

    memory_use_huge_pages(slots, capacity * sizeof *slots);
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].item)
            place(slots, capacity, table->slots[i]);
    }
    free(table->slots);
    table->slots = slots;
    table->capacity = capacity;
    return true;
}

bool table_add(struct table *table, uint64_t hash, void *item)
{
    if (!has_room(table->capacity, table->count + 1) && !table_reserve(table, 1))
        return false;

    place(table->slots, table->capacity, (struct table_slot){hash, item});
    table->count++;
    return true;
}

void table_remove(struct table *table, uint64_t hash, const void *item)
{
    if (table->count == 0)
        return;

    size_t mask = table->capacity - 1;
    size_t index = hash & mask;
    while (table->slots[index].item != item) {
        if (!table->slots[index].item)
            return;
        index = (index + 1) & mask;
    }
    table->slots[index].item = NULL;
    table->count--;

    /* A search must not stop at the gap, so the items after it are placed again. */
    for (index = (index + 1) & mask; table->slots[index].item; index = (index + 1) & mask) {
        struct table_slot slot = table->slots[index];
        table->slots[index].item = NULL;
        place(table->slots, table->capacity, slot);
    }
}

void table_free(struct table *table)
{
    free(table->slots);
    *table = (struct table){0};
}

bool table_same_text(const void *item, const void *key)
{
    return strcmp(item, key) == 0;
}

bool table_same_address(const void *item, const void *key)
{
    return item == key;
}

uint64_t hash_address(const void *address)
{
    return hash_number(0, (uintptr_t)address);
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const char *next = bytes;
    size_t left = size;
    for (; left >= sizeof(uint64_t); left -= sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, next, sizeof word);
        hash = hash_number(hash, word);
        next += sizeof word;
    }

    uint64_t tail = size;
    for (size_t i = 0; i < left; i++)
        tail = tail << 8 | (unsigned char)next[i];
    return hash_number(hash, tail);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text));
}
