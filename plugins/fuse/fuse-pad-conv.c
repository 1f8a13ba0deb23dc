/* Conv(Pad(x)) -> Conv(x)
 *
 * Conv pads its spatial axes with zeros, so a Pad that does only that adds to
 * its `pads`. ConvInteger pads with its zero point, so the Pad's value must be that.
 */
#include "support/axes/padding.h"
#include "support/graph/rounding.h"

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const pare_node *conv = pare_root(m);
    int rank = pare_value_rank(pare_bound(m, "w"));
    struct window_pads pads;
    double filling = 0;
    pare_status status = window_pads_join(m, pare_bound_node(m, "padded"), rank, &pads, &filling);
    if (status != PARE_OK)
        return status;

    const pare_value *zero_point = pare_node_is(conv, "Conv") ? NULL : pare_node_input(conv, 2);
    if (zero_point ? !pare_is_constant_of(zero_point, filling) : filling != 0)
        return pare_reject(m, "the Pad must fill with zero, or with ConvInteger's zero point");

    pare_set_input(window_pads_apply(m, &pads), 0, pare_bound(m, "x"));
    return commit_reordered(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "padded! = Pad(x, _...)\n"
                         "y = Conv|ConvInteger(padded, w, _...)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-pad-conv", "Fold a Pad into the pads of a convolution", init);
