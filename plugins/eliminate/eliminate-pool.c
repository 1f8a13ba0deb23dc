/* MaxPool<kernel_shape = [1, 1]>(x) -> x
 *
 * A window of one element that moves by one, with no padding, gives each element back. The same
 * holds for AveragePool, and for a global pool over one element.
 */
#include "support/graph/no-op.h"

static bool is_absent_or_all(const pare_node *pool, const char *name, int64_t number)
{
    return !pare_node_attribute(pool, name) || operand_is_all(pool, name, number);
}

static pare_status eliminate_window(pare_match *m, void *data)
{
    (void)data;
    const pare_node *pool = pare_root(m);
    if (!operand_is_all(pool, "kernel_shape", 1))
        return pare_reject(m, "the window holds several elements");
    if (!is_absent_or_all(pool, "strides", 1) || !is_absent_or_all(pool, "pads", 0))
        return pare_reject(m, "the strides must be 1 and the pads 0");
    if (pare_value_use_count(pare_node_output(pool, 1)) > 0)
        return pare_reject(m, "the indices are used");
    return commit_bypass(m);
}

static pare_status eliminate_global(pare_match *m, void *data)
{
    (void)data;
    if (!keeps_shape(pare_root(m)))
        return pare_reject(m, "the spatial axes must all have size 1");
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    pare_add_node_rule(r, "MaxPool|AveragePool", eliminate_window, NULL);
    return pare_add_node_rule(r, "GlobalMaxPool|GlobalAveragePool", eliminate_global, NULL);
}

PARE_PLUGIN("eliminate-pool", "Remove pooling over single elements", init);
