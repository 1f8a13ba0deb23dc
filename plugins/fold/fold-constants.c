/* y = Op(constant, ...) -> the constant y
 *
 * An operator that is not random gives the same result on every run, so its evaluator can
 * compute it now. Quantization operators stay, because runtimes look for them around the nodes
 * that they run in integers. A result that is too large to keep may still lead to a small one,
 * as in the norm of a weight; that one is then folded.
 */
#include "fold/constants/chain.h"
#include "support/graph/map.h"

static bool inputs_are_constant(const pare_node *node)
{
    size_t count = pare_node_input_count(node);
    for (size_t i = 0; i < count; i++) {
        const pare_value *input = pare_node_input(node, i);
        if (input && !pare_value_constant(input))
            return false;
    }
    return count > 0;
}

static bool is_only_read_by(const pare_value *value, const pare_node *node)
{
    if (pare_value_use_count(value) > pare_node_input_count(node))
        return false;
    for (const pare_use *use = pare_first_use(value); use; use = pare_next_use(use)) {
        if (pare_use_node(use) != node)
            return false;
    }
    return true;
}

/* The results may take max-growth, and the room of the inputs that go with the node. */
static size_t budget_for(pare_match *m, const pare_node *node)
{
    size_t budget = pare_max_growth(m);
    struct map seen = {0};
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        pare_value *input = pare_node_input(node, i);
        if (!input || map_has_pointer(&seen, input))
            continue;
        map_add_pointer(m, &seen, input);
        size_t freed =
            is_only_read_by(input, node) ? pare_tensor_bytes(pare_value_constant(input)) : 0;
        budget = freed > SIZE_MAX - budget ? SIZE_MAX : budget + freed;
    }
    return budget;
}

static pare_status fold(pare_match *m, void *data)
{
    (void)data;
    pare_node *node = pare_root(m);
    if (!inputs_are_constant(node))
        return pare_reject(m, "an input is not constant");
    if (!pare_node_is_defined(node) || (pare_node_is_opaque(node) && !pare_node_has_new_form(node)))
        return pare_reject(m, "what the node computes is not known");
    if (pare_node_has_trait(node, PARE_QUANTIZATION))
        return pare_reject(m, "runtimes look for quantization operators, so they stay");
    if (pare_node_is_random(node) != PARE_NO)
        return pare_reject(m, "the node may be random");
    if (!pare_node_is_used(node))
        return pare_reject(m, "nothing uses the node");

    size_t count = pare_node_output_count(node);
    const pare_tensor **results = pare_scratch(m, count, sizeof *results);
    if (!results)
        return PARE_FAILED;
    pare_status status = pare_evaluate(m, node, budget_for(m, node), results);
    if (status == PARE_REJECTED)
        return fold_chain(m);
    if (status != PARE_OK)
        return status;

    for (size_t i = 0; i < count; i++) {
        pare_value *output = pare_node_output(node, i);
        if (pare_value_use_count(output) > 0)
            pare_replace(m, output, pare_new_constant(m, results[i]));
    }
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, NULL, fold, NULL);
}

PARE_PLUGIN("fold-constants", "Compute the nodes whose inputs are all constant", init);
