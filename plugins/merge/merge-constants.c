/* a = [1, 2]
 * b = [1, 2] -> b = a
 *
 * Constants that are equal in type, dims and bits become one. Those of different subgraphs, such
 * as the two branches of an If, are stored in the nearest graph that encloses them all.
 *
 * A constant is first filed under its type and dims alone, which reads nothing. If another one
 * has that place, it is filed under a hash of its first bytes, then of more, and so on. So a
 * weight is read only about as far as it agrees with some other, and is compared with a few
 * others at most.
 */
#include "support/graph/map.h"

enum { FIRST_PREFIX = 256, PREFIX_GROWTH = 16 };

/* The constant that equal ones are merged into. */
struct entry {
    pare_value *value;
};

static bool is_any_entry(const void *item, const void *key)
{
    (void)item;
    (void)key;
    return true;
}

/* The entry of an equal constant. Else NULL, and `hash` is where this one belongs. */
static struct entry *find(const struct map *filed, const pare_tensor *tensor, uint64_t *hash)
{
    *hash = 0;
    for (size_t prefix = 0;;) {
        *hash = map_hash_number(*hash, pare_tensor_hash(tensor, prefix));
        struct entry *entry = map_find(filed, *hash, is_any_entry, NULL);
        if (!entry)
            return NULL;
        const pare_tensor *other = pare_value_constant(entry->value);
        if (other && pare_tensors_equal(other, tensor))
            return entry;

        if (prefix == 0)
            prefix = FIRST_PREFIX;
        else
            prefix = prefix > SIZE_MAX / PREFIX_GROWTH ? SIZE_MAX : prefix * PREFIX_GROWTH;
    }
}

static bool encloses(const pare_graph *outer, const pare_graph *inner)
{
    while (inner != outer && pare_graph_owner(inner))
        inner = pare_node_graph(pare_graph_owner(inner));
    return inner == outer;
}

/* Moves the entry's constant out to the nearest graph that also encloses `value`. */
static pare_status hoist(pare_match *m, pare_value *value, struct entry *entry)
{
    pare_node *owner = pare_graph_owner(pare_value_graph(entry->value));
    while (!encloses(pare_node_graph(owner), pare_value_graph(value)))
        owner = pare_graph_owner(pare_node_graph(owner));

    pare_focus(m, owner);
    pare_value *shared = pare_new_constant(m, pare_value_constant(value));
    pare_replace(m, entry->value, shared);
    pare_replace(m, value, shared);
    pare_status status = pare_commit(m);
    if (status == PARE_OK)
        entry->value = shared;
    return status;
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
    struct entry *entry = find(filed, tensor, &hash);
    if (!entry) {
        entry = pare_scratch(m, 1, sizeof *entry);
        if (!entry)
            return PARE_FAILED;
        map_add(m, filed, hash, entry);
    } else if (pare_value_is_output(value) ||
               encloses(pare_value_graph(entry->value), pare_value_graph(value))) {
        return replace(m, value, entry->value);
    } else if (!pare_value_is_output(entry->value)) {
        return hoist(m, value, entry);
    }
    entry->value = value;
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
