/* Reshape(Flatten(x), shape) -> Reshape(x, shape')
 *
 * Reshape, Flatten, Squeeze and Unsqueeze keep the order of the elements, so only the last shape
 * counts. A 0 in a target copies a size of the Reshape's own input, so the target is found anew.
 */
#include "support/sizes/reshape-target.h"

enum { MOST_USERS = 16 };

static bool feeds_only_reshapes(const pare_value *value)
{
    if (pare_value_use_count(value) > MOST_USERS)
        return false;

    for (const pare_use *use = pare_first_use(value); use; use = pare_next_use(use)) {
        if (!pare_node_has_trait(pare_use_node(use), PARE_RESHAPES) || pare_use_index(use) != 0)
            return false;
    }
    return true;
}

static pare_status keep_target(pare_match *m, pare_value *x, const pare_value *middle)
{
    pare_node *root = pare_root(m);
    pare_dim entries[PARE_MAX_RANK];
    int count = pare_operand_dims(root, "shape", entries, PARE_MAX_RANK);
    if (count < 0)
        return pare_reject(m, "the target is not known, so it may copy a size");

    bool allows_zero = pare_node_int(root, "allowzero", 0) != 0;
    bool needs_allowzero = false;
    int opset = pare_opset_limit(m) != 0 ? pare_opset_limit(m) : pare_node_opset(root);
    bool can_allow_zero = opset >= OPSET_WITH_ALLOWZERO;
    for (int axis = 0; axis < count && !allows_zero; axis++) {
        pare_dim entry = entries[axis];
        pare_dim own = pare_value_dim(x, axis);
        bool copies_the_same = pare_dim_equal(own, pare_value_dim(middle, axis)) == PARE_YES ||
                               (!pare_dim_is(entry, 0) && pare_dim_equal(own, entry) == PARE_YES);
        needs_allowzero |= !copies_the_same && pare_dim_equal(entry, pare_dim_of(0)) != PARE_NO;
        /* A computed size means that size, but a constant 0 copies, and -1 forbids allowzero. */
        can_allow_zero &=
            !pare_dim_is(entry, 0) && pare_dim_at_most(pare_dim_of(0), entry) == PARE_YES;
    }
    if (needs_allowzero && !can_allow_zero)
        return pare_reject(m, "a 0 in the target would copy another size");

    pare_node *merged = pare_edit(m, root);
    pare_set_input(merged, 0, x);
    if (needs_allowzero)
        pare_set_int(merged, "allowzero", 1);
    return pare_commit(m);
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    const pare_node *first = reshape_before(pare_root(m));
    pare_value *x = pare_node_input(first, 0);
    if (!x)
        return pare_reject(m, "the input does not come from a reshape");
    const pare_value *middle = pare_node_output(first, 0);
    if (!feeds_only_reshapes(middle))
        return pare_reject(m, "the first result is also used in another way");

    struct target target;
    const char *obstacle = target_between(x, pare_node_output(pare_root(m), 0), &target);
    if (obstacle && pare_node_is(pare_root(m), "Reshape"))
        return keep_target(m, x, middle);
    if (obstacle)
        return pare_reject(m, "%s", obstacle);
    if (!pare_can_emit(m, "Reshape", pare_value_dtype(x)))
        return pare_reject(m, "runtimes have no Reshape for this element type");
    return pare_commit_as(m, draft_reshape(m, x, &target));
}

static pare_status init(pare_registry *r)
{
    return pare_add_trait_rule(r, PARE_RESHAPES, merge, NULL);
}

PARE_PLUGIN("merge-reshapes", "Merge Reshape, Flatten, Squeeze and Unsqueeze in a row", init);
