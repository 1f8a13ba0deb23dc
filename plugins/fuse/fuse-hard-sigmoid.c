/* Clip(x + 3, 0, 6) / 6 -> HardSigmoid<alpha = 1/6, beta = 0.5>(x)
 *
 * HardSigmoid is Clip(alpha * x + beta, 0, 1). A Clip to [0, top] that is divided by top is one,
 * also where another factor comes between, and it takes in the constant steps before it.
 *
 * Some runtimes fuse a hard-swish that is spelled with a Clip, but not x * HardSigmoid(x). With
 * `hard-swish = no`, that Clip stays unless the whole can become a HardSwish.
 */
#include "support/graph/draft.h"
#include "support/graph/rounding.h"
#include "support/layers/activation.h"
#include "support/layers/layer.h"

#include <math.h>

/* Past this, alpha * x and beta cancel and lose digits. */
static const double LARGEST_BETA = 16;
static const double USUAL_BETA = 0.5;

/* Joins the line `alpha * input + beta` with a constant step that makes its input. */
static bool take_step(struct step *line)
{
    struct step step;
    if (!step_of(line->input, &step) || !pare_only_user(line->input))
        return false;
    *line =
        (struct step){step.input, line->scale * step.scale, line->scale * step.shift + line->shift};
    return true;
}

/* OpenVINO 2026.5 takes a beta of 0 for 0.5. A layer before the line can make room for that one. */
static pare_status avoid_zero_beta(pare_match *m, struct step *line)
{
    struct layer layer;
    struct affine affine;
    if (!pare_only_user(line->input) || !layer_ending_in(line->input, &layer) || !layer.bias)
        return pare_reject(m, "beta would be 0, which a runtime misreads");
    if (!affine_new(m, layer.outputs.count, &affine))
        return PARE_FAILED;

    for (size_t i = 0; i < affine.count; i++)
        affine.shift[i] = -USUAL_BETA / line->scale;
    pare_status status = layer_absorb_after(m, &layer, &affine);
    *line = (struct step){layer.output, line->scale, USUAL_BETA};
    return status;
}

/* Replaces the root by the HardSigmoid of the line, times `factor` unless that is NULL. */
static pare_status commit_line(pare_match *m, struct step *line, pare_value *factor)
{
    if (!isnormal(pare_dtype_round(PARE_FLOAT, line->scale)) || !isfinite(line->shift) ||
        fabs(line->shift) > LARGEST_BETA)
        return pare_reject(m, "alpha or beta would be out of range");
    pare_status status = require_float_operator(m, "HardSigmoid", line->input);
    if (status == PARE_OK && (float)line->shift == 0)
        status = avoid_zero_beta(m, line);
    if (status != PARE_OK)
        return status;

    pare_node *node = pare_new_node(m, "HardSigmoid", &line->input, 1, 1);
    pare_set_float(node, "alpha", (float)line->scale);
    pare_set_float(node, "beta", (float)line->shift);
    pare_value *gate = pare_node_output(node, 0);
    return commit_reordered_as(m, factor ? draft_binary(m, "Mul", factor, gate) : gate);
}

/* The upper bound of a Clip whose lower one is 0; else 0. */
static double top_of(const pare_node *clip)
{
    double bottom = 0;
    double top = 0;
    bool is_known = pare_operand_numbers(clip, "min", &bottom, 1) == 1 &&
                    pare_operand_numbers(clip, "max", &top, 1) == 1;
    return is_known && bottom == 0 && top > 0 ? top : 0;
}

/* Whether the root's result is multiplied by x, or already holds it as `factor`. */
static bool gates(pare_match *m, const pare_value *x, const pare_value *factor)
{
    const pare_node *user = pare_only_user(pare_bound(m, "y"));
    return factor == x || (pare_node_is(user, "Mul") &&
                           (pare_node_input(user, 0) == x || pare_node_input(user, 1) == x));
}

static pare_status fuse_scaled(pare_match *m, void *data)
{
    (void)data;
    pare_value *factor = pare_bound(m, "factor");
    const pare_node *clip = pare_bound_node(m, "clipped");
    double top = top_of(clip);
    const pare_value *y = pare_bound(m, "y");
    struct step last;
    if (!step_of(y, &last) || !is_nearly_one(last.scale * top, pare_value_dtype(y)))
        return pare_reject(m, "the Clip must start at 0, and be divided by its upper bound");

    struct step line = {pare_node_input(clip, 0), 1 / top, 0};
    take_step(&line);
    if (gates(m, line.input, factor) && !pare_option_flag(pare_match_options(m), "hard-swish") &&
        !pare_can_emit(m, "HardSwish", pare_value_dtype(y)))
        return pare_reject(m, "without a HardSwish, runtimes fuse this spelling best");
    return commit_line(m, &line, factor);
}

static pare_status fuse_step(pare_match *m, void *data)
{
    (void)data;
    const pare_node *root = pare_root(m);
    struct step line = {pare_bound(m, "x"), 1, 0};
    if (pare_node_is(root, "HardSigmoid")) {
        line.scale = pare_node_float(root, "alpha", 0);
        line.shift = pare_node_float(root, "beta", 0);
    } else if (top_of(root) != 1) {
        return pare_reject(m, "the Clip must be to [0, 1]");
    }
    if (!take_step(&line))
        return pare_reject(m, "the input must be a constant step with no other users");
    return commit_line(m, &line, NULL);
}

static pare_status init(pare_registry *r)
{
    pare_add_option(r, "hard-swish", PARE_OPTION_FLAG, "yes",
                    "Also respell a hard-swish that cannot become a HardSwish");
    pare_add_rule(r,
                  "clipped = Clip(_...)\n"
                  "y = Mul|Div(Mul?(clipped, factor), _:const)",
                  fuse_scaled, NULL);
    return pare_add_rule(r, "y = Clip|HardSigmoid(x, _...)", fuse_step, NULL);
}

PARE_PLUGIN("fuse-hard-sigmoid", "Fuse a scaled Clip into HardSigmoid", init);
