#include "support/graph/compute.h"

bool may_be_computed(const pare_node *node)
{
    return pare_node_is_defined(node) && !pare_node_is_opaque(node) &&
           !pare_node_has_trait(node, PARE_QUANTIZATION) && pare_node_subgraph_count(node) == 0 &&
           pare_node_input_count(node) > 0 && pare_node_is_random(node) == PARE_NO;
}

const pare_tensor **compute_node(pare_match *m, const pare_node *node,
                                 const pare_tensor *const *inputs, size_t budget)
{
    size_t input_count = pare_node_input_count(node);
    size_t output_count = pare_node_output_count(node);
    pare_value **constants = pare_scratch(m, input_count, sizeof *constants);
    const pare_tensor **results = pare_scratch(m, output_count, sizeof *results);
    if (!constants || !results)
        return NULL;

    for (size_t i = 0; i < input_count; i++)
        constants[i] = inputs[i] ? pare_new_constant(m, inputs[i]) : NULL;
    const pare_node *copy = pare_copy_node(m, node, constants, input_count, output_count);
    return pare_evaluate(m, copy, budget, results) == PARE_OK ? results : NULL;
}

void finish_computing(pare_match *m)
{
    pare_node *root = pare_root(m);
    pare_reject(m, "the trial run is over, and its results make the rewrite");
    pare_focus(m, root);
}
