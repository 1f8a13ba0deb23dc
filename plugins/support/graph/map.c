#include "support/graph/map.h"

struct map_slot {
    uint64_t hash;
    void *item;
};

void *map_find(const struct map *map, uint64_t hash, map_matches_fn *matches, const void *key)
{
    if (map->count == 0)
        return NULL;

    size_t mask = map->capacity - 1;
    for (size_t i = hash & mask; map->slots[i].item; i = (i + 1) & mask) {
        if (map->slots[i].hash == hash && matches(map->slots[i].item, key))
            return map->slots[i].item;
    }
    return NULL;
}

static void place(struct map *map, struct map_slot slot)
{
    size_t mask = map->capacity - 1;
    size_t i = slot.hash & mask;
    while (map->slots[i].item)
        i = (i + 1) & mask;
    map->slots[i] = slot;
    map->count++;
}

static bool grow(pare_match *m, struct map *map)
{
    struct map larger = {.capacity = map->capacity ? 2 * map->capacity : 16};
    larger.slots = pare_scratch(m, larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;

    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].item)
            place(&larger, map->slots[i]);
    }
    *map = larger;
    return true;
}

void map_add(pare_match *m, struct map *map, uint64_t hash, void *item)
{
    bool is_full = 4 * (map->count + 1) > 3 * map->capacity;
    if (is_full && !grow(m, map))
        return;
    place(map, (struct map_slot){hash, item});
}

static bool is_same_pointer(const void *item, const void *key)
{
    return item == key;
}

bool map_has_pointer(const struct map *map, const void *pointer)
{
    return map_find(map, map_hash_pointer(0, pointer), is_same_pointer, pointer) != NULL;
}

void map_add_pointer(pare_match *m, struct map *map, void *pointer)
{
    map_add(m, map, map_hash_pointer(0, pointer), pointer);
}

uint64_t map_hash_number(uint64_t hash, uint64_t number)
{
    uint64_t mixed = (hash + number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ (mixed >> 32);
}

uint64_t map_hash_pointer(uint64_t hash, const void *pointer)
{
    return map_hash_number(hash, (uintptr_t)pointer);
}

uint64_t map_hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = map_hash_number(hash, (unsigned char)*text);
    return hash;
}
