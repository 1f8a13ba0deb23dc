/* Pad(x, [0, 0, ...]) -> x
 *
 * An equal shape is not enough: a negative pad can take away what another adds.
 */
#include "support/graph/no-op.h"

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    if (!operand_is_all(pare_root(m), "pads", 0))
        return pare_reject(m, "all pads must be 0");
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Pad", eliminate, NULL);
}

PARE_PLUGIN("eliminate-pad", "Remove a Pad that adds nothing", init);
