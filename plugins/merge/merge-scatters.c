/* ScatterND(ScatterND(x, at, u), at, v) -> ScatterND(x, at, v)
 *
 * The second ScatterND overwrites all that the first one wrote. `x[::2] += u` is exported with the
 * same ScatterND twice.
 */
#include <onnxpare/plugin.h>

#include <string.h>

static bool overwrites(const pare_node *scatter)
{
    return strcmp(pare_node_string(scatter, "reduction", "none"), "none") == 0;
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    pare_value *first = pare_bound(m, "first");
    if (!overwrites(pare_root(m)))
        return pare_reject(m, "the second updates are combined with the first");
    if (pare_bound(m, "u") == pare_bound(m, "v") && overwrites(pare_value_producer(first)))
        return pare_commit_as(m, first);
    if (!pare_only_user(first))
        return pare_reject(m, "the first result has other users");

    pare_set_input(pare_edit(m, pare_root(m)), 0, pare_bound(m, "x"));
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "first! = ScatterND(x, at, u)\n"
                         "y = ScatterND(first, at, v)",
                         merge, NULL);
}

PARE_PLUGIN("merge-scatters", "Drop a ScatterND whose updates the next one overwrites", init);
