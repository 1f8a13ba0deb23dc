/* A hash set of pointers in a match's scratch memory, for passes that look for equal things. */
#ifndef PLUGINS_SUPPORT_GRAPH_MAP_H
#define PLUGINS_SUPPORT_GRAPH_MAP_H

#include <onnxpare/plugin.h>

/* Starts as zeros, and lasts until the callback returns. */
struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

typedef bool map_matches_fn(const void *item, const void *key);

/* An item with this hash for which `matches` holds; else NULL. */
void *map_find(const struct map *map, uint64_t hash, map_matches_fn *matches, const void *key);
/* Adds an item that is not NULL. Running out of memory fails the run. */
void map_add(pare_match *m, struct map *map, uint64_t hash, void *item);

/* For a map that is a plain set of pointers. */
bool map_has_pointer(const struct map *map, const void *pointer);
void map_add_pointer(pare_match *m, struct map *map, void *pointer);

/* Each continues `hash`, which may start as 0. */
uint64_t map_hash_number(uint64_t hash, uint64_t number);
uint64_t map_hash_pointer(uint64_t hash, const void *pointer);
uint64_t map_hash_text(uint64_t hash, const char *text);

#endif
