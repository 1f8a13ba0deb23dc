/* Clip(Relu(x), -1, 6) -> Clip(x, 0, 6)
 *
 * Relu, Clip, and a Max or Min with one constant all clamp to an interval. Two clamps in a row
 * are one: to the first interval, clamped by the second.
 */
#include <onnxpare/plugin.h>

#include <math.h>

/* From here on, a double no longer tells all integers apart. */
static const double INEXACT_INTEGER = 0x1p53;

struct clamp {
    pare_value *input;
    double low;
    double high;
};

/* Where a Clip has no bound it uses the largest finite number, so it does change an infinity. */
static double missing_bound(pare_dtype dtype)
{
    return pare_dtype_is_float(dtype) ? pare_dtype_largest(dtype) : INFINITY;
}

static bool read_bound(const pare_node *clip, const char *name, double *bound)
{
    int count = pare_operand_numbers(clip, name, bound, 1);
    return count == 1 || count == PARE_ABSENT;
}

static bool read_max_or_min(const pare_node *node, struct clamp *clamp)
{
    double *bound = pare_node_is(node, "Max") ? &clamp->low : &clamp->high;
    for (size_t i = 0; i < 2; i++) {
        const pare_value *constant = pare_node_input(node, 1 - i);
        clamp->input = pare_node_input(node, i);
        if (pare_constant_number(constant, bound))
            return pare_broadcasts_into(constant, clamp->input);
    }
    return false;
}

static bool is_exact(pare_dtype dtype, double bound)
{
    return pare_dtype_is_float(dtype) || isinf(bound) || fabs(bound) < INEXACT_INTEGER;
}

static bool read_clamp(const pare_node *node, pare_dtype dtype, struct clamp *clamp)
{
    *clamp = (struct clamp){pare_node_input(node, 0), -INFINITY, INFINITY};
    bool is_read = false;
    if (pare_node_is(node, "Relu")) {
        clamp->low = 0;
        is_read = true;
    } else if (pare_node_is(node, "Clip")) {
        clamp->low = -missing_bound(dtype);
        clamp->high = missing_bound(dtype);
        is_read = read_bound(node, "min", &clamp->low) && read_bound(node, "max", &clamp->high);
    } else if (pare_node_is(node, "Max|Min") && pare_node_input_count(node) == 2) {
        is_read = read_max_or_min(node, clamp);
    }
    return is_read && clamp->input && clamp->low <= clamp->high && is_exact(dtype, clamp->low) &&
           is_exact(dtype, clamp->high);
}

static double apply(const struct clamp *clamp, double number)
{
    return fmin(fmax(number, clamp->low), clamp->high);
}

static pare_status commit_clip(pare_match *m, struct clamp clamp, pare_dtype dtype)
{
    bool is_relu = clamp.low == 0 && clamp.high == INFINITY && pare_can_emit(m, "Relu", dtype);
    if (!is_relu && !pare_can_emit(m, "Clip", dtype))
        return pare_reject(m, "runtimes have no Clip for %s here", pare_dtype_name(dtype));

    pare_node *node = pare_new_node(m, is_relu ? "Relu" : "Clip", &clamp.input, 1, 1);
    if (!is_relu && clamp.low != -missing_bound(dtype))
        pare_set_operand_number(node, "min", dtype, clamp.low);
    if (!is_relu && clamp.high != missing_bound(dtype))
        pare_set_operand_number(node, "max", dtype, clamp.high);
    return pare_commit_as(m, pare_node_output(node, 0));
}

/* MNN and ncnn do not pass an infinity through a Clip, so a Max or Min that suffices stays one. */
static pare_status skip_inner(pare_match *m, struct clamp outer, struct clamp inner)
{
    size_t index = pare_node_input(pare_root(m), 0) == outer.input ? 0 : 1;
    pare_set_input(pare_edit(m, pare_root(m)), index, inner.input);
    return pare_commit(m);
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    pare_dtype dtype = pare_value_dtype(pare_node_output(pare_root(m), 0));
    struct clamp outer;
    struct clamp inner;
    if (!pare_dtype_is_ordinary(dtype))
        return pare_reject(m, "the element type is not known");
    if (!read_clamp(pare_root(m), dtype, &outer) ||
        !read_clamp(pare_value_producer(outer.input), dtype, &inner))
        return pare_reject(m, "the node and its parent must both clamp to constant bounds");

    struct clamp both = {inner.input, apply(&outer, inner.low), apply(&outer, inner.high)};
    if (both.low == inner.low && both.high == inner.high)
        return pare_commit_as(m, outer.input);
    if (!pare_only_user(outer.input))
        return pare_reject(m, "the first clamp has other users");
    if (both.low == outer.low && both.high == outer.high && pare_node_is(pare_root(m), "Max|Min"))
        return skip_inner(m, outer, inner);
    return commit_clip(m, both, dtype);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Relu|Clip|Max|Min", merge, NULL);
}

PARE_PLUGIN("merge-clips", "Join Relu, Clip, Max and Min in a row into one", init);
