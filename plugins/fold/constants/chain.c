#include "fold/constants/chain.h"

#include "support/graph/compute.h"
#include "support/graph/readers.h"

enum { MOST_LINKS = 8, MOST_INPUTS = 8 };

/* Nodes of one output that read only constants and each other, in an order in which they can run.
 */
struct chain {
    size_t count;
    const pare_node *nodes[MOST_LINKS];
};

/* The place of the node that computes the value; the chain's length if none does. */
static size_t place_of(const struct chain *chain, const pare_value *value)
{
    size_t place = 0;
    while (place < chain->count && chain->nodes[place] != pare_value_producer(value))
        place++;
    return place;
}

static bool can_append(const struct chain *chain, const pare_node *node)
{
    if (chain->count == MOST_LINKS || !may_be_computed(node) || pare_node_output_count(node) != 1 ||
        pare_node_input_count(node) > MOST_INPUTS ||
        place_of(chain, pare_node_output(node, 0)) < chain->count)
        return false;

    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        const pare_value *input = pare_node_input(node, i);
        if (input && !pare_value_constant(input) && place_of(chain, input) == chain->count)
            return false;
    }
    return true;
}

/* Appends the earliest node that can follow, as the order of uses depends on history. */
static bool extend(struct chain *chain)
{
    const pare_node *next = NULL;
    for (size_t i = 0; i < chain->count; i++) {
        struct readers readers;
        if (!readers_of(pare_node_output(chain->nodes[i], 0), &readers))
            return false;
        for (size_t j = 0; j < readers.count; j++) {
            const pare_node *reader = readers.nodes[j];
            if (can_append(chain, reader) && (!next || pare_node_precedes(reader, next)))
                next = reader;
        }
    }
    if (next)
        chain->nodes[chain->count++] = next;
    return next != NULL;
}

static size_t count_reads(const struct chain *chain, const pare_value *value)
{
    size_t reads = 0;
    for (size_t i = 0; i < chain->count; i++) {
        for (size_t j = 0; j < pare_node_input_count(chain->nodes[i]); j++)
            reads += pare_node_input(chain->nodes[i], j) == value;
    }
    return reads;
}

/* The size of the largest constant that the chain reads, or of the largest that only it reads. */
static double largest_constant(const struct chain *chain, bool must_go)
{
    size_t largest = 0;
    for (size_t i = 0; i < chain->count; i++) {
        for (size_t j = 0; j < pare_node_input_count(chain->nodes[i]); j++) {
            const pare_value *input = pare_node_input(chain->nodes[i], j);
            const pare_tensor *constant = pare_value_constant(input);
            bool counts = !must_go || count_reads(chain, input) == pare_value_use_count(input);
            if (constant && counts && pare_tensor_bytes(constant) > largest)
                largest = pare_tensor_bytes(constant);
        }
    }
    return (double)largest;
}

static bool result_fits(const pare_node *node, double room)
{
    const pare_value *result = pare_node_output(node, 0);
    int64_t dims[PARE_MAX_RANK];
    if (!pare_static_shape(result, dims))
        return false;

    double bytes = pare_dtype_bits(pare_value_dtype(result)) / 8.0;
    for (int axis = 0; axis < pare_value_rank(result); axis++)
        bytes *= (double)dims[axis];
    return bytes <= room;
}

static bool ends_small(pare_match *m, const struct chain *chain)
{
    double room = (double)pare_max_growth(m) + largest_constant(chain, true);
    return result_fits(chain->nodes[chain->count - 1], room);
}

/* No result on the way may be much larger than the weights, as that of an Expand could be. */
static const pare_tensor *compute_chain(pare_match *m, const struct chain *chain)
{
    size_t budget = pare_max_growth(m) + (size_t)largest_constant(chain, false);
    const pare_tensor *results[MOST_LINKS] = {0};
    for (size_t i = 0; i < chain->count; i++) {
        const pare_node *node = chain->nodes[i];
        const pare_tensor *inputs[MOST_INPUTS] = {0};
        for (size_t j = 0; j < pare_node_input_count(node); j++) {
            const pare_value *input = pare_node_input(node, j);
            size_t place = place_of(chain, input);
            inputs[j] = place < i ? results[place] : pare_value_constant(input);
        }
        const pare_tensor **computed = compute_node(m, node, inputs, budget);
        if (!computed)
            return NULL;
        results[i] = computed[0];
    }
    return results[chain->count - 1];
}

pare_status fold_chain(pare_match *m)
{
    struct chain chain = {0};
    if (!can_append(&chain, pare_root(m)))
        return PARE_REJECTED;
    chain.nodes[chain.count++] = pare_root(m);
    if (ends_small(m, &chain)) /* so its size is not what kept it */
        return PARE_REJECTED;

    do {
        if (!extend(&chain))
            return PARE_REJECTED;
    } while (!ends_small(m, &chain));

    const pare_tensor *result = compute_chain(m, &chain);
    if (!result)
        return PARE_REJECTED;
    finish_computing(m);
    pare_replace(m, pare_node_output(chain.nodes[chain.count - 1], 0),
                 pare_new_constant(m, result));
    return pare_commit(m);
}
