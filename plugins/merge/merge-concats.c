/* Concat(a, Concat(b, c)) -> Concat(a, b, c)
 *
 * Joining along one axis is associative. A tree of such Concats is flattened at its outermost
 * one, in one step. A Concat with several users, all such Concats, is merged into each of them.
 */
#include "support/graph/map.h"
#include "support/graph/value-list.h"

/* Merging into several users repeats operands, which could double them at each level. */
enum { MAX_REPEATED_OPERANDS = 64 };

static int64_t axis_of(const pare_node *concat)
{
    return pare_node_int(concat, "axis", 1);
}

static bool can_merge(const pare_node *inner, const pare_node *outer)
{
    if (!pare_node_is(inner, "Concat") || !pare_node_is(outer, "Concat"))
        return false;
    if (pare_node_graph(inner) != pare_node_graph(outer))
        return false;

    int64_t inner_axis = axis_of(inner);
    int64_t outer_axis = axis_of(outer);
    int rank = pare_value_rank(pare_node_output(outer, 0));
    return inner_axis == outer_axis ||
           (pare_normalize_axes(&inner_axis, 1, rank) &&
            pare_normalize_axes(&outer_axis, 1, rank) && inner_axis == outer_axis);
}

static bool merges_into_only_user(const pare_value *value)
{
    return can_merge(pare_value_producer(value), pare_only_user(value));
}

static void push_inputs_reversed(pare_match *m, struct value_list *stack, const pare_node *node)
{
    for (size_t i = pare_node_input_count(node); i-- > 0;)
        value_list_add(m, stack, pare_node_input(node, i));
}

static pare_status flatten(pare_match *m, pare_node *concat)
{
    struct value_list pending = {0};
    struct value_list operands = {0};
    push_inputs_reversed(m, &pending, concat);
    while (pending.count > 0) {
        pare_value *value = pending.items[--pending.count];
        if (merges_into_only_user(value))
            push_inputs_reversed(m, &pending, pare_value_producer(value));
        else
            value_list_add(m, &operands, value);
    }
    pare_set_inputs(pare_edit(m, concat), operands.items, operands.count);
    return pare_commit(m);
}

static void splice(pare_match *m, const pare_node *inner, pare_node *user)
{
    struct value_list operands = {0};
    for (size_t i = 0; i < pare_node_input_count(user); i++) {
        pare_value *value = pare_node_input(user, i);
        if (value != pare_node_output(inner, 0)) {
            value_list_add(m, &operands, value);
            continue;
        }
        for (size_t j = 0; j < pare_node_input_count(inner); j++)
            value_list_add(m, &operands, pare_node_input(inner, j));
    }
    pare_set_inputs(pare_edit(m, user), operands.items, operands.count);
}

static pare_status merge_into_users(pare_match *m, const pare_node *concat)
{
    const pare_use *first = pare_first_use(pare_node_output(concat, 0));
    if (!first)
        return pare_reject(m, "the Concat is not used");

    struct map spliced = {0};
    for (const pare_use *use = first; use; use = pare_next_use(use)) {
        pare_node *user = pare_use_node(use);
        if (!can_merge(concat, user))
            return pare_reject(m, "every user must be a Concat on the same axis");
        if (pare_node_input_count(concat) + pare_node_input_count(user) > MAX_REPEATED_OPERANDS)
            return pare_reject(m, "merging would repeat too many operands");
        if (map_has_pointer(&spliced, user))
            continue;
        map_add_pointer(m, &spliced, user);
        splice(m, concat, user);
    }
    return pare_commit(m);
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    pare_node *concat = pare_root(m);
    if (merges_into_only_user(pare_node_output(concat, 0)))
        return pare_reject(m, "the Concat that uses this one takes it in");

    for (size_t i = 0; i < pare_node_input_count(concat); i++) {
        if (merges_into_only_user(pare_node_input(concat, i)))
            return flatten(m, concat);
    }
    return merge_into_users(m, concat);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Concat", merge, NULL);
}

PARE_PLUGIN("merge-concats", "Join nested Concats on one axis", init);
