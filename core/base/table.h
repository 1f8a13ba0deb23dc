/* A hash set of pointers. The caller hashes and compares. */
#ifndef CORE_BASE_TABLE_H
#define CORE_BASE_TABLE_H

#include <onnxpare/base.h>

/* Starts as zeros. */
struct table {
    struct table_slot *slots;
    size_t capacity;
    size_t count;
};

typedef bool table_matches_fn(const void *item, const void *key);

void *table_find(const struct table *table, uint64_t hash, table_matches_fn *matches,
                 const void *key);
/* Adds an item that is not NULL. False when there is no memory. */
bool table_add(struct table *table, uint64_t hash, void *item);
/* Makes room for this many more items at once. False when there is no memory. */
bool table_reserve(struct table *table, size_t more);
/* Removes this very pointer, if it is there. */
void table_remove(struct table *table, uint64_t hash, const void *item);
void table_free(struct table *table);

/* For a table whose items and keys are strings. */
bool table_same_text(const void *item, const void *key);

/* For one whose key is the item itself. */
bool table_same_address(const void *item, const void *key);

/* Each continues `hash`, which may start as 0. The results are the same on every run. */
static inline uint64_t hash_number(uint64_t hash, uint64_t number)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = (hash + 1) * golden_ratio + number;
    mixed = (mixed ^ (mixed >> 32)) * golden_ratio;
    return mixed ^ (mixed >> 29);
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);
uint64_t hash_text(uint64_t hash, const char *text);

/* This one differs from run to run. */
uint64_t hash_address(const void *address);

#endif
