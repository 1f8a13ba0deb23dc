/* Reshape(Relu(Reshape(x))) -> Reshape(Relu(x))
 *
 * An elementwise operator with single constants does the same in any shape, and so does one with
 * a constant along a last axis that stays. Only the second reshape is then needed.
 */
#include "support/graph/broadcast.h"
#include "support/sizes/reshape-target.h"

enum { MAX_BETWEEN = 8, MAX_OPERANDS = 3 };

/* The one input that is not constant, of an elementwise node whose result only one node reads. */
static pare_value *variable_input(const pare_node *node)
{
    if (!is_movable_elementwise(node) || pare_node_input_count(node) > MAX_OPERANDS ||
        !pare_only_user(pare_node_output(node, 0)))
        return NULL;

    pare_value *variable = NULL;
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        pare_value *input = pare_node_input(node, i);
        if (!input || pare_value_constant(input))
            continue;
        if (variable || !shapes_result(node, i))
            return NULL;
        variable = input;
    }
    return variable;
}

static bool suits_both(const pare_value *constant, const pare_value *x, const pare_value *reshaped)
{
    int rank = pare_value_rank(constant);
    if (rank > pare_value_rank(x) || rank > pare_value_rank(reshaped))
        return false;
    if (pare_tensor_count(pare_value_constant(constant)) == 1)
        return true;
    return rank == 1 && pare_broadcasts_into(constant, x) &&
           pare_broadcasts_into(constant, reshaped);
}

/* Drafts the node anew on `value`, which has the shape of `x`. NULL if a constant does not suit. */
static pare_value *draft_on(pare_match *m, const pare_node *node, pare_value *value,
                            const pare_node *reshape)
{
    pare_value *operands[MAX_OPERANDS];
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        operands[i] = pare_node_input(node, i);
        if (operands[i] == variable_input(node))
            operands[i] = value;
        else if (operands[i] && !suits_both(operands[i], pare_node_input(reshape, 0),
                                            pare_node_output(reshape, 0)))
            return NULL;
    }
    return pare_node_output(pare_copy_node(m, node, operands, pare_node_input_count(node), 1), 0);
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    const pare_node *between[MAX_BETWEEN];
    size_t count = 0;
    const pare_node *first = pare_value_producer(pare_node_input(pare_root(m), 0));
    while (count < MAX_BETWEEN && variable_input(first)) {
        between[count++] = first;
        first = pare_value_producer(variable_input(first));
    }
    if (count == 0 || !pare_node_has_trait(first, PARE_RESHAPES) ||
        !pare_only_user(pare_node_output(first, 0)))
        return pare_reject(m, "an unshared run of elementwise nodes must lead back to a reshape");

    struct target target;
    pare_value *x = pare_node_input(first, 0);
    const pare_value *y = pare_node_output(pare_root(m), 0);
    const char *obstacle = target_between(x, y, &target);
    if (obstacle)
        return pare_reject(m, "%s", obstacle);

    pare_value *value = x;
    while (value && count > 0)
        value = draft_on(m, between[--count], value, first);
    if (!value)
        return pare_reject(m, "a constant between the reshapes depends on their shape");
    return pare_commit_as(m, pare_same_shape(x, y) ? value : draft_reshape(m, value, &target));
}

static pare_status init(pare_registry *r)
{
    return pare_add_trait_rule(r, PARE_RESHAPES, merge, NULL);
}

PARE_PLUGIN("merge-distant-reshapes", "Join reshapes across elementwise operators", init);
