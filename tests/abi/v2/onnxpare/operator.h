/* Operators: what a plugin tells the core about them, and what passes can ask. */
#ifndef ONNXPARE_OPERATOR_H
#define ONNXPARE_OPERATOR_H

#include <onnxpare/graph.h>

PARE_BEGIN_DECLS

/* Definitions. They belong to the registry. An error sticks to it and fails the plugin's
 * loading, so the setters take NULL. */

typedef struct pare_operator pare_operator;

/* Defines an operator for the opsets `first` to `last` of its domain. Unless it is marked
 * random, its outputs depend on nothing but its inputs and attributes. */
PARE_API pare_operator *pare_add_operator(pare_registry *r, const char *domain, const char *name,
                                          int first, int last);
/* Adds to the definitions of an operator in those opsets, without defining it for any.
 * Where two entries set the same thing, the later one holds. */
PARE_API pare_operator *pare_extend_operator(pare_registry *r, const char *domain, const char *name,
                                             int first, int last);

typedef enum pare_trait {
    PARE_COMMUTATIVE = 1, /* its two inputs may change places */
    PARE_RANDOM = 2,
    PARE_ELEMENTWISE = 4,  /* an output element depends only on the inputs' elements at its
                            * place, after broadcasting */
    PARE_QUANTIZATION = 8, /* runtimes look for it beside other nodes: never fold it, merge it with
                            * a twin, or part it from those nodes */
#if PARE_ABI_VERSION >= 2
    /* A PARE_QUANTIZATION operator that is no Q or DQ, but does its own work, as ConvInteger does.
     * It is not folded, but twins are merged and its neighbours may change. */
    PARE_QUANTIZED_KERNEL = 16,
    /* Each element of each output is one of the first input. The other inputs only say which. */
    PARE_MOVES_ELEMENTS = 32,
    /* A PARE_MOVES_ELEMENTS operator whose one output has all the elements, in the same order. */
    PARE_RESHAPES = 64,
    /* It reads the shape of its one input, but neither the elements nor their type. */
    PARE_READS_SHAPE = 128,
    /* The least change of an input can make an output jump, as in a rounding or a comparison. */
    PARE_STEP = 4096,
    /* It only selects or joins its inputs' elements, or combines them by + - * and /, as Max,
     * Concat and Add do. A whole layer, such as Conv, does not count. */
    PARE_PLAIN_ARITHMETIC = 8192,
#endif
} pare_trait;

/* `traits` is a sum of pare_trait. A trait brings along the one that it is a kind of. */
PARE_API void pare_operator_add_traits(pare_operator *op, unsigned traits);
/* Attribute defaults, such as `alpha = 1.0, mode = "constant", axes = [0, 2]`. */
PARE_API void pare_operator_add_defaults(pare_operator *op, const char *text);
/* Says that in these opsets the operand `name` is an input, not an attribute. */
PARE_API void pare_operator_add_operand(pare_operator *op, const char *name, size_t input);
/* The element types, as PARE_DTYPE_BIT, for which pare_can_emit says yes. By default, all.
 * `--dtype` converts a vendor's operator only if this names both float and float16. */
PARE_API void pare_operator_set_dtypes(pare_operator *op, uint64_t dtypes);

#if PARE_ABI_VERSION >= 2
/* Defines an operator of a domain of its own, in all opsets, from pattern text. `call` names it and
 * its operands, as in "y = com.acme::Scale(x, b?)". `body`, unless it is NULL, computes the outputs
 * with standard operators. It gives the shape rule, and the function that `as-function` writes.
 * After an error in the text, pare_text_error says where. */
PARE_API pare_operator *pare_define_operator(pare_registry *r, const char *call, const char *body);

/* What a valid node has. `attributes` lists each as NAME:KIND, with a "!" if it is required, as in
 * "axis:int! alpha:float pads:ints"; NULL allows any. A rule that would make another node fails. */
PARE_API void pare_operator_set_signature(pare_operator *op, size_t least_inputs,
                                          size_t most_inputs, size_t least_outputs,
                                          size_t most_outputs, const char *attributes);

/* For integer attributes whose meaning depends on the operands; patterns compare what this gives.
 * `numbers` has room for PARE_MAX_CONTENTS, and holds `count` of them. The rule puts them in their
 * usual spelling, such as an axis that counts from the front. With PARE_ABSENT for `count`, it
 * gives the default. It returns the new count, PARE_ABSENT or PARE_UNKNOWN. */
typedef int pare_attribute_fn(const pare_node *node, const char *name, int64_t *numbers, int count,
                              void *data);
PARE_API void pare_operator_set_attribute_rule(pare_operator *op, pare_attribute_fn *rule,
                                               void *data);
#endif

/* For an operator that is random only for some nodes. */
typedef pare_truth pare_random_fn(const pare_node *node, void *data);
PARE_API void pare_operator_set_random_test(pare_operator *op, pare_random_fn *test, void *data);

#if PARE_ABI_VERSION >= 2
/* For an operator that allows more in these opsets than passes were written for, as Gemm takes
 * any rank from opset 29 on. The test runs after the shape rule, and must say true unless the
 * node is proved to have the older form. A node of the new form is opaque to passes and patterns,
 * but the operator's shape rule and evaluator still get it. */
typedef bool pare_form_fn(const pare_node *node, void *data);
PARE_API void pare_operator_set_new_form_test(pare_operator *op, pare_form_fn *test, void *data);
/* Whether the node is opaque for that reason alone. A pass that knows the form may rewrite it. */
PARE_API bool pare_node_has_new_form(const pare_node *node);
#endif

#if PARE_ABI_VERSION >= 2
/* For an operator whose inputs differ: which of PARE_STEP, PARE_PLAIN_ARITHMETIC and
 * PARE_READS_SHAPE hold for one input of a node, which may be opaque. pare_last_bit_matters then
 * asks this in place of the operator's traits. */
typedef unsigned pare_input_traits_fn(const pare_node *node, size_t input, void *data);
PARE_API void pare_operator_set_input_traits(pare_operator *op, pare_input_traits_fn *test,
                                             void *data);
#endif

/* Shape rules. A rule states what it can prove of the outputs, for every run in which the node
 * succeeds, and leaves the rest unknown. It must expect any operands and attributes. */

typedef struct pare_inference pare_inference;
typedef pare_status pare_shape_fn(pare_inference *c, const pare_node *node, void *data);
PARE_API void pare_operator_set_shape_rule(pare_operator *op, pare_shape_fn *rule, void *data);

PARE_API pare_model *pare_inference_model(const pare_inference *c);
/* Zeroed memory that lasts until the rule returns. NULL fails the run: just return. */
PARE_API void *pare_inference_scratch(pare_inference *c, size_t count, size_t size);
/* The symbol that this axis of an output gets when its size is unknown, for other outputs that
 * have the same size. Unknown when the node lacks that output. */
PARE_API pare_dim pare_inference_symbol(const pare_inference *c, size_t output, int axis);
/* These ignore an output that the node does not have, and return PARE_OK. An unknown dim, and
 * one that only has a meaning inside a subgraph, becomes a symbol of its own. */
PARE_API pare_status pare_infer_type(pare_inference *c, size_t output, const pare_type *type);
/* Takes `rank` and `dims` as pare_tensor_type does. */
PARE_API pare_status pare_infer_tensor(pare_inference *c, size_t output, pare_dtype dtype, int rank,
                                       const pare_dim *dims);
PARE_API pare_status pare_infer_contents(pare_inference *c, size_t output, const pare_dim *contents,
                                         size_t count);
/* The output is this tensor, which an attribute of the node holds. */
PARE_API pare_status pare_infer_constant(pare_inference *c, size_t output,
                                         const pare_tensor *tensor);
/* Applies the rule of another operator, such as "Conv", to this node. */
PARE_API pare_status pare_infer_as(pare_inference *c, const char *op);
/* Infers a subgraph of the node, given a type for each of its inputs; the rule then reads its
 * outputs. The last call must give types that hold in every iteration. */
PARE_API pare_status pare_infer_body(pare_inference *c, pare_graph *body,
                                     const pare_type *const *inputs, size_t count);
/* The node cannot run. Its outputs become unknown, it becomes opaque, and the user is warned.
 * Returns PARE_REJECTED. */
PARE_API pare_status pare_contradiction(pare_inference *c, const char *format, ...)
    PARE_PRINTF(2, 3);
#if PARE_ABI_VERSION >= 2
/* The node fails in every runtime unless this holds, even when its operands are empty. From a
 * node that always runs, inference learns how the sizes of the model's inputs are related. */
PARE_API void pare_require_equal(pare_inference *c, pare_dim a, pare_dim b);
PARE_API void pare_require_nonzero(pare_inference *c, pare_dim dim);
#endif

/* Evaluators. One computes a node whose inputs are all constant, and stores a tensor in
 * `results` for each output that the node has. It returns pare_reject when the result is not
 * defined or would take more than `budget` bytes, and it does not commit. */

typedef pare_status pare_evaluate_fn(pare_match *m, const pare_node *node, size_t budget,
                                     const pare_tensor **results, void *data);
PARE_API void pare_operator_set_evaluator(pare_operator *op, pare_evaluate_fn *evaluate,
                                          void *data);

/* Questions about a node's operator. They have answers while a pipeline runs. */

/* Runs the evaluator of a node or a draft; rejects when there is none or an input is not constant.
 */
PARE_API pare_status pare_evaluate(pare_match *m, const pare_node *node, size_t budget,
                                   const pare_tensor **results);
/* Whether a plugin defines the node's operator for its opset. */
PARE_API bool pare_node_is_defined(const pare_node *node);
/* Whether a shape rule or a function's body gives the types of the node's outputs. Else they
 * are what the file declares, or in a function body unknown. */
PARE_API bool pare_node_is_inferred(const pare_node *node);
/* False for an opaque node. */
PARE_API bool pare_node_has_trait(const pare_node *node, pare_trait trait);
#if PARE_ABI_VERSION >= 2
/* What pare_operator_set_dtypes has said of the node's operator; 0 when it was not called. */
PARE_API uint64_t pare_node_dtypes(const pare_node *node);
#endif
/* Looks into subgraphs and called functions. PARE_MAYBE for an operator that is not defined. */
PARE_API pare_truth pare_node_is_random(const pare_node *node);
#if PARE_ABI_VERSION >= 2
/* Whether a run that takes this subgraph is proved to fail, with no stored shape, and no dim's
 * name unless names are trusted. One of its own nodes cannot run; or it has no inputs, and a later
 * node of the owner's graph could not, if the owner's outputs were the subgraph's. A shape rule
 * passes NULL for `m` after pare_infer_body, and only the subgraph's own nodes then count. */
PARE_API bool pare_body_must_fail(pare_match *m, const pare_graph *body);
/* Whether the node calls a function in which, on these arguments, a subgraph has a node that
 * cannot run. Other calls of the function may have no such subgraph. */
PARE_API bool pare_call_holds_failing_body(const pare_node *call);
/* Whether `test` is true of a node in the function that `call` calls, or in a subgraph or a call
 * there. It sees the types that follow from these arguments, and must only read. This infers the
 * call again. */
PARE_API bool pare_call_holds(pare_match *m, pare_node *call, pare_form_fn *test, void *data);
/* Whether more nodes would fail, if these values had these types. A node fails if it cannot run, or
 * if `test`, which may be NULL and must only read, is true of it. Each value is a node's output or
 * a subgraph's input. This takes time in proportion to the model, so ask for
 * all values at once. Afterwards all types are as they were. */
PARE_API bool pare_types_would_fail(pare_match *m, pare_value *const *values,
                                    const pare_type *const *types, size_t count, pare_form_fn *test,
                                    void *data);
#endif

#if PARE_ABI_VERSION >= 2
/* The target: the runtime that the result is for. No rewrite can add an operator that it lacks.
 * When it lacks one, or has a limit, the pipeline enables each plugin whose name starts with
 * "lower-". Such a plugin leaves alone the nodes that are not lacked. */

/* Whether the pipeline lists the node's operator as lacked, or it came after the opset limit. */
PARE_API bool pare_node_is_lacked(const pare_node *node);
/* Says that the target has no standard opset after this one. The lowest limit holds. */
PARE_API void pare_limit_opset(pare_registry *r, int version);
/* 0 when there is none. */
PARE_API int pare_opset_limit(const pare_match *m);
#endif

PARE_END_DECLS

#endif
