#include "support/graph/value-list.h"

#include <string.h>

void value_list_add(pare_match *m, struct value_list *list, pare_value *value)
{
    if (list->count == list->capacity) {
        size_t capacity = list->capacity ? 2 * list->capacity : 8;
        pare_value **items = pare_scratch(m, capacity, sizeof(pare_value *));
        if (!items)
            return;
        if (list->count > 0)
            memcpy(items, list->items, list->count * sizeof(pare_value *));
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = value;
}
