#include "support/layers/activation.h"

#include "support/graph/draft.h"
#include "support/layers/affine.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* Gelu is half of x times a gate. Each list ends in NULL. */

static const char *const erf_gates[] = {
    "gate = Add(Erf(Div(x, ~1.41421356)), 1)",
    "gate = Add(Erf(Mul(x, ~0.70710678)), 1)",
    "gate = Sub(1, Erf(Mul(x, ~-0.70710678)))",
    "gate = Sub(1, Erf(Mul(Neg(x), ~0.70710678)))",
    NULL,
};

static const char *const tanh_gates[] = {
    "gate = Add(Tanh(Mul(Add(x, Mul(Pow(x, 3), ~0.044715)), ~0.79788456)), 1)",
    "gate = Add(Tanh(Mul(Add(x, Mul(Mul(Mul(x, x), x), ~0.044715)), ~0.79788456)), 1)",
    "gate = Add(Tanh(Mul(Add(x, Mul(Mul(Mul(x, ~0.044715), x), x)), ~0.79788456)), 1)",
    "gate = Add(Tanh(Mul(Mul(x, ~0.79788456), Add(Mul(Mul(x, ~0.044715), x), 1))), 1)",
    NULL,
};

static const char *const products[] = {
    "y = Mul(Mul(x, gate), 0.5)",
    "y = Mul(Mul(x, 0.5), gate)",
    "y = Mul(Mul(gate, 0.5), x)",
    "y = Div(Mul(x, gate), 2)",
    NULL,
};

static pare_status add_gelu_rules(pare_registry *r, const char *const *gates, pare_rule_fn *rule,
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

pare_status add_erf_gelu_rules(pare_registry *r, pare_rule_fn *rule, void *data)
{
    return add_gelu_rules(r, erf_gates, rule, data);
}

pare_status add_tanh_gelu_rules(pare_registry *r, pare_rule_fn *rule, void *data)
{
    return add_gelu_rules(r, tanh_gates, rule, data);
}

static bool is_gelu_gate(const pare_node *node)
{
    return pare_parent(node, 0, "Erf|Tanh") || pare_parent(node, 1, "Erf|Tanh");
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
    return pare_commit_as(m, pare_node_output(pare_new_node(m, op, &x, 1, 1), 0));
}

static pare_status fuse_swish(pare_match *m, void *op)
{
    pare_value *x = pare_bound(m, "x");
    pare_value *scaled = pare_bound(m, "scaled");
    struct step step = {x, 1, 0};
    if (scaled != x && (!step_of(scaled, &step) || step.input != x || step.shift != 0 ||
                        fabs(step.scale) > FLT_MAX))
        return pare_reject(m, "the Sigmoid must read x, or x times a constant");

    pare_status status = require_float_operator(m, op, x);
    if (status != PARE_OK)
        return status;

    pare_node *swish = pare_new_node(m, op, &x, 1, 1);
    pare_set_float(swish, "alpha", (float)step.scale);
    return pare_commit_as(m, pare_node_output(swish, 0));
}

pare_status add_swish_rule(pare_registry *r, const char *op)
{
    return pare_add_rule(r, "y = Mul(x, Sigmoid(scaled))", fuse_swish, (void *)op);
}
