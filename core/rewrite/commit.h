/* The steps of a commit. */
#ifndef CORE_REWRITE_COMMIT_H
#define CORE_REWRITE_COMMIT_H

#include "rewrite/transaction.h"

/* validate.c */

/* What a value will be after all replacements. */
pare_value *final_value(pare_value *value);
/* Whether a reader at this use can be given `value`, once the drafts are in place. */
bool use_can_read(const pare_use *use, const pare_value *value);
/* Orders the drafts, and returns why the rewrite cannot be made; or NULL. */
const char *validate_changes(pare_match *m);

/* output-name.c */

/* The output of a drafted Constant node. */
pare_value *draft_constant_node(pare_match *m, pare_graph *graph, pare_node *anchor,
                                const pare_tensor *tensor);
/* Whether the replacement makes an initializer of a subgraph's output that a node computes. */
bool would_return_initializer(const pare_value *old, const pare_value *replacement);
/* Whether a graph output needs an Identity or a Constant to keep its name when it is replaced. */
bool needs_identity(const pare_value *old, const pare_value *replacement);
/* Why a replaced output could not keep its name; or NULL. */
const char *check_output_names(pare_match *m);

/* growth.c */

/* How many more bytes of constants the model would hold. */
size_t growth_of_changes(pare_match *m);

/* apply.c */

void apply_changes(pare_match *m);

/* apply-model.c */

/* A model that changes also leaves IR 3, whose initializers must all be inputs. */
void raise_ir_version(pare_model *model, int64_t version);
void lower_ir_version(pare_model *model, int64_t version);
/* Imports the node's domain where it is not yet. */
void import_opset(const pare_node *node);
void apply_opsets(pare_match *m);
/* Adds the former inputs and outputs to `dropped`. */
void apply_ports(pare_match *m, struct list *dropped);

/* remove.c */

/* Removes those of these nodes and constants that are unused, and all that then is. */
void remove_unused(pare_match *m, struct list *nodes, const struct list *constants);
/* Empties the functions that are to go; the nodes that this leaves unused go to `nodes`. */
void remove_functions(pare_match *m, struct list *nodes);
/* Takes those functions off the model. Fails the run if anything that was to go is still used. */
void finish_removals(pare_match *m);

/* numbers.c */

/* After a rewrite has been applied: tells the table of last bits what is new. */
void update_last_bits(pare_match *m);

/* as-function.c */

/* For `as-function`: makes the matched nodes the function that the draft calls.
 * Returns why that cannot be done; or NULL. */
const char *as_function_build(pare_match *m);

/* as-function-call.c */

/* Gives `copy` the attributes that a node has in a call of its function, which may be NULL. */
void copy_attributes_in_call(pare_node *copy, const pare_node *source, const pare_node *call);
/* Makes the draft call a function with this body: one that the model has, or else this one.
 * May obstruct the rewrite. */
void as_function_call(pare_match *m, pare_node *call, pare_graph *new_body);

#endif
