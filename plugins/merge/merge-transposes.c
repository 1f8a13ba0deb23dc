/* Transpose(Transpose(x, p), q) -> Transpose(x, p then q)
 *
 * When the two cancel, that is x. The first goes once all its users have merged with it.
 */
#include "support/axes/permutation.h"

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    struct permutation first;
    struct permutation second;
    if (!permutation_of(pare_bound_node(m, "inner"), &first) ||
        !permutation_of(pare_root(m), &second) || first.rank != second.rank)
        return pare_reject(m, "both permutations must be known");

    struct permutation both = permutation_then(&first, &second);
    if (permutation_is_identity(&both))
        return pare_commit_as(m, pare_bound(m, "x"));

    pare_node *draft = pare_edit(m, pare_root(m));
    pare_set_input(draft, 0, pare_bound(m, "x"));
    pare_set_ints(draft, "perm", both.axes, (size_t)both.rank);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "inner! = Transpose(x)\n"
                         "y = Transpose(inner)",
                         merge, NULL);
}

PARE_PLUGIN("merge-transposes", "Join two Transposes in a row", init);
