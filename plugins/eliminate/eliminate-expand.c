/* Expand(x, shape) -> x
 *
 * An Expand whose result has the shape of its input repeats nothing.
 */
#include "support/graph/no-op.h"

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    if (!keeps_shape(pare_root(m)))
        return pare_reject(m, "the shape is not provably that of the input");
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Expand(x, _)", eliminate, NULL);
}

PARE_PLUGIN("eliminate-expand", "Remove an Expand that keeps its input's shape", init);
