#include "support/layers/activation.h"

#include "support/graph/draft.h"
#include "support/graph/rounding.h"
#include "support/layers/affine.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static const char *const products[] = {
    "y = Mul(Mul(x, gate), 0.5)",
    "y = Mul(Mul(x, 0.5), gate)",
    "y = Mul(Mul(gate, 0.5), x)",
    "y = Div(Mul(x, gate), 2)",
    NULL,
};

pare_status add_half_x_times_rules(pare_registry *r, const char *const *gates, pare_rule_fn *rule,
                                   void *data)
{
    pare_status status = PARE_OK;
    for (const char *const *gate = gates; *gate; gate++) {
        for (const char *const *product = products; *product && status == PARE_OK; product++) {
            char pattern[256];
            snprintf(pattern, sizeof pattern, "%s\n%s", *gate, *product);
            status = pare_add_rule(r, pattern, rule, data);
        }
    }
    return status;
}

static bool is_gelu_gate(const pare_node *node)
{
    return pare_parent(node, 0, "Erf|Tanh") || pare_parent(node, 1, "Erf|Tanh");
}

bool is_hard_swish_sixth(const pare_node *node)
{
    struct step step;
    if (!step_of(pare_node_output(node, 0), &step) ||
        !is_nearly_one(6 * step.scale, pare_value_dtype(step.input)))
        return false;

    const pare_node *product = pare_value_producer(step.input);
    return pare_node_is(product, "Mul") &&
           (pare_parent(product, 0, "Clip") || pare_parent(product, 1, "Clip"));
}

bool is_gelu_half(const pare_node *node)
{
    struct step step;
    if (!step_of(pare_node_output(node, 0), &step) || step.scale != 0.5)
        return false;

    const pare_node *product = pare_value_producer(step.input);
    return pare_node_is(product, "Mul") && (is_gelu_gate(pare_parent(product, 0, "Add|Sub")) ||
                                            is_gelu_gate(pare_parent(product, 1, "Add|Sub")));
}

bool is_nearly_one(double product, pare_dtype dtype)
{
    return fabs(product - 1) <= (dtype == PARE_FLOAT16 ? 1e-3 : 1e-5);
}

pare_status commit_unary(pare_match *m, void *op)
{
    pare_value *x = pare_bound(m, "x");
    pare_status status = require_float_operator(m, op, x);
    if (status != PARE_OK)
        return status;
    return commit_reordered_as(m, pare_node_output(pare_new_node(m, op, &x, 1, 1), 0));
}

bool is_multiple_of(pare_value *scaled, pare_value *x, float *factor)
{
    struct step step = {x, 1, 0};
    if (scaled != x && !step_of(scaled, &step))
        return false;
    if (step.input != x || step.shift != 0 || fabs(step.scale) > FLT_MAX)
        return false;
    *factor = (float)step.scale;
    return true;
}
