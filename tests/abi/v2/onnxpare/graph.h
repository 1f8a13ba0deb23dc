/* Reading a model: its graphs, nodes and values. Only a commit (rewrite.h) changes them.
 *
 * Every function takes NULL for a graph, node or value and then gives NULL, 0, false or
 * unknown, so that calls can be chained. An index out of range does the same.
 */
#ifndef ONNXPARE_GRAPH_H
#define ONNXPARE_GRAPH_H

#include <onnxpare/tensor.h>
#include <onnxpare/type.h>

PARE_BEGIN_DECLS

/* Models. The default domain is "", however the file spells it. */

PARE_API pare_graph *pare_model_graph(const pare_model *model);
PARE_API int64_t pare_model_ir_version(const pare_model *model);
/* The bodies of the local functions. */
PARE_API size_t pare_model_function_count(const pare_model *model);
PARE_API pare_graph *pare_model_function(const pare_model *model, size_t index);
PARE_API size_t pare_model_opset_count(const pare_model *model);
PARE_API const char *pare_model_opset_domain(const pare_model *model, size_t index);

/* Called for a graph, then for those inside it. Any status but PARE_OK ends the walk. */
typedef pare_status pare_walk_fn(pare_graph *graph, void *data);
PARE_API pare_status pare_walk_graph(pare_graph *graph, pare_walk_fn *visit, void *data);
/* Walks the main graph and then every function body. */
PARE_API pare_status pare_walk_model(pare_model *model, pare_walk_fn *visit, void *data);

/* Graphs: the main one, the subgraphs of nodes, and function bodies. */

PARE_API pare_model *pare_graph_model(const pare_graph *graph);
/* The graph's name; for a function body, the function's. */
PARE_API const char *pare_graph_name(const pare_graph *graph);
/* The node that has this subgraph in an attribute. */
PARE_API pare_node *pare_graph_owner(const pare_graph *graph);
PARE_API bool pare_graph_is_function(const pare_graph *graph);
/* True in the body of a function made by `as-function`. No rule or graph pass is called there,
 * and no draft can go there. */
PARE_API bool pare_graph_is_sealed(const pare_graph *graph);
/* The version of a domain that holds in this graph; 0 when it is not imported. */
PARE_API int pare_graph_opset(const pare_graph *graph, const char *domain);
PARE_API size_t pare_graph_input_count(const pare_graph *graph);
PARE_API pare_value *pare_graph_input(const pare_graph *graph, size_t index);
PARE_API size_t pare_graph_output_count(const pare_graph *graph);
PARE_API pare_value *pare_graph_output(const pare_graph *graph, size_t index);
/* Nodes are in topological order. A node that a commit has removed still leads on to the next
 * or previous one that is left, so a loop may commit as it goes. So may one over initializers. */
PARE_API size_t pare_graph_node_count(const pare_graph *graph);
PARE_API pare_node *pare_first_node(const pare_graph *graph);
PARE_API pare_node *pare_last_node(const pare_graph *graph);
PARE_API pare_node *pare_next_node(const pare_node *node);
PARE_API pare_node *pare_previous_node(const pare_node *node);
PARE_API pare_value *pare_first_initializer(const pare_graph *graph);
PARE_API pare_value *pare_next_initializer(const pare_value *value);
/* The value of this name that the graph itself defines. It searches the whole graph. */
PARE_API pare_value *pare_graph_find_value(const pare_graph *graph, const char *name);

/* Nodes. */

PARE_API pare_graph *pare_node_graph(const pare_node *node);
PARE_API const char *pare_node_name(const pare_node *node);
/* For messages: the node's name or, if it has none, that of its first output. */
PARE_API const char *pare_node_label(const pare_node *node);
PARE_API const char *pare_node_op(const pare_node *node);
PARE_API const char *pare_node_domain(const pare_node *node);
/* The version of the node's domain. */
PARE_API int pare_node_opset(const pare_node *node);
/* Whether the node is one of `operators`, such as "Add|Sub" or "com.microsoft::Gelu", and is
 * not opaque. Use this, not pare_node_op, to decide what a node means. */
PARE_API bool pare_node_is(const pare_node *node, const char *operators);
/* True for a node that must be left as it is: it refers to a caller's attribute, reads an input
 * that a caller omits, contradicts its operands, calls a local function of the default domain,
 * has an opset that its operator's definitions do not cover, or uses what only a recent opset
 * allows of its operator. No pattern matches it. */
PARE_API bool pare_node_is_opaque(const pare_node *node);
PARE_API bool pare_node_is_removed(const pare_node *node);
/* The body of the local function that the node calls. Inference goes through a body for each
 * call, so its values' types and constants hold for all calls only in a callback for that body. */
PARE_API pare_graph *pare_node_function(const pare_node *node);
/* Counts include optional inputs and outputs that were left out, which are NULL. */
PARE_API size_t pare_node_input_count(const pare_node *node);
PARE_API pare_value *pare_node_input(const pare_node *node, size_t index);
PARE_API size_t pare_node_output_count(const pare_node *node);
PARE_API pare_value *pare_node_output(const pare_node *node, size_t index);
/* The graphs in all the node's attributes. */
PARE_API size_t pare_node_subgraph_count(const pare_node *node);
PARE_API pare_graph *pare_node_subgraph(const pare_node *node, size_t index);
/* Whether `a` comes before `b` in the same graph. */
PARE_API bool pare_node_precedes(const pare_node *a, const pare_node *b);

/* Values. */

PARE_API pare_graph *pare_value_graph(const pare_value *value);
/* The name of a new value is a proposal, which is made unique when the pipeline ends. */
PARE_API const char *pare_value_name(const pare_value *value);
/* A number below pare_model_value_limit that no other value has, for a pass's side tables. */
PARE_API size_t pare_value_id(const pare_value *value);
PARE_API size_t pare_model_value_limit(const pare_model *model);
/* The node that computes the value; NULL for inputs and initializers. */
PARE_API pare_node *pare_value_producer(const pare_value *value);
/* Which of its producer's outputs the value is. */
PARE_API size_t pare_value_index(const pare_value *value);
/* Of any graph, so also of a subgraph or a function. Before IR 4, constants are inputs too. */
PARE_API bool pare_value_is_input(const pare_value *value);
PARE_API bool pare_value_is_output(const pare_value *value);
/* Whether `node` could read the value: it is defined earlier, in its graph or one around it. */
PARE_API bool pare_value_is_visible(const pare_value *value, const pare_node *node);
/* The data of an initializer that no caller can override, or of a Constant node. */
PARE_API const pare_tensor *pare_value_constant(const pare_value *value);
/* The data of an initializer, also of one that is only an input's default. */
PARE_API const pare_tensor *pare_value_initializer(const pare_value *value);

/* What inference has proved. While a pipeline runs, each dim of a tensor of known rank is a
 * constant or an expression: a size that nothing explains is a symbol of its own. */
PARE_API const pare_type *pare_value_type(const pare_value *value);
PARE_API pare_dtype pare_value_dtype(const pare_value *value);
PARE_API int pare_value_rank(const pare_value *value);
PARE_API const pare_dim *pare_value_dims(const pare_value *value);
/* A negative axis counts from the end. */
PARE_API pare_dim pare_value_dim(const pare_value *value, int64_t axis);
/* The elements of a small integer or bool tensor, constant or not, in row-major order; some may
 * be unknown. Returns how many there are, or PARE_UNKNOWN. */
PARE_API int pare_value_contents(const pare_value *value, pare_dim contents[PARE_MAX_CONTENTS]);
/* What the file says of the value. It may be stale, or in a function hold for only one call. */
PARE_API const pare_type *pare_value_declared_type(const pare_value *value);

/* Uses: a read by a node, also by one in a subgraph, or a place among a graph's outputs.
 * A commit invalidates them. */

PARE_API size_t pare_value_use_count(const pare_value *value);
PARE_API const pare_use *pare_first_use(const pare_value *value);
PARE_API const pare_use *pare_next_use(const pare_use *use);
/* NULL for a graph output. */
PARE_API pare_node *pare_use_node(const pare_use *use);
PARE_API size_t pare_use_index(const pare_use *use);

PARE_END_DECLS

#endif
