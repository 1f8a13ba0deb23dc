/* Activations as exporters spell them out, for the passes that give each its own operator. */
#ifndef PLUGINS_SUPPORT_LAYERS_ACTIVATION_H
#define PLUGINS_SUPPORT_LAYERS_ACTIVATION_H

#include <onnxpare/plugin.h>

/* These add `rule` for every spelling of `y = Gelu(x)`: the exact one, and its approximation. */
pare_status add_erf_gelu_rules(pare_registry *r, pare_rule_fn *rule, void *data);
pare_status add_tanh_gelu_rules(pare_registry *r, pare_rule_fn *rule, void *data);
/* Whether the node is the factor of 0.5 that ends a Gelu. */
bool is_gelu_half(const pare_node *node);

/* Adds the rule that turns `x * Sigmoid(alpha * x)` into `op`, which has an attribute `alpha`. */
pare_status add_swish_rule(pare_registry *r, const char *op);

/* Whether a product of constants is 1, but for their rounding to this type. */
bool is_nearly_one(double product, pare_dtype dtype);
/* A rule that replaces the root by `op(x)`. */
pare_status commit_unary(pare_match *m, void *op);

#endif
