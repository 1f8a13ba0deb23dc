/* Reshape(x) -> x
 * Squeeze(Unsqueeze(x)) -> x
 *
 * Reshape, Flatten, Squeeze and Unsqueeze keep the order of the elements. So a run of them that
 * ends in the shape that it began with does nothing.
 */
#include "support/sizes/reshape-target.h"

enum { LONGEST_RUN = 8 };

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    const pare_value *result = pare_node_output(pare_root(m), 0);
    const pare_node *node = pare_root(m);
    for (int length = 0; node && length < LONGEST_RUN; length++) {
        if (pare_same_shape(pare_node_input(node, 0), result))
            return pare_commit_as(m, pare_node_input(node, 0));
        node = reshape_before(node);
    }
    return pare_reject(m, "the shape is not provably that of the input");
}

static pare_status init(pare_registry *r)
{
    return pare_add_trait_rule(r, PARE_RESHAPES, eliminate, NULL);
}

PARE_PLUGIN("eliminate-reshape", "Remove reshapes that give back the shape they were given", init);
