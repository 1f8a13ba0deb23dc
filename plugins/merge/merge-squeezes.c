/* Squeeze(Squeeze(x, a), b) -> Squeeze(x, a and b)
 *
 * The second one counts its axes without those that the first has removed. The first goes once
 * all its users have merged with it.
 */
#include "support/axes/axis-set.h"

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    axis_set first = axis_set_of(pare_bound_node(m, "inner"), pare_bound(m, "x"));
    axis_set second = axis_set_of(pare_root(m), pare_bound(m, "inner"));
    axis_set both = axis_set_join(first, second);
    if (!both)
        return pare_reject(m, "the axes must be given, and negative ones need a known rank");

    axis_set_apply(pare_edit(m, pare_root(m)), pare_bound(m, "x"), both);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "inner! = Squeeze(x, _?)\n"
                         "y = Squeeze(inner, _?)",
                         merge, NULL);
}

PARE_PLUGIN("merge-squeezes", "Join two Squeezes in a row", init);
