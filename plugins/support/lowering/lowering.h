/* What the lowerings share. A lowering spells out an operator that the target lacks. */
#ifndef PLUGINS_SUPPORT_LOWERING_LOWERING_H
#define PLUGINS_SUPPORT_LOWERING_LOWERING_H

#include <onnxpare/plugin.h>

/* Makes one rewrite of `node`, whose first input is bound to "x" and has this element type. */
typedef pare_status lowering_fn(pare_match *m, const pare_node *node, pare_dtype dtype);

/* Calls `lower` for each node of `operators` that the target lacks. */
pare_status add_lowering(pare_registry *r, const char *operators, lowering_fn *lower);
/* Also calls it for a node that is to go below this opset, where the operator was another. */
pare_status add_lowering_below(pare_registry *r, const char *operators, int opset,
                               lowering_fn *lower);

/* Drafts the text, and gives the result of its last node. */
pare_value *emit_value(pare_match *m, const char *text);
/* Binds a name to a drafted scalar. */
void bind_number(pare_match *m, const char *name, pare_dtype dtype, double number);
/* Commits an activation as the root's result. A gated unit multiplies it by its second input. */
pare_status commit_gated(pare_match *m, pare_value *gate);
/* Replaces an output of the root, if it has that output. */
void replace_output(pare_match *m, size_t index, pare_value *replacement);
/* False only if the value has elements in every run. */
bool may_be_empty(const pare_value *value);

/* These give the draft's result. */

/* For equal types, that is `value` itself. */
pare_value *draft_cast(pare_match *m, pare_value *value, pare_dtype from, pare_dtype to);
/* The size of an axis, as an int64 of rank 0. `value` is no draft. */
pare_value *draft_size(pare_match *m, pare_value *value, int64_t axis);
/* The same, as a list of one. */
pare_value *draft_size_list(pare_match *m, pare_value *value, int64_t axis);
/* An operator such as Unsqueeze or ReduceMean, with these as its operand `axes`. */
pare_value *draft_on_axes(pare_match *m, const char *op, pare_value *value, const int64_t *axes,
                          size_t count);
/* The same elements, in a shape from which a 0 in the target of a Reshape copies a 0. */
pare_value *draft_zeros_to_copy(pare_match *m, pare_value *value, pare_value *target);
/* A Reshape in which a size of 0 is 0. */
pare_value *draft_reshape_to_sizes(pare_match *m, pare_value *value, pare_value *sizes);
/* Min(Max(alpha * x + beta, 0), 1), of the value that is bound to "x". */
pare_value *draft_ramp(pare_match *m, pare_dtype dtype, double alpha, double beta);
/* [batch, sequence, heads * size] -> [batch, sequence, heads, size]. `value` is no draft. */
pare_value *draft_heads(pare_match *m, pare_value *value, int64_t heads);
/* The reverse, for a result whose last axis has this size. */
pare_value *draft_joined_heads(pare_match *m, pare_value *value, pare_dim size);

#endif
