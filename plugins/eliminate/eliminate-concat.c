/* Concat(x)           -> x
 * Concat(x, empty, y) -> Concat(x, y)
 *
 * An operand adds nothing when its size on the joined axis is 0.
 */
#include "support/graph/no-op.h"
#include "support/graph/value-list.h"

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    pare_node *concat = pare_root(m);
    size_t count = pare_node_input_count(concat);
    if (count == 1)
        return commit_bypass(m);

    int64_t axis = pare_node_int(concat, "axis", 1);
    struct value_list kept = {0};
    for (size_t i = 0; i < count; i++) {
        pare_value *operand = pare_node_input(concat, i);
        if (!pare_dim_is(pare_value_dim(operand, axis), 0))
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
