/* Reading a node's attributes and operands. rewrite.h sets them. */
#ifndef ONNXPARE_ATTRIBUTE_H
#define ONNXPARE_ATTRIBUTE_H

#include <onnxpare/graph.h>

PARE_BEGIN_DECLS

/* By name. Each gives the node's attribute, else the default that its operator registered,
 * else `fallback` or NULL. An attribute of another kind counts as missing. */

PARE_API int64_t pare_node_int(const pare_node *node, const char *name, int64_t fallback);
PARE_API float pare_node_float(const pare_node *node, const char *name, float fallback);
PARE_API const char *pare_node_string(const pare_node *node, const char *name,
                                      const char *fallback);
/* `count` is always set. A list that is there but empty is not NULL. */
PARE_API const int64_t *pare_node_ints(const pare_node *node, const char *name, size_t *count);
PARE_API const float *pare_node_floats(const pare_node *node, const char *name, size_t *count);
/* A tensor attribute. Ints, floats and strings come as a tensor too, of rank 0 or 1. */
PARE_API const pare_tensor *pare_node_tensor(const pare_node *node, const char *name);
PARE_API pare_graph *pare_node_body(const pare_node *node, const char *name);
PARE_API const pare_type *pare_node_type(const pare_node *node, const char *name);

/* Operands that are an attribute in one opset and an input in the next, such as "axes",
 * "pads" or "min". These read either form, and return the number of elements, PARE_ABSENT, or
 * PARE_UNKNOWN when they are not known or there are more than `capacity`. */

PARE_API int pare_operand_ints(const pare_node *node, const char *name, int64_t *out,
                               size_t capacity);
PARE_API int pare_operand_numbers(const pare_node *node, const char *name, double *out,
                                  size_t capacity);
/* Symbolic contents, of which some may be unknown. */
PARE_API int pare_operand_dims(const pare_node *node, const char *name, pare_dim *out,
                               size_t capacity);
/* The input that holds the operand; NULL when it is an attribute or was left out. */
PARE_API pare_value *pare_operand_value(const pare_node *node, const char *name);

/* Attributes as the node stores them, with no defaults. */

/* The numbers are those of ONNX's AttributeProto.AttributeType. */
typedef enum pare_attribute_kind {
    PARE_ATTRIBUTE_UNDEFINED = 0,
    PARE_ATTRIBUTE_FLOAT = 1,
    PARE_ATTRIBUTE_INT = 2,
    PARE_ATTRIBUTE_STRING = 3,
    PARE_ATTRIBUTE_TENSOR = 4,
    PARE_ATTRIBUTE_GRAPH = 5,
    PARE_ATTRIBUTE_FLOATS = 6,
    PARE_ATTRIBUTE_INTS = 7,
    PARE_ATTRIBUTE_STRINGS = 8,
    PARE_ATTRIBUTE_TENSORS = 9,
    PARE_ATTRIBUTE_GRAPHS = 10,
    PARE_ATTRIBUTE_SPARSE_TENSOR = 11,
    PARE_ATTRIBUTE_SPARSE_TENSORS = 12,
    PARE_ATTRIBUTE_TYPE = 13,
    PARE_ATTRIBUTE_TYPES = 14
} pare_attribute_kind;

PARE_API size_t pare_node_attribute_count(const pare_node *node);
PARE_API const pare_attribute *pare_node_attribute_at(const pare_node *node, size_t index);
PARE_API const pare_attribute *pare_node_attribute(const pare_node *node, const char *name);
PARE_API const char *pare_attribute_name(const pare_attribute *attribute);
PARE_API pare_attribute_kind pare_attribute_kind_of(const pare_attribute *attribute);
/* The length of a list; 1 for a single value. */
PARE_API size_t pare_attribute_length(const pare_attribute *attribute);
/* An element of a string or a list of strings. It ends in a NUL, and may hold others. */
PARE_API const char *pare_attribute_string(const pare_attribute *attribute, size_t index,
                                           size_t *length);
/* In a function body, the name of the caller's attribute that this one stands for; else NULL. */
PARE_API const char *pare_attribute_reference(const pare_attribute *attribute);

/* Whether two nodes apply one operator with equal attributes, given or left at their defaults.
 * Nodes that do have equal hashes. A node with a subgraph is like no other. */
PARE_API bool pare_same_operation(const pare_node *a, const pare_node *b);
PARE_API uint64_t pare_operation_hash(const pare_node *node);

PARE_END_DECLS

#endif
