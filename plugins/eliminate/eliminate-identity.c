/* Identity(x) -> x
 *
 * The commit rejects this where the Identity is all that gives an output its name.
 */
#include "support/graph/no-op.h"

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Identity", eliminate, NULL);
}

PARE_PLUGIN("eliminate-identity", "Remove Identity nodes", init);
