/* Loop {Add(state, Exp(w))} -> e = Exp(w), Loop {Add(state, e)}
 *
 * A node of a Loop or a Scan that reads only values from outside gives the same result in every
 * iteration, so it can run once, before the first. It then also runs when there is no iteration. So
 * either there must provably be one, or the node must be unable to fail.
 */
#include "support/graph/broadcast.h"
#include "support/graph/failure.h"
#include "support/graph/value-list.h"

/* Integers may be divided by 0, and text may be no number. */
static bool is_safe_elementwise(const pare_node *node)
{
    if (!is_movable_elementwise(node) || pare_node_domain(node)[0] != '\0')
        return false;

    const pare_value *widest = pare_node_input(node, 0);
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        const pare_value *input = pare_node_input(node, i);
        pare_dtype dtype = pare_value_dtype(input);
        if (!input)
            continue;
        if (!pare_dtype_is_ordinary(dtype) ||
            (!pare_dtype_is_float(dtype) && pare_node_is(node, "Div|Mod")))
            return false;
        if (input == widest || (shapes_result(node, i) ? pare_broadcasts_into(input, widest)
                                                       : pare_value_rank(input) == 0))
            continue;
        if (!shapes_result(node, i) || !pare_broadcasts_into(widest, input))
            return false;
        widest = input;
    }
    return true;
}

static bool cannot_fail(const pare_node *node)
{
    const pare_value *x = pare_node_input(node, 0);
    const pare_value *second = pare_node_input(node, 1);
    if (pare_node_has_trait(node, PARE_READS_SHAPE))
        return true;
    /* With a known rank, inference has checked their axes. */
    if (pare_node_is(node, "Transpose|Unsqueeze|Flatten"))
        return pare_value_rank(x) >= 0 && pare_value_rank(pare_node_output(node, 0)) >= 0 &&
               (!second || pare_value_constant(second));
    if (pare_node_is(node, "MatMul"))
        return pare_value_rank(second) == 2 &&
               pare_dim_equal(pare_value_dim(x, -1), pare_value_dim(second, 0)) == PARE_YES;
    return is_safe_elementwise(node);
}

static bool is_invariant(const pare_node *node, const pare_node *loop)
{
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        const pare_value *input = pare_node_input(node, i);
        if (input && !pare_value_constant(input) && !pare_value_is_visible(input, loop))
            return false;
    }
    return pare_node_input_count(node) > 0 && pare_node_is_used(node);
}

/* A body must compute what it returns, so an Identity stays. */
static bool can_move(const pare_node *node)
{
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        if (pare_type_kind(pare_value_type(pare_node_output(node, i))) != PARE_KIND_TENSOR)
            return false;
    }
    return !pare_node_is_opaque(node) && !pare_node_is(node, "Identity") && !is_q_or_dq(node) &&
           pare_node_subgraph_count(node) == 0 && pare_node_is_random(node) == PARE_NO;
}

static pare_status hoist(pare_match *m, pare_node *node, pare_node *loop)
{
    pare_focus(m, node);
    if (!can_move(node))
        return pare_reject(m, "the node may be random, or is of a kind that stays in its place");
    if (!runs_at_least_once(loop) && !cannot_fail(node))
        return pare_reject(m, "the node could fail in a run that has no iteration");

    pare_focus(m, loop);
    struct value_list inputs = {0};
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        pare_value *input = pare_node_input(node, i);
        bool is_inside = input && !pare_value_is_visible(input, loop);
        value_list_add(m, &inputs,
                       is_inside ? pare_new_constant(m, pare_value_constant(input)) : input);
    }
    size_t count = pare_node_output_count(node);
    const pare_node *copy = pare_copy_node(m, node, inputs.items, inputs.count, count);
    for (size_t i = 0; i < count; i++)
        pare_replace(m, pare_node_output(node, i), pare_node_output(copy, i));
    return pare_commit(m);
}

static pare_status hoist_all(pare_match *m, pare_graph *body, void *data)
{
    (void)data;
    pare_node *loop = pare_graph_owner(body);
    if (!pare_node_is(loop, "Loop|Scan"))
        return PARE_OK;

    for (pare_node *node = pare_first_node(body); node; node = pare_next_node(node)) {
        if (is_invariant(node, loop) && hoist(m, node, loop) == PARE_FAILED)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static pare_status init(pare_registry *r)
{
    return pare_add_graph_pass(r, hoist_all, NULL);
}

PARE_PLUGIN("hoist-invariants", "Move work that is the same in each iteration out of a loop", init);
