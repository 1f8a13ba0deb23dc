/* Mul(ConstantOfShape<value = v>(shape), c) -> Expand(Mul(v, c), shape)
 * Reshape(ConstantOfShape(shape), target)    -> ConstantOfShape(target)
 *
 * An elementwise operator on one repeated number and on single constants gives one repeated
 * number. It is applied before the repeating, where `fold-constants` then computes it. A number
 * that is repeated and then reshaped or expanded can be repeated to its last shape at once.
 */
#include "support/graph/broadcast.h"

enum { MAX_OPERANDS = 3 };

static bool is_single_constant(const pare_value *value)
{
    return pare_tensor_count(pare_value_constant(value)) == 1;
}

/* NULL when the node repeats more than one. */
static pare_value *repeated_number(pare_match *m, const pare_node *fill)
{
    if (pare_node_is(fill, "Expand"))
        return is_single_constant(pare_node_input(fill, 0)) ? pare_node_input(fill, 0) : NULL;

    const pare_tensor *value = pare_node_tensor(fill, "value");
    if (!value)
        return pare_new_scalar(m, PARE_FLOAT, 0);
    if (pare_tensor_count(value) != 1)
        return NULL;
    return pare_new_constant(m, pare_tensor_reshape(m, value, 0, NULL));
}

/* That is an error, but not in a tensor that may have no elements. */
static bool may_divide_by_zero(const pare_node *node)
{
    const pare_value *divisor = pare_node_input(node, 1);
    return pare_node_is(node, "Div|Mod") && pare_dtype_is_integer(pare_value_dtype(divisor)) &&
           (!pare_value_constant(divisor) || pare_is_constant_of(divisor, 0));
}

/* Why the user of `filled` cannot work on its one number instead; else NULL. */
static const char *find_obstacle(pare_match *m, const pare_value *filled)
{
    const pare_node *user = pare_only_user(filled);
    size_t count = pare_node_input_count(user);
    if (!is_movable_elementwise(user) || count > MAX_OPERANDS)
        return "the only user must be an elementwise operator";
    if (!shapes_result(user, pare_use_index(pare_first_use(filled))))
        return "the user's result does not take its shape from this operand";
    if (may_divide_by_zero(user))
        return "the user may divide an integer by zero";
    if (!pare_can_emit(m, "Expand", pare_value_dtype(pare_node_output(user, 0))))
        return "runtimes have no Expand for the type of the result";

    for (size_t i = 0; i < count; i++) {
        const pare_value *operand = pare_node_input(user, i);
        if (operand && operand != filled && !is_single_constant(operand))
            return "the other operands must be single constants";
    }
    return NULL;
}

/* Drafts the user of `filled` anew on `number`, and makes it the root. */
static pare_value *draft_user(pare_match *m, const pare_value *filled, pare_value *number)
{
    pare_node *user = pare_only_user(filled);
    size_t count = pare_node_input_count(user);
    pare_value *operands[MAX_OPERANDS];
    for (size_t i = 0; i < count; i++)
        operands[i] = pare_node_input(user, i) == filled ? number : pare_node_input(user, i);

    pare_focus(m, user);
    return pare_node_output(pare_copy_node(m, user, operands, count, 1), 0);
}

/* A run of such users is taken in one step, however long it is. */
static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    const pare_value *filled = pare_bound(m, "filled");
    const char *obstacle = find_obstacle(m, filled);
    if (obstacle)
        return pare_reject(m, "%s", obstacle);

    pare_value *number = repeated_number(m, pare_root(m));
    if (!number)
        return pare_reject(m, "the node must repeat a single constant");

    do {
        number = draft_user(m, filled, number);
        filled = pare_node_output(pare_root(m), 0);
    } while (!find_obstacle(m, filled));

    pare_bind(m, "number", number);
    return pare_commit_as(m, pare_node_output(pare_emit(m, "all = Expand(number, shape)"), 0));
}

/* A target may also hold a -1, a 0 that copies, or a 1 that keeps a size. */
static bool is_shape_of(const pare_value *target, const pare_value *value)
{
    pare_dim sizes[PARE_MAX_CONTENTS];
    int count = pare_value_contents(target, sizes);
    for (int i = 0; i < count; i++) {
        if (pare_dim_equal(sizes[i], pare_value_dim(value, i)) != PARE_YES)
            return false;
    }
    return count >= 0 && count == pare_value_rank(value);
}

static pare_status merge_shapes(pare_match *m, void *data)
{
    (void)data;
    if (!is_shape_of(pare_bound(m, "target"), pare_bound(m, "y")))
        return pare_reject(m, "the target must be the very shape of the result");
    pare_emit(m, "y = ConstantOfShape<@filled>(target)");
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r,
                  "filled! = ConstantOfShape(_)\n"
                  "y = Reshape|Expand(filled, target)",
                  merge_shapes, NULL);
    pare_add_rule(r, "filled = ConstantOfShape(shape)", merge, NULL);
    return pare_add_rule(r, "filled = Expand(_:const, shape)", merge, NULL);
}

PARE_PLUGIN("merge-fills", "Apply an elementwise operator to a number before it is repeated", init);
