/* Questions for a pass that walks the graph by hand. All of them take NULL for a node or a value.
 * `operators` is as for pare_node_is, so no opaque node is found. */
#ifndef ONNXPARE_QUERY_H
#define ONNXPARE_QUERY_H

#include <onnxpare/graph.h>

PARE_BEGIN_DECLS

/* The producer of an input, if it is one of `operators` and in the same graph. */
PARE_API pare_node *pare_parent(const pare_node *node, size_t input, const char *operators);
/* Follows parents along a path such as "Concat@1 Unsqueeze Gather|Slice", and returns the last.
 * A step goes through input 0, or the one after "@". `found`, unless NULL, gets every step. */
PARE_API pare_node *pare_parent_path(const pare_node *node, const char *path, pare_node **found);
/* The first node of the same graph that reads an output of `node` and is one of `operators`. */
PARE_API pare_node *pare_child(const pare_node *node, const char *operators);
/* The node that makes the only use of the value, if it is in the value's graph. */
PARE_API pare_node *pare_only_user(const pare_value *value);
#if PARE_ABI_VERSION >= 2
/* Whether a node reads any of its outputs, or a graph returns one. */
PARE_API bool pare_node_is_used(const pare_node *node);
#endif
/* Whether the nodes share a graph, none is opaque, and only the last has outputs that are used
 * outside them. */
PARE_API bool pare_safe_to_fuse(pare_node *const *nodes, size_t count);

/* A constant that is not empty, and whose elements are all exactly `number`. */
PARE_API bool pare_is_constant_of(const pare_value *value, double number);
/* The same, within 1e-5 of `number` relatively, or within the rounding of a 16-bit float. */
PARE_API bool pare_is_constant_near(const pare_value *value, double number);
PARE_API bool pare_is_constant_of_rank(const pare_value *value, int rank);
/* A constant with one element, of any rank. */
PARE_API bool pare_constant_number(const pare_value *value, double *number);

/* Whether the shapes are provably equal. */
PARE_API bool pare_same_shape(const pare_value *a, const pare_value *b);
/* Whether broadcasting `operand` against `value` provably leaves the shape of `value`. */
PARE_API bool pare_broadcasts_into(const pare_value *operand, const pare_value *value);
/* True when the rank and all dims are constant; `dims` then gets them. */
PARE_API bool pare_static_shape(const pare_value *value, int64_t dims[PARE_MAX_RANK]);
/* Makes negative axes count from the front. False for an unknown rank, an axis out of range,
 * or one that is there twice. */
PARE_API bool pare_normalize_axes(int64_t *axes, size_t count, int rank);

PARE_END_DECLS

#endif
