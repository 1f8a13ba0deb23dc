/* Conv<auto_pad = "SAME_UPPER">(x) -> Conv<pads = [...]>(x), and the same for pools
 *
 * SAME pads an axis so that there is a window for each stride, with the odd element at the end
 * (UPPER) or the beginning (LOWER). That only takes the size of the axis modulo the stride.
 */
#include "support/axes/padding.h"

#include <string.h>

/* An entry of an attribute that has one for each spatial axis; 1 when it is absent. */
static pare_dim spatial_entry(const pare_node *node, const char *name, size_t axis)
{
    size_t count = 0;
    const int64_t *entries = pare_node_ints(node, name, &count);
    if (!entries)
        return pare_dim_of(1);
    return axis < count && entries[axis] > 0 ? pare_dim_of(entries[axis]) : pare_dim_unknown();
}

static pare_dim total_padding(const pare_node *node, size_t axis)
{
    const pare_dim one = pare_dim_of(1);
    pare_dim dilation = spatial_entry(node, "dilations", axis);
    pare_dim stride = spatial_entry(node, "strides", axis);
    pare_dim size = pare_value_dim(pare_node_input(node, 0), (int64_t)axis + 2);
    pare_dim kernel = pare_node_attribute(node, "kernel_shape")
                          ? spatial_entry(node, "kernel_shape", axis)
                          : pare_value_dim(pare_node_input(node, 1), (int64_t)axis + 2);

    /* Runtimes disagree on whether a pool's dilations count. */
    if (pare_node_is(node, "AveragePool|MaxPool") && !pare_dim_is(dilation, 1))
        return pare_dim_unknown();

    pare_dim reach = pare_dim_mul(pare_dim_sub(kernel, one), dilation);
    if (pare_dim_is(stride, 1))
        return reach;
    return pare_dim_sub(reach, pare_dim_mod(pare_dim_sub(size, one), stride));
}

static pare_status make_explicit(pare_match *m, void *data)
{
    (void)data;
    const pare_node *node = pare_root(m);
    const char *mode = pare_node_string(node, "auto_pad", "NOTSET");
    bool is_upper = strcmp(mode, "SAME_UPPER") == 0;
    if (!is_upper && strcmp(mode, "SAME_LOWER") != 0)
        return pare_reject(m, "auto_pad is not SAME_UPPER or SAME_LOWER");
    if (pare_node_int(node, "ceil_mode", 0) != 0 || pare_node_attribute(node, "pads"))
        return pare_reject(m, "auto_pad must not be combined with ceil_mode or pads");
    if (pare_option_flag(pare_match_options(m), "only-after-pad") && !pare_parent(node, 0, "Pad"))
        return pare_reject(m, "there is no Pad that could then be fused");

    int rank = pare_value_rank(pare_node_input(node, 0));
    if (rank < 3)
        return pare_reject(m, "the rank must be known");

    struct window_pads pads = {.axes = (size_t)rank - 2};
    for (size_t i = 0; i < pads.axes; i++) {
        int64_t total = 0;
        if (!pare_dim_is_constant(total_padding(node, i), &total) || total < 0)
            return pare_reject(m, "the padding of axis %zu is not fixed, or is negative", i + 2);
        pads.sizes[i] = is_upper ? total / 2 : total - total / 2;
        pads.sizes[pads.axes + i] = total - pads.sizes[i];
    }
    window_pads_apply(m, &pads);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_add_option(r, "only-after-pad", PARE_OPTION_FLAG, "no",
                    "Only where that lets a Pad be fused");
    return pare_add_node_rule(r, "Conv|ConvInteger|AveragePool|MaxPool", make_explicit, NULL);
}

PARE_PLUGIN("explicit-pads", "Turn auto_pad into pads where the sizes decide them", init);
