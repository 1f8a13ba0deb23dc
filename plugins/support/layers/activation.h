/* The arithmetic that the passes for activations share. */
#ifndef PLUGINS_SUPPORT_LAYERS_ACTIVATION_H
#define PLUGINS_SUPPORT_LAYERS_ACTIVATION_H

#include <onnxpare/plugin.h>

/* Adds `rule` for `y = 0.5 * x * gate`, in each order of multiplying, and for each of the
 * statements in `gates`, which define `gate` and end with NULL. */
pare_status add_half_x_times_rules(pare_registry *r, const char *const *gates, pare_rule_fn *rule,
                                   void *data);
/* Whether the node is the factor of 0.5 that ends a Gelu. */
bool is_gelu_half(const pare_node *node);
/* Whether it is the division by 6 that ends a hard-swish. */
bool is_hard_swish_sixth(const pare_node *node);

/* Whether `scaled` is `x` times a constant number, or `x` itself. */
bool is_multiple_of(pare_value *scaled, pare_value *x, float *factor);

/* Whether a product of constants is 1, but for their rounding to this type. */
bool is_nearly_one(double product, pare_dtype dtype);
/* A rule that replaces the root by `op(x)`. */
pare_status commit_unary(pare_match *m, void *op);

#endif
