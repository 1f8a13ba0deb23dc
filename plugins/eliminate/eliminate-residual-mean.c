/* Max(mean(c * c) - mean(c) * mean(c), 0) -> mean(c * c), where c = x - mean(x)
 *
 * Keras writes a variance like this. The mean of what is already centred is nothing but rounding,
 * and a mean of squares is not negative. Without them, fuse-layer-norm finds its pattern.
 */
#include <onnxpare/plugin.h>

#define MEAN "ReduceMean|GlobalAveragePool"

static bool is_same_mean(const pare_node *a, const pare_node *b)
{
    return pare_same_operation(a, b) && pare_node_input(a, 1) == pare_node_input(b, 1);
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    const pare_node *mean = pare_bound_node(m, "mean");
    if (pare_node_int(mean, "keepdims", 1) != 1 ||
        !is_same_mean(mean, pare_bound_node(m, "residual")) ||
        !is_same_mean(mean, pare_bound_node(m, "variance")))
        return pare_reject(m, "the three means must be over the same axes, and keep their dims");
    return pare_commit_as(m, pare_bound(m, "variance"));
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "mean! = " MEAN "(x:float|double, _?)\n"
                         "centred! = Sub(x, mean)\n"
                         "variance! = " MEAN "(Mul(centred, centred), _?)\n"
                         "residual = " MEAN "(centred, _?)\n"
                         "y = Max(Sub(variance, Mul(residual, residual)), 0)",
                         eliminate, NULL);
}

PARE_PLUGIN("eliminate-residual-mean", "Remove the mean of a centred value from its variance",
            init);
