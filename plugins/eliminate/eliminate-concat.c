/* Concat(x)           -> x
 * Concat(x, empty, y) -> Concat(x, y)
 *
 * An operand adds nothing when its size on the joined axis is 0. It must also be empty if it
 * does not fit an operand that has elements, as ONNX Runtime then fails unless it can skip it.
 */
#include "support/graph/no-op.h"
#include "support/graph/value-list.h"

static bool has_elements(const pare_value *value)
{
    for (int i = 0; i < pare_value_rank(value); i++) {
        if (pare_dim_less(pare_dim_of(0), pare_value_dim(value, i)) != PARE_YES)
            return false;
    }
    return pare_value_rank(value) > 0;
}

/* NULL when each may be empty. */
static const pare_value *operand_with_elements(const pare_node *concat)
{
    for (size_t i = 0; i < pare_node_input_count(concat); i++) {
        if (has_elements(pare_node_input(concat, i)))
            return pare_node_input(concat, i);
    }
    return NULL;
}

static bool cannot_join(const pare_value *operand, const pare_value *full, int64_t axis)
{
    int rank = pare_value_rank(operand);
    if (!full || rank < 0)
        return false;
    if (rank != pare_value_rank(full))
        return true;

    for (int i = 0; i < rank; i++) {
        int64_t size;
        int64_t needed;
        if (i != axis && i != axis + rank &&
            pare_dim_is_constant(pare_value_dim(operand, i), &size) &&
            pare_dim_is_constant(pare_value_dim(full, i), &needed) && size != needed)
            return true;
    }
    return false;
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    pare_node *concat = pare_root(m);
    size_t count = pare_node_input_count(concat);
    if (count == 1)
        return commit_bypass(m);

    int64_t axis = pare_node_int(concat, "axis", 1);
    const pare_value *full = operand_with_elements(concat);
    struct value_list kept = {0};
    for (size_t i = 0; i < count; i++) {
        pare_value *operand = pare_node_input(concat, i);
        if (!pare_dim_is(pare_value_dim(operand, axis), 0) && !cannot_join(operand, full, axis))
            value_list_add(m, &kept, operand);
    }
    if (kept.count == count)
        return pare_reject(m, "no operand is known to be empty on the joined axis");
    if (kept.count == 0)
        return commit_bypass(m);

    pare_set_inputs(pare_edit(m, concat), kept.items, kept.count);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Concat", eliminate, NULL);
}

PARE_PLUGIN("eliminate-concat", "Remove a Concat's empty operands, and a Concat of one", init);
