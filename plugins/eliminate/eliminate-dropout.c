/* Dropout(x) -> x
 *
 * Outside training, a Dropout passes its input on. Its operator says when that is.
 */
#include "support/graph/no-op.h"

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    if (pare_node_is_random(pare_root(m)) != PARE_NO)
        return pare_reject(m, "the Dropout may be in training mode");
    if (pare_value_use_count(pare_node_output(pare_root(m), 1)) > 0)
        return pare_reject(m, "the mask is used");
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Dropout", eliminate, NULL);
}

PARE_PLUGIN("eliminate-dropout", "Remove a Dropout that is not training", init);
