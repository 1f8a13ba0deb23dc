/* Rewrites: the only way to change a model.
 *
 * A pare_match is a transaction. A callback checks its conditions, drafts new nodes and
 * constants, says what they replace, and ends with pare_reject or pare_commit. Nothing in the
 * model changes before the commit. After either, the match is empty and can take the next
 * rewrite. An error while drafting sticks and surfaces at the commit, so a builder's result
 * needs no check: the builders take NULL for a draft.
 *
 * The commit keeps output names, hands names and types on to replacements, imports new
 * domains, infers the new nodes and removes what is no longer used. It rejects a rewrite that
 * would use a value before it exists, add a standard operator that the model's opset lacks,
 * make a function call itself, or add more bytes of constants than the pass's `max-growth`.
 *
 * Handles of removed nodes and values stay valid until the callback returns. A rejection removes
 * the drafts, constants too: the next rewrite cannot use them.
 */
#ifndef ONNXPARE_REWRITE_H
#define ONNXPARE_REWRITE_H

#include <onnxpare/attribute.h>

PARE_BEGIN_DECLS

/* Ending a rewrite. */

/* PARE_OK when the model has changed; else PARE_REJECTED or PARE_FAILED. */
PARE_API pare_status pare_commit(pare_match *m);
/* Drops the drafts, and returns PARE_REJECTED. `--explain` shows the reason. */
PARE_API pare_status pare_reject(pare_match *m, const char *format, ...) PARE_PRINTF(2, 3);
/* Stops the whole run with an error for the user, and returns PARE_FAILED. */
PARE_API pare_status pare_fail(pare_match *m, const char *format, ...) PARE_PRINTF(2, 3);
/* Tell the user something, and go on. A run shows each text once. */
PARE_API void pare_warn(pare_match *m, const char *format, ...) PARE_PRINTF(2, 3);
PARE_API void pare_note(pare_match *m, const char *format, ...) PARE_PRINTF(2, 3);

/* The surroundings. */

PARE_API pare_model *pare_match_model(const pare_match *m);
PARE_API const pare_options *pare_match_options(const pare_match *m);
#if PARE_ABI_VERSION >= 2
/* The pass's `max-growth` in bytes; SIZE_MAX when there is no limit. */
PARE_API size_t pare_max_growth(const pare_match *m);
#endif
/* The node that the rewrite is about. Drafts go just before it. */
PARE_API pare_node *pare_root(const pare_match *m);
/* Makes `node` the root. Drafts made earlier keep their places. */
PARE_API void pare_focus(pare_match *m, pare_node *node);
/* Leaves no root: later drafts go to the end of `graph`. */
PARE_API void pare_focus_graph(pare_match *m, pare_graph *graph);
/* Zeroed memory that lasts until the callback returns. NULL fails the run: just return. */
PARE_API void *pare_scratch(pare_match *m, size_t count, size_t size);

#if PARE_ABI_VERSION >= 2
/* Whether a rewrite that reorders float arithmetic must leave this value as it is. That is so if
 * it depends on no input's data, as arithmetic on sizes does, or if it reaches a PARE_STEP through
 * PARE_MOVES_ELEMENTS and PARE_PLAIN_ARITHMETIC alone, also across subgraphs and calls. The value
 * must be no draft. The answers are worked out once in a sweep, so asking is cheap. */
PARE_API bool pare_last_bit_matters(pare_match *m, const pare_value *value);
/* The type that numbers of `dtype` must fit: float16 for float32 if the pipeline converts to that,
 * and else `dtype` itself. */
PARE_API pare_dtype pare_narrowest_dtype(const pare_match *m, pare_dtype dtype);
/* A pass that converts float32 to another float type says so when it is configured. */
PARE_API void pare_announce_float_dtype(pare_registry *r, pare_dtype dtype);
#endif

/* Names from the pattern. Asking for one that it does not have fails the run. */

/* NULL for an optional operand that was left out. */
PARE_API pare_value *pare_bound(pare_match *m, const char *name);
/* The producer of that value. */
PARE_API pare_node *pare_bound_node(pare_match *m, const char *name);
/* The values of `rest...`. */
PARE_API pare_value *const *pare_bound_list(pare_match *m, const char *name, size_t *count);
/* Lets pare_emit read `value` under a name, new or not. NULL is an input that is left out. */
PARE_API void pare_bind(pare_match *m, const char *name, pare_value *value);

/* Drafting nodes. A draft has no inferred types before the commit. */

/* Drafts nodes from text in the syntax of patterns, and returns the last. Assigning to a name
 * that a statement of the pattern defines replaces that value; any other name is bound anew. */
PARE_API pare_node *pare_emit(pare_match *m, const char *text);
/* Drafts one node; `op` is "Relu" or "com.acme::Fused". */
PARE_API pare_node *pare_new_node(pare_match *m, const char *op, pare_value *const *inputs,
                                  size_t input_count, size_t output_count);
#if PARE_ABI_VERSION >= 2
/* The same, with the domain, operator, attributes and name of `node`, which must have no subgraph.
 * The copy replaces nothing. If `node` stays, the copy's name gets a number. */
PARE_API pare_node *pare_copy_node(pare_match *m, const pare_node *node, pare_value *const *inputs,
                                   size_t input_count, size_t output_count);
#endif
/* Drafts a copy of `node` in its place, to be edited. Its outputs replace the node's, except
 * where pare_replace says otherwise. It takes over the node's name and subgraphs. A second call
 * gives the same draft, as long as that still replaces an output. */
PARE_API pare_node *pare_edit(pare_match *m, pare_node *node);
/* Whether a plugin defines `op` for the opset here, the commit would take a node of it, and
 * runtimes have it for this element type. */
PARE_API bool pare_can_emit(pare_match *m, const char *op, pare_dtype dtype);

/* Changing a draft. Any other node fails the run. */

PARE_API void pare_set_op(pare_node *draft, const char *op);
/* Adds inputs as needed. NULL leaves one out; those at the end are then dropped. */
PARE_API void pare_set_input(pare_node *draft, size_t index, pare_value *value);
PARE_API void pare_set_inputs(pare_node *draft, pare_value *const *values, size_t count);
/* Leaves out an optional output, which must have no use after the commit. */
PARE_API void pare_drop_output(pare_node *draft, size_t index);
PARE_API void pare_set_int(pare_node *draft, const char *name, int64_t number);
PARE_API void pare_set_float(pare_node *draft, const char *name, float number);
PARE_API void pare_set_string(pare_node *draft, const char *name, const char *text);
PARE_API void pare_set_ints(pare_node *draft, const char *name, const int64_t *numbers,
                            size_t count);
PARE_API void pare_set_floats(pare_node *draft, const char *name, const float *numbers,
                              size_t count);
PARE_API void pare_set_tensor(pare_node *draft, const char *name, const pare_tensor *tensor);
/* Gives the draft another node's attribute, under `name`. It must hold no graph. */
PARE_API void pare_set_attribute(pare_node *draft, const char *name,
                                 const pare_attribute *attribute);
PARE_API void pare_copy_attributes(pare_node *draft, const pare_node *from);
PARE_API void pare_remove_attribute(pare_node *draft, const char *name);
/* Set an operand as an attribute or as a constant input, whichever the opset wants. */
PARE_API void pare_set_operand_ints(pare_node *draft, const char *name, const int64_t *numbers,
                                    size_t count);
PARE_API void pare_set_operand_number(pare_node *draft, const char *name, pare_dtype dtype,
                                      double number);

/* Drafting constants: initializers, or Constant nodes in a function body. */

PARE_API pare_value *pare_new_constant(pare_match *m, const pare_tensor *tensor);
/* A list of int64. */
PARE_API pare_value *pare_new_ints(pare_match *m, const int64_t *numbers, size_t count);
/* A tensor of rank 0. */
PARE_API pare_value *pare_new_scalar(pare_match *m, pare_dtype dtype, double number);

/* Replacing and removing. */

/* Every use of `old`, those by drafts too, will read `replacement`. So to put a node after a
 * value, have it read the output of a pare_edit of the producer. */
PARE_API void pare_replace(pare_match *m, pare_value *old, pare_value *replacement);
/* Replaces the root's first output, and commits. */
PARE_API pare_status pare_commit_as(pare_match *m, pare_value *replacement);
/* Remove what was unused before the rewrite; what it leaves unused goes by itself. What is still
 * used after the commit fails the run. */
PARE_API void pare_remove_node(pare_match *m, pare_node *node);
PARE_API void pare_remove_initializer(pare_match *m, pare_value *value);
PARE_API void pare_remove_function(pare_match *m, pare_graph *function);
/* Drafts a copy of `body` in place of `node`, whose outputs become the body's. The body is a
 * subgraph of the node that has no inputs, or the function that the node calls. */
PARE_API void pare_inline(pare_match *m, pare_node *node, pare_graph *body);

PARE_END_DECLS

#endif
