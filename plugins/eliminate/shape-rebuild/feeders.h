/* A node's feeders: itself, and the nodes that exist only to compute its result. */
#ifndef PLUGINS_ELIMINATE_SHAPE_REBUILD_FEEDERS_H
#define PLUGINS_ELIMINATE_SHAPE_REBUILD_FEEDERS_H

#include <onnxpare/plugin.h>

/* Any more are left out. */
enum { MAX_FEEDERS = 64 };

/* Some of the feeders. Bit i stands for nodes[i]. */
typedef uint64_t feeder_set;

struct feeders {
    int count;
    pare_node *nodes[MAX_FEEDERS]; /* each after all that read it */
    feeder_set needs[MAX_FEEDERS]; /* each node, with those that it is computed from */
};

void feeders_find(struct feeders *feeders, pare_node *tip);
/* The nodes that must stay if `value` is still read. */
feeder_set feeders_needed_for(const struct feeders *feeders, const pare_value *value);
int feeder_set_size(feeder_set part);

#endif
