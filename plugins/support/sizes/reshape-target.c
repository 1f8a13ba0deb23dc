#include "support/sizes/reshape-target.h"

bool ends_recurrence(const pare_node *node)
{
    if (pare_node_is(node, "Squeeze"))
        return pare_parent(node, 0, "RNN|GRU|LSTM") != NULL;
    return pare_node_is(node, "Reshape") && pare_parent_path(node, "Transpose RNN|GRU|LSTM", NULL);
}

pare_node *reshape_before(const pare_node *node)
{
    pare_node *producer = pare_value_producer(pare_node_input(node, 0));
    bool is_beside = pare_node_graph(producer) == pare_node_graph(node);
    bool is_reshape = is_beside && pare_node_has_trait(producer, PARE_RESHAPES);
    return is_reshape && !ends_recurrence(producer) ? producer : NULL;
}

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

/* `result`, unless NULL, has this shape already. */
static bool others_are_never_zero(const struct shape *to, const pare_value *result, int open_axis)
{
    for (int axis = 0; axis < to->rank; axis++) {
        if (axis != open_axis && pare_dim_less(pare_dim_of(0), to->dims[axis]) != PARE_YES &&
            !is_beside_a_minus_one(result, axis))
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

static const char *find_target(const struct shape *from, const struct shape *to,
                               const pare_value *result, struct target *target)
{
    *target = (struct target){.rank = to->rank};
    if (target->rank < 0)
        return "the rank of the result is not known";

    int open_axis = -1;
    for (int axis = 0; axis < target->rank; axis++) {
        int64_t *entry = &target->entries[axis];
        bool is_constant = pare_dim_is_constant(to->dims[axis], entry);
        if (is_constant && *entry > 0)
            continue;

        if (axis < from->rank && pare_dim_equal(from->dims[axis], to->dims[axis]) == PARE_YES) {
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
    if (open_axis >= 0 && !others_are_never_zero(to, result, open_axis))
        return "a -1 would stand beside a size that may be 0";
    return NULL;
}

struct shape shape_of(const pare_value *value, const struct permutation *permutation)
{
    struct shape shape = {.rank = pare_value_rank(value)};
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = pare_value_dim(value, permutation ? permutation->axes[i] : i);
    return shape;
}

const char *target_between_shapes(const struct shape *from, const struct shape *to,
                                  struct target *target)
{
    return find_target(from, to, NULL, target);
}

const char *target_between(const pare_value *input, const pare_value *result, struct target *target)
{
    struct shape from = shape_of(input, NULL);
    struct shape to = shape_of(result, NULL);
    return find_target(&from, &to, result, target);
}

/* The axis whose size the target copies, if no other size of it or of the input varies; or -1. */
static int only_varying_axis(const pare_value *input, const struct target *target)
{
    int found = -1;
    for (int axis = 0; axis < target->rank; axis++) {
        if (target->entries[axis] > 0)
            continue;
        if (target->entries[axis] < 0 || target->allows_zero || found >= 0)
            return -1;
        found = axis;
    }
    for (int axis = 0; axis < pare_value_rank(input); axis++) {
        bool varies = !pare_dim_is_constant(pare_value_dim(input, axis), NULL);
        bool is_copied = axis == found;
        if (varies != is_copied)
            return -1;
    }
    return found < pare_value_rank(input) ? found : -1;
}

void target_apply(pare_node *draft, pare_value *input, const struct target *target)
{
    /* A 0 would carry the name of a dynamic batch through the whole model. ONNX Runtime then keeps
     * buffers to use them again, and takes up to 1.14 times as long as with a -1. */
    struct target written = *target;
    int varying = only_varying_axis(input, target);
    if (varying >= 0)
        written.entries[varying] = -1;

    pare_set_input(draft, 0, input);
    pare_set_operand_ints(draft, "shape", written.entries, (size_t)written.rank);
    if (target->allows_zero)
        pare_set_int(draft, "allowzero", 1);
    else
        pare_remove_attribute(draft, "allowzero");
}

pare_value *draft_reshape(pare_match *m, pare_value *input, const struct target *target)
{
    pare_node *reshape = pare_new_node(m, "Reshape", &input, 1, 1);
    target_apply(reshape, input, target);
    return pare_node_output(reshape, 0);
}
