/* Readers of a value: the uses that see its elements, and not just its shape. */
#ifndef PLUGINS_SUPPORT_GRAPH_READERS_H
#define PLUGINS_SUPPORT_GRAPH_READERS_H

#include <onnxpare/plugin.h>

/* Passes look at no more uses of one value, to stay linear. */
enum { MAX_READERS = 64 };

struct readers {
    size_t count;
    pare_node *nodes[MAX_READERS]; /* a node that reads the value twice is here twice */
};

/* False when the value is a graph output, is read in a subgraph, or has too many uses. */
bool readers_of(const pare_value *value, struct readers *readers);
/* The node that makes the only such use; else NULL. */
pare_node *only_reader(const pare_value *value);
/* Whether nothing but `user` reads the outputs of the node, so that they go together. */
bool is_only_for(const pare_node *node, const pare_node *user);

#endif
