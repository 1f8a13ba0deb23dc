/* a = Op(x, y)
 * b = Op(x, y) -> b = a
 *
 * An operator that is defined and not random gives equal outputs for equal inputs and
 * attributes. The first node may stand in a graph around that of the second.
 *
 * Q/DQ nodes stay as they are: a quantizer repeats them on purpose, so that a back end
 * finds a pair of its own around each operator.
 */
#include "support/graph/map.h"
#include "support/graph/q-dq.h"

/* A node to find the twin of, among those of one graph. */
struct search {
    const pare_node *node;
    const pare_graph *graph;
};

static bool is_commutative(const pare_node *node)
{
    return pare_node_input_count(node) == 2 && pare_node_has_trait(node, PARE_COMMUTATIVE);
}

static uint64_t hash_node(const pare_node *node)
{
    uint64_t hash = pare_operation_hash(node);
    for (size_t i = 0; i < pare_node_output_count(node); i++)
        hash = map_hash_number(hash, pare_node_output(node, i) != NULL);

    if (is_commutative(node)) {
        uint64_t first = map_hash_pointer(0, pare_node_input(node, 0));
        uint64_t second = map_hash_pointer(0, pare_node_input(node, 1));
        return map_hash_number(hash, first + second);
    }
    for (size_t i = 0; i < pare_node_input_count(node); i++)
        hash = map_hash_pointer(hash, pare_node_input(node, i));
    return hash;
}

static bool same_inputs(const pare_node *a, const pare_node *b)
{
    if (pare_node_input_count(a) != pare_node_input_count(b))
        return false;
    if (is_commutative(a) && pare_node_input(a, 0) == pare_node_input(b, 1))
        return pare_node_input(a, 1) == pare_node_input(b, 0);

    for (size_t i = 0; i < pare_node_input_count(a); i++) {
        if (pare_node_input(a, i) != pare_node_input(b, i))
            return false;
    }
    return true;
}

/* Which outputs are asked for can change their values, as it does in a Split. */
static bool same_outputs_asked(const pare_node *a, const pare_node *b)
{
    if (pare_node_output_count(a) != pare_node_output_count(b))
        return false;
    for (size_t i = 0; i < pare_node_output_count(a); i++) {
        if (!pare_node_output(a, i) != !pare_node_output(b, i))
            return false;
    }
    return true;
}

static bool is_twin(const void *item, const void *key)
{
    const pare_node *twin = item;
    const struct search *search = key;
    return pare_node_graph(twin) == search->graph && !pare_node_is_removed(twin) &&
           same_inputs(twin, search->node) && same_outputs_asked(twin, search->node) &&
           pare_same_operation(twin, search->node);
}

static pare_node *find_twin(const struct map *seen, const pare_node *node, uint64_t hash)
{
    struct search search = {node, pare_node_graph(node)};
    for (; search.graph; search.graph = pare_node_graph(pare_graph_owner(search.graph))) {
        pare_node *twin = map_find(seen, map_hash_pointer(hash, search.graph), is_twin, &search);
        if (twin)
            return twin;
    }
    return NULL;
}

static pare_status merge(pare_match *m, pare_node *node, pare_node *twin)
{
    pare_focus(m, node);
    if (pare_node_is_random(node) != PARE_NO)
        return pare_reject(m, "the operator may be random");
    if (is_q_or_dq(node))
        return pare_reject(m, "back ends expect repeated Q/DQ nodes to stay apart");

    size_t named_outputs = 0;
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        pare_value *output = pare_node_output(node, i);
        named_outputs += pare_value_is_output(output);
        if (output)
            pare_replace(m, output, pare_node_output(twin, i));
    }
    if (named_outputs > 1)
        return pare_reject(m, "several outputs of the graph could each need an Identity");
    return pare_commit(m);
}

/* Identity and Constant nodes have passes of their own. */
static bool is_candidate(const pare_node *node)
{
    if (pare_node_is_opaque(node) && !pare_node_has_new_form(node))
        return false;
    return pare_node_output_count(node) > 0 && pare_node_subgraph_count(node) == 0 &&
           !pare_node_is(node, "Identity|Constant");
}

/* A subgraph is visited when its owner is reached, so it sees just the nodes before that. */
static pare_status merge_in(pare_match *m, pare_graph *graph, struct map *seen)
{
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        for (size_t i = 0; i < pare_node_subgraph_count(node); i++) {
            if (merge_in(m, pare_node_subgraph(node, i), seen) == PARE_FAILED)
                return PARE_FAILED;
        }
        if (!is_candidate(node))
            continue;

        uint64_t hash = hash_node(node);
        pare_node *twin = find_twin(seen, node, hash);
        if (!twin)
            map_add(m, seen, map_hash_pointer(hash, graph), node);
        else if (merge(m, node, twin) == PARE_FAILED)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static pare_status merge_from_top(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct map seen = {0};
    return pare_graph_owner(graph) ? PARE_OK : merge_in(m, graph, &seen);
}

static pare_status init(pare_registry *r)
{
    return pare_add_graph_pass(r, merge_from_top, NULL);
}

PARE_PLUGIN("merge-common-nodes", "Compute equal nodes on equal inputs once", init);
