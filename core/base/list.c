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

bool list_insert(struct list *list, struct arena *arena, size_t index, void *item)
{
    if (!list_push(list, arena, item))
        return false;
    for (size_t i = list->count - 1; i > index; i--)
        list->items[i] = list->items[i - 1];
    list->items[index] = item;
    return true;
}

size_t list_index(const struct list *list, const void *item)
{
    size_t index = 0;
    while (index < list->count && list->items[index] != item)
        index++;
    return index;
}

void list_discard(struct list *list, const void *item)
{
    size_t index = list_index(list, item);
    if (index < list->count)
        list_remove(list, index);
}
