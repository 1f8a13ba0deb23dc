#include "base/list.h"

#include <string.h>

bool list_push(struct list *list, struct arena *arena, void *item)
{
    if (!item)
        return false;

    if (list->count == list->capacity) {
        size_t capacity = list->capacity ? 2 * list->capacity : 4;
        void **items = arena_array(arena, capacity, sizeof *items);
        if (!items)
            return false;
        if (list->count > 0)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = item;
    return true;
}

void *list_pop(struct list *list)
{
    return list->count > 0 ? list->items[--list->count] : NULL;
}

void list_remove(struct list *list, size_t index)
{
    list->count--;
    size_t later = list->count - index;
    memmove(&list->items[index], &list->items[index + 1], later * sizeof *list->items);
}
