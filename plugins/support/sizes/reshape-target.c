#include "support/sizes/reshape-target.h"

/* A Reshape fails when its -1 stands beside a size of 0. So where the one that made `result` has
 * a -1, its other sizes are not 0. */
static bool is_beside_a_minus_one(const pare_value *result, int axis)
{
    const pare_node *node = pare_value_producer(result);
    pare_dim entries[PARE_MAX_RANK];
    int count = pare_node_is(node, "Reshape")
                    ? pare_operand_dims(node, "shape", entries, PARE_MAX_RANK)
                    : PARE_UNKNOWN;
    for (int i = 0; i < count; i++) {
        if (i != axis && pare_dim_is(entries[i], -1))
            return true;
    }
    return false;
}

static bool is_never_zero(const pare_value *result, int axis)
{
    return pare_dim_less(pare_dim_of(0), pare_value_dim(result, axis)) == PARE_YES ||
           is_beside_a_minus_one(result, axis);
}

static bool is_own_size(const pare_value *input, const pare_value *result, int axis)
{
    return pare_dim_equal(pare_value_dim(input, axis), pare_value_dim(result, axis)) == PARE_YES;
}

static bool others_are_never_zero(const pare_value *result, int open_axis)
{
    for (int axis = 0; axis < pare_value_rank(result); axis++) {
        if (axis != open_axis && !is_never_zero(result, axis))
            return false;
    }
    return true;
}

static const char *literal_target(const pare_value *result, struct target *target)
{
    target->allows_zero = true;
    if (!pare_static_shape(result, target->entries))
        return "a size of 0 stands beside one that is not constant";
    if (pare_graph_opset(pare_value_graph(result), "") < OPSET_WITH_ALLOWZERO)
        return "a size of 0 needs allowzero, which came with opset 14";
    return NULL;
}

const char *target_between(const pare_value *input, const pare_value *result, struct target *target)
{
    *target = (struct target){.rank = pare_value_rank(result)};
    if (target->rank < 0)
        return "the rank of the result is not known";

    int open_axis = -1;
    for (int axis = 0; axis < target->rank; axis++) {
        int64_t *entry = &target->entries[axis];
        bool is_constant = pare_dim_is_constant(pare_value_dim(result, axis), entry);
        if (is_constant && *entry > 0)
            continue;

        if (is_own_size(input, result, axis)) {
            *entry = 0;
        } else if (is_constant) {
            return literal_target(result, target);
        } else if (open_axis < 0) {
            *entry = -1;
            open_axis = axis;
        } else {
            return "two sizes are neither constant nor the input's own";
        }
    }
    if (open_axis >= 0 && !others_are_never_zero(result, open_axis))
        return "a -1 would stand beside a size that may be 0";
    return NULL;
}

void target_apply(pare_node *draft, pare_value *input, const struct target *target)
{
    pare_set_input(draft, 0, input);
    pare_set_operand_ints(draft, "shape", target->entries, (size_t)target->rank);
    if (target->allows_zero)
        pare_set_int(draft, "allowzero", 1);
    else
        pare_remove_attribute(draft, "allowzero");
}
