/* A growing list of values in a match's scratch memory. */
#ifndef PLUGINS_SUPPORT_GRAPH_VALUE_LIST_H
#define PLUGINS_SUPPORT_GRAPH_VALUE_LIST_H

#include <onnxpare/plugin.h>

/* Starts as zeros, and lasts until the callback returns. */
struct value_list {
    pare_value **items;
    size_t count;
    size_t capacity;
};

/* Running out of memory leaves the list as it was, and fails the run. */
void value_list_add(pare_match *m, struct value_list *list, pare_value *value);

#endif
