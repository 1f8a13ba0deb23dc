/* Nodes that break the specification. ONNX Runtime runs them, but does not load a model in which it
 * sees one. Each question may be asked of any node. */
#ifndef PLUGINS_SUPPORT_AXES_BREACH_H
#define PLUGINS_SUPPORT_AXES_BREACH_H

#include "support/axes/axis-set.h"

/* A Gemm whose first operand is a vector. */
bool multiplies_a_vector(const pare_node *node);
/* The axes of a Squeeze or an Unsqueeze that lists them as its opset forbids; else none. */
axis_set disordered_axes(const pare_node *node);
/* A Flatten with a negative axis, before opset 11. */
bool flattens_from_the_end(const pare_node *node);
/* A OneHot whose indices are a constant with a negative, before opset 11. */
bool has_forbidden_index(const pare_node *node);
/* The operand of a Concat that the one at `*index` does not fit, or NULL. */
pare_value *find_misfit(const pare_node *node, size_t *index);

/* Any of these. It is a pare_form_fn, and ignores `data`. */
bool breaks_specification(const pare_node *node, void *data);

#endif
