/* local.Block(x) -> the nodes of Block
 *
 * A call means its function's body, with the call's inputs and attributes put in. Inlining lets
 * every pass see both sides of the call, but a function with several calls is then repeated.
 */
#include "support/graph/calls.h"

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, NULL, inline_call, NULL);
}

PARE_PLUGIN("inline-functions", "Replace calls of local functions by their bodies", init);
