/* Identity(x) -> x
 *
 * The commit rejects this where the Identity is all that gives an output its name.
 */
#include <onnxpare/plugin.h>

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    pare_value *x = pare_node_input(pare_root(m), 0);
    if (!x)
        return pare_reject(m, "the Identity has no input");
    return pare_commit_as(m, x);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Identity", eliminate, NULL);
}

PARE_PLUGIN("eliminate-identity", "Remove Identity nodes", init);
