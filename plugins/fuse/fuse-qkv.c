/* MatMul(x, q), MatMul(x, k), MatMul(x, v) -> Split(MatMul(x, [q k v]))
 *
 * The columns of a product are independent, so products of one input with constant weights are
 * one product with the weights side by side. The same goes for their biases, and for Gemms.
 */
#include "support/graph/draft.h"
#include "support/graph/readers.h"
#include "support/graph/rounding.h"
#include "support/layers/layer.h"

struct siblings {
    size_t count;
    size_t nodes; /* with the Adds */
    bool has_bias;
    struct layer layers[MAX_READERS]; /* in the order of the graph */
};

static bool is_sibling(const struct layer *layer, const struct layer *first)
{
    return pare_node_graph(layer->node) == pare_node_graph(first->node) &&
           pare_same_operation(layer->node, first->node) &&
           pare_tensor_dtype(layer->weights) == pare_tensor_dtype(first->weights) &&
           layer->inputs.count == first->inputs.count;
}

static void insert(struct siblings *siblings, const struct layer *layer)
{
    size_t place = siblings->count++;
    for (; place > 0 && pare_node_precedes(layer->node, siblings->layers[place - 1].node); place--)
        siblings->layers[place] = siblings->layers[place - 1];
    siblings->layers[place] = *layer;
    siblings->nodes += layer->adder ? 2 : 1;
    siblings->has_bias |= layer->bias != NULL;
}

/* A runtime may add up a wider product in another order. */
static void find_siblings(pare_match *m, const pare_value *x, const struct layer *own,
                          struct siblings *siblings)
{
    for (const pare_use *use = pare_first_use(x); use; use = pare_next_use(use)) {
        struct layer layer;
        if (pare_use_index(use) == 0 && layer_starting_at(pare_use_node(use), &layer) &&
            is_sibling(&layer, own) && !pare_last_bit_matters(m, layer.output))
            insert(siblings, &layer);
    }
}

/* A list with a bias for each column. */
static const pare_tensor *full_bias(pare_match *m, const struct layer *layer)
{
    int64_t count = (int64_t)layer->outputs.count;
    const double *bias = channels_read(m, layer->bias, layer->outputs.count);
    pare_dtype dtype = pare_tensor_dtype(layer->weights);
    return bias ? pare_tensor_from(m, dtype, 1, &count, PARE_DOUBLE, bias) : NULL;
}

static pare_value *draft_product(pare_match *m, const struct siblings *siblings)
{
    const struct layer *first = &siblings->layers[0];
    const pare_tensor *weights[MAX_READERS];
    const pare_tensor *biases[MAX_READERS];
    for (size_t i = 0; i < siblings->count; i++) {
        weights[i] = siblings->layers[i].weights;
        biases[i] = full_bias(m, &siblings->layers[i]);
    }

    int axis = first->outputs_are_rows ? 0 : 1;
    pare_value *operands[3] = {pare_node_input(first->node, 0)};
    operands[1] = pare_new_constant(m, pare_tensor_concat(m, weights, siblings->count, axis));
    if (siblings->has_bias)
        operands[2] = pare_new_constant(m, pare_tensor_concat(m, biases, siblings->count, 0));

    bool needs_add = siblings->has_bias && pare_node_is(first->node, "MatMul");
    size_t count = siblings->has_bias && !needs_add ? 3 : 2;
    pare_value *product = pare_node_output(pare_copy_node(m, first->node, operands, count, 1), 0);
    return needs_add ? draft_binary(m, "Add", product, operands[2]) : product;
}

static void replace_layer(pare_match *m, const struct layer *layer, pare_value *piece)
{
    pare_replace(m, layer->output, piece);

    /* Besides its Add, only Shape and Size read the product, and the piece has its shape. */
    pare_value *product = pare_node_output(layer->node, 0);
    if (layer->adder && pare_value_use_count(product) > 1)
        pare_replace(m, product, piece);
}

static pare_status fuse_at(pare_match *m, pare_node *node, struct siblings *siblings)
{
    const pare_value *x = pare_node_input(node, 0);
    struct layer own;
    pare_focus(m, node);
    if (!layer_starting_at(node, &own))
        return pare_reject(m, "the weights must be a constant float matrix");
    if (pare_value_rank(x) < 1 || pare_value_use_count(x) > MAX_READERS)
        return pare_reject(m, "the input must have a known rank, and at most %d uses", MAX_READERS);
    if (!pare_can_emit(m, "Split", pare_value_dtype(x)))
        return pare_reject(m, "runtimes have no Split for this type");

    pare_status status = require_free_last_bit(m, own.output);
    if (status != PARE_OK)
        return status;

    siblings->count = siblings->nodes = 0;
    siblings->has_bias = false;
    find_siblings(m, x, &own, siblings);
    if (siblings->nodes <= (siblings->nodes > siblings->count ? 3 : 2))
        return pare_reject(m, "too few products share the input for a Split to save a node");

    int64_t widths[MAX_READERS];
    for (size_t i = 0; i < siblings->count; i++)
        widths[i] = (int64_t)siblings->layers[i].outputs.count;
    pare_focus(m, siblings->layers[0].node);
    pare_value *product = draft_product(m, siblings);
    pare_node *split = draft_split(m, product, own.outputs.axis, widths, siblings->count);
    for (size_t i = 0; i < siblings->count; i++)
        replace_layer(m, &siblings->layers[i], pare_node_output(split, i));
    return pare_commit(m);
}

/* This walks by hand so as to follow a sweep of the rules: by then every sibling's weights are
 * constant, and a scale has gone into the one matrix that it belongs to. */
static pare_status fuse(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct siblings siblings;
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (pare_node_is(node, "MatMul|Gemm") && fuse_at(m, node, &siblings) == PARE_FAILED)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static pare_status init(pare_registry *r)
{
    return pare_add_graph_pass(r, fuse, NULL);
}

PARE_PLUGIN("fuse-qkv", "Join products that share an input into one product and a Split", init);
