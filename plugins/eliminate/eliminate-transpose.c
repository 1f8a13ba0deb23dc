/* Transpose(x) -> x
 *
 * It does nothing when every axis stays in place, apart from axes of size 1 that swap with
 * each other.
 */
#include "support/axes/permutation.h"
#include "support/graph/no-op.h"

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    const pare_node *transpose = pare_root(m);
    struct permutation permutation;
    if (!permutation_of(transpose, &permutation))
        return pare_reject(m, "the permutation is not known");
    if (!permutation_keeps_order(&permutation, pare_node_input(transpose, 0)))
        return pare_reject(m, "the Transpose reorders elements");
    if (!permutation_is_identity(&permutation) && !keeps_shape(transpose))
        return pare_reject(m, "the Transpose changes the shape");
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Transpose", eliminate, NULL);
}

PARE_PLUGIN("eliminate-transpose", "Remove a Transpose that moves nothing", init);
