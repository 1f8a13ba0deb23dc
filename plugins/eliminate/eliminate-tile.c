/* Tile(x, [1, 1, ...]) -> x */
#include "support/graph/no-op.h"

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    if (!operand_is_all(pare_root(m), "repeats", 1))
        return pare_reject(m, "all repeats must be 1");
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Tile", eliminate, NULL);
}

PARE_PLUGIN("eliminate-tile", "Remove a Tile that repeats nothing", init);
