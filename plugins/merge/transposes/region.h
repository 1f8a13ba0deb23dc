/* Regions: connected nodes of one graph that all suit any layout (layout.h) at one rank. */
#ifndef PLUGINS_MERGE_TRANSPOSES_REGION_H
#define PLUGINS_MERGE_TRANSPOSES_REGION_H

#include "support/graph/map.h"
#include "support/graph/value-list.h"

struct region {
    int rank;
    struct value_list results; /* the output of each node, in the graph's order */
    struct value_list entries; /* the data that they read from outside, each once */
    struct map members;        /* the results, as a set */
    struct map *taken;         /* the results of all regions so far */
    bool is_cut_short;         /* it borders on one of the others */
};

/* The largest region around a node that suits any layout. It adds its results to `taken`, and
 * stops at those that are there already, so that a walk meets each node once. */
struct region region_around(pare_match *m, const pare_node *node, struct map *taken);
/* Whether a node of the region makes this use, for its data. */
bool region_has_use(const struct region *region, const pare_use *use);

#endif
