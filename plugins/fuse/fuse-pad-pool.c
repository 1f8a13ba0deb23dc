/* AveragePool(Pad(x)) -> AveragePool(x), and the same for MaxPool
 *
 * An AveragePool with `count_include_pad` pads with zeros. A MaxPool skips its pads, which equals
 * padding with a value that never wins, as long as each window holds an element of x.
 */
#include "support/arguments/spared.h"
#include "support/axes/padding.h"
#include "support/graph/rounding.h"

#include <math.h>

static bool is_dilated(const pare_node *pool)
{
    size_t count = 0;
    const int64_t *dilations = pare_node_ints(pool, "dilations", &count);
    for (size_t i = 0; i < count; i++) {
        if (dilations[i] != 1)
            return true;
    }
    return false;
}

static bool every_window_meets(const pare_value *x, const struct window_pads *pads,
                               const int64_t *kernel)
{
    for (size_t i = 0; i < pads->axes; i++) {
        int64_t before = pads->sizes[i];
        int64_t after = pads->sizes[pads->axes + i];
        pare_truth has_elements = pare_dim_less(pare_dim_of(0), pare_value_dim(x, (int64_t)i + 2));
        if (before >= kernel[i] || after >= kernel[i] ||
            (has_elements != PARE_YES && before + after >= kernel[i]))
            return false;
    }
    return true;
}

static bool never_wins(double filling, const pare_value *x)
{
    bool is_not_negative = pare_dtype_is_unsigned(pare_value_dtype(x)) ||
                           pare_node_is(pare_value_producer(x), "Relu|Abs|Sigmoid");
    return filling == -INFINITY || (filling <= 0 && is_not_negative);
}

static bool counts_every_pad(const pare_node *pool, int rank)
{
    struct window_pads own;
    return pare_node_int(pool, "count_include_pad", 0) == 1 ||
           (window_pads_of(pool, rank, &own) && window_pads_are_zero(&own));
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const pare_node *pool = pare_root(m);
    if (is_spared(m, pool))
        return pare_reject(m, "the option `spare` lists the operator");

    pare_value *x = pare_bound(m, "x");
    size_t axes = 0;
    const int64_t *kernel = pare_node_ints(pool, "kernel_shape", &axes);
    int rank = axes < PARE_MAX_RANK ? (int)axes + 2 : PARE_UNKNOWN;
    struct window_pads pads;
    double filling = 0;
    pare_status status = window_pads_join(m, pare_bound_node(m, "padded"), rank, &pads, &filling);
    if (status != PARE_OK)
        return status;

    bool averages = pare_node_is(pool, "AveragePool");
    if (pare_node_int(pool, "ceil_mode", 0) != 0 || is_dilated(pool))
        return pare_reject(m, "the pool must have no ceil_mode and no dilations");
    if (!every_window_meets(x, &pads, kernel))
        return pare_reject(m, "the pads must be smaller than the kernel");
    if (averages && (filling != 0 || !counts_every_pad(pool, rank)))
        return pare_reject(m, "the Pad must fill with zero, and the pool count its own pads too");
    if (!averages && !never_wins(filling, x))
        return pare_reject(m, "the Pad's value could be the maximum of a window");

    pare_node *padding = window_pads_apply(m, &pads);
    pare_set_input(padding, 0, x);
    if (!averages)
        return pare_commit(m);
    pare_set_int(padding, "count_include_pad", 1);
    return commit_reordered(m);
}

static pare_status init(pare_registry *r)
{
    add_spare_option(r);
    return pare_add_rule(r,
                         "padded! = Pad(x, _...)\n"
                         "y = AveragePool|MaxPool(padded)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-pad-pool", "Fold a Pad into the pads of a pool", init);
