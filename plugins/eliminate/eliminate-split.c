/* y = Split(x) -> y = x
 *
 * The parts of a Split add up to its input, so a single one is all of it.
 */
#include "support/graph/no-op.h"

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    if (pare_node_output_count(pare_root(m)) != 1)
        return pare_reject(m, "the Split has several outputs");
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Split", eliminate, NULL);
}

PARE_PLUGIN("eliminate-split", "Remove a Split into one part", init);
