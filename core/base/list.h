/* A growing list of pointers, in an arena. */
#ifndef CORE_BASE_LIST_H
#define CORE_BASE_LIST_H

#include "base/arena.h"

/* Starts as zeros. */
struct list {
    void **items;
    size_t count;
    size_t capacity;
};

/* False when the arena has failed, or `item` is NULL because it had. */
bool list_push(struct list *list, struct arena *arena, void *item);
/* NULL when the list is empty. */
void *list_pop(struct list *list);
/* Keeps the order of the rest. */
void list_remove(struct list *list, size_t index);
/* Puts the item at `index`; fails as list_push does. */
bool list_insert(struct list *list, struct arena *arena, size_t index, void *item);
/* The list's count when the item is not in it. */
size_t list_index(const struct list *list, const void *item);
/* Removes the item, if it is there. */
void list_discard(struct list *list, const void *item);

#endif
