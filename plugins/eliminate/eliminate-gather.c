/* Gather(x, [0, 1, ..., n - 1]) -> x
 *
 * The indices may be a constant or come from a Range, and n is the size of the axis.
 */
#include "support/graph/no-op.h"
#include "support/sizes/grid.h"

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    if (!keeps_shape(pare_root(m)))
        return pare_reject(m, "the Gather may change the shape");
    if (!pare_dim_is(count_start(pare_node_input(pare_root(m), 1), 0), 0))
        return pare_reject(m, "the indices must count up from 0");
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Gather", eliminate, NULL);
}

PARE_PLUGIN("eliminate-gather", "Remove a Gather that takes everything in order", init);
