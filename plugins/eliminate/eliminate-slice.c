/* Slice(x) -> x
 *
 * A Slice that goes forward and leaves each axis as long as it was has taken every element.
 */
#include "support/axes/slice.h"
#include "support/graph/no-op.h"

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    struct slice slice;
    if (!slice_read(pare_root(m), &slice))
        return pare_reject(m, "the axes and steps must be known");

    for (int i = 0; i < slice.count; i++) {
        if (!slice_takes_whole_axis(pare_root(m), &slice, i))
            return pare_reject(m, "axis %d may be shortened or reversed", (int)slice.axes[i]);
    }
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Slice", eliminate, NULL);
}

PARE_PLUGIN("eliminate-slice", "Remove a Slice that takes everything", init);
