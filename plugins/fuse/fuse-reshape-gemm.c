/* Reshape(Gemm(Reshape(x), w, b)) -> Add(MatMul(x, w), b)
 *
 * The Reshapes only gather the leading axes into rows and part them again, and a MatMul works on
 * leading axes as they are. Where the first Reshape also regroups the last axes, a fixed one
 * stays for that, and the computed target of the second can go.
 */
#include "support/axes/dims.h"
#include "support/graph/rounding.h"
#include "support/layers/layer.h"

static bool is_plain_product(const struct layer *layer)
{
    return pare_node_int(layer->node, "transA", 0) == 0 &&
           pare_node_float(layer->node, "alpha", 1) == 1 &&
           pare_node_float(layer->node, "beta", 1) == 1;
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    pare_value *x = pare_bound(m, "x");
    const pare_value *y = pare_bound(m, "y");
    struct layer layer;
    if (!layer_ending_in(pare_bound(m, "product"), &layer) || !is_plain_product(&layer))
        return pare_reject(m,
                           "the weights and the bias must be constant, with no transA or factor");
    int rank = pare_value_rank(y);
    if (rank < 2 || pare_value_rank(x) < rank || !same_leading_dims(x, y, rank - 1) ||
        !pare_dim_is(pare_value_dim(y, -1), (int64_t)layer.outputs.count))
        return pare_reject(m, "the result must provably have the leading dims of the input");

    int64_t depth = (int64_t)layer.inputs.count;
    if (pare_value_rank(x) != rank || !pare_dim_is(pare_value_dim(x, -1), depth)) {
        if (layer.bias && pare_value_constant(pare_bound(m, "target")))
            return pare_reject(m, "a Reshape would have to stay, so no node would be saved");
        int64_t target[PARE_MAX_RANK] = {0};
        target[rank - 1] = depth;
        pare_bind(m, "regrouped", pare_new_ints(m, target, (size_t)rank));
        x = pare_node_output(pare_emit(m, "rows = Reshape(x, regrouped)"), 0);
    }

    pare_value *weights = pare_node_input(layer.node, 1);
    if (layer.outputs_are_rows)
        weights = pare_new_constant(m, pare_tensor_transpose(m, layer.weights, (int64_t[]){1, 0}));
    pare_bind(m, "input", x);
    pare_bind(m, "weights", weights);
    pare_bind(m, "bias", layer.bias);
    pare_emit(m,
              layer.bias ? "y = Add(MatMul(input, weights), bias)" : "y = MatMul(input, weights)");
    return commit_reordered(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "flat!:rank2 = Reshape|Flatten(x, _?)\n"
                         "product = Gemm|MatMul(flat, _...)\n"
                         "y = Reshape(product, target)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-reshape-gemm", "Turn a Gemm between two Reshapes into a MatMul and an Add", init);
