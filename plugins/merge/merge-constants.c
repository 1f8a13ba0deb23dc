/* a = [1, 2]
 * b = [1, 2] -> b = a
 *
 * Constants that are equal in type, dims and bits become one.
 *
 * A constant is first filed under its type and dims alone, which reads nothing. If another one
 * has that place, it is filed under a hash of its first bytes, then of more, and so on. So a
 * weight is read only about as far as it agrees with some other, and is compared with a few
 * others at most.
 */
#include "support/graph/map.h"

enum { FIRST_PREFIX = 256, PREFIX_GROWTH = 16 };

static bool is_in_graph(const void *item, const void *graph)
{
    return pare_value_graph(item) == graph;
}

/* An equal constant of `graph`. Else NULL, and `hash` is where this one belongs. */
static pare_value *find_in(const struct map *filed, const pare_graph *graph,
                           const pare_tensor *tensor, uint64_t *hash)
{
    *hash = map_hash_pointer(0, graph);
    for (size_t prefix = 0;;) {
        *hash = map_hash_number(*hash, pare_tensor_hash(tensor, prefix));
        pare_value *other = map_find(filed, *hash, is_in_graph, graph);
        if (!other)
            return NULL;
        if (pare_value_constant(other) && pare_tensors_equal(pare_value_constant(other), tensor))
            return other;

        if (prefix == 0)
            prefix = FIRST_PREFIX;
        else
            prefix = prefix > SIZE_MAX / PREFIX_GROWTH ? SIZE_MAX : prefix * PREFIX_GROWTH;
    }
}

static pare_status replace(pare_match *m, pare_value *value, pare_value *twin)
{
    if (pare_value_producer(value))
        pare_focus(m, pare_value_producer(value));
    else
        pare_focus_graph(m, pare_value_graph(value));

    if (pare_value_is_output(value))
        return pare_reject(m, "the constant is an output of its graph");
    pare_replace(m, value, twin);
    return pare_commit(m);
}

static pare_status merge_or_file(pare_match *m, pare_value *value, struct map *filed)
{
    const pare_tensor *tensor = pare_value_constant(value);
    if (!tensor || pare_value_use_count(value) == 0)
        return PARE_OK;

    uint64_t hash = 0;
    pare_graph *graph = pare_value_graph(value);
    pare_value *twin = find_in(filed, graph, tensor, &hash);
    while (!twin && pare_graph_owner(graph)) {
        uint64_t outer_hash = 0;
        graph = pare_node_graph(pare_graph_owner(graph));
        twin = find_in(filed, graph, tensor, &outer_hash);
    }
    if (twin)
        return replace(m, value, twin);

    map_add(m, filed, hash, value);
    return PARE_OK;
}

/* A subgraph is visited when its owner is reached, so it sees just the constants before that. */
static pare_status merge_in(pare_match *m, pare_graph *graph, struct map *filed)
{
    for (pare_value *value = pare_first_initializer(graph); value;
         value = pare_next_initializer(value)) {
        if (merge_or_file(m, value, filed) == PARE_FAILED)
            return PARE_FAILED;
    }

    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (merge_or_file(m, pare_node_output(node, 0), filed) == PARE_FAILED)
            return PARE_FAILED;
        for (size_t i = 0; i < pare_node_subgraph_count(node); i++) {
            if (merge_in(m, pare_node_subgraph(node, i), filed) == PARE_FAILED)
                return PARE_FAILED;
        }
    }
    return PARE_OK;
}

static pare_status merge_from_top(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct map filed = {0};
    return pare_graph_owner(graph) ? PARE_OK : merge_in(m, graph, &filed);
}

static pare_status init(pare_registry *r)
{
    return pare_add_graph_pass(r, merge_from_top, NULL);
}

PARE_PLUGIN("merge-constants", "Store equal constants once", init);
