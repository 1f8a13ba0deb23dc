/* Regions: connected nodes of one graph that all suit any layout (layout.h) at one rank. */
#ifndef PLUGINS_SUPPORT_REGION_H
#define PLUGINS_SUPPORT_REGION_H

#include "support/map.h"
#include "support/value-list.h"

struct region {
    int rank;
    struct value_list results; /* the output of each node, in the graph's order */
    struct value_list entries; /* the data that they read from outside, each once */
    struct map members;        /* the results, as a set */
};

/* The largest region around a node that suits any layout. */
struct region region_around(pare_match *m, const pare_node *node);
/* Whether a node of the region makes this use, for its data. */
bool region_has_use(const struct region *region, const pare_use *use);

#endif
