/* A cone: the nodes that exist only to compute one node's result, that node included. */
#ifndef PLUGINS_SUPPORT_CONE_H
#define PLUGINS_SUPPORT_CONE_H

#include <onnxpare/plugin.h>

/* A larger cone is cut off here. */
enum { MAX_CONE = 64 };

/* Some of a cone's nodes. Bit i stands for nodes[i]. */
typedef uint64_t cone_part;

struct cone {
    int count;
    pare_node *nodes[MAX_CONE]; /* each after all that read it */
    cone_part needs[MAX_CONE];  /* each node, with those that it is computed from */
};

void cone_find(struct cone *cone, pare_node *tip);
/* The nodes that must stay if `value` is still read. */
cone_part cone_part_for(const struct cone *cone, const pare_value *value);
int cone_part_size(cone_part part);

#endif
