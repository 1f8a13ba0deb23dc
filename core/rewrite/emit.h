/* Drafting nodes from text. */
#ifndef CORE_REWRITE_EMIT_H
#define CORE_REWRITE_EMIT_H

#include "rewrite/transaction.h"

enum emission_mode {
    EMIT_AS_WRITTEN,
    EMIT_FOLDED, /* a node whose operands are all constant is computed */
    EMIT_BODY    /* nothing is replaced, and `@y` copies only what the new node takes */
};

/* bindings.c */

/* NULL for an attribute that is not there, and for anything of a missing optional node. */
const pare_attribute *read_reference(pare_match *m, const struct reference *reference);
/* Gives the draft what read_reference finds, as its attribute `name`. */
void copy_reference(pare_match *m, pare_node *draft, const char *name,
                    const struct reference *reference);
/* Gives the draft those attributes of a matched node that the pattern spells otherwise. */
void copy_named_attributes(pare_match *m, pare_node *draft, const pare_node *from);

/* emit.c */

/* Set the first two members, and zero the rest. */
struct emission {
    pare_match *m;
    enum emission_mode mode;
    pare_value **defined; /* by the text, for each of its names */
    size_t first_draft;
};

/* Returns the last node. */
pare_node *emit_statements(struct emission *emission, const struct pattern *text);

/* emit-constant.c */

/* Whether a number in a text can be of this type. */
bool is_number_dtype(pare_dtype dtype);
/* A constant for an operand that is a number, a list or a reference. `usual` is the element type
 * of the operands beside it, if that is known. */
pare_value *emit_constant(pare_match *m, const struct term *term, pare_dtype usual);

/* fold-draft.c */

/* Computes a draft whose operands are all constant, and drops it. `results` gets a constant for
 * each output. False, with nothing changed, when that cannot be done. */
bool fold_draft(pare_match *m, pare_node *draft, pare_value **results);
/* Counts as growth only those new constants that the rewrite still reads. */
void recount_constants(pare_match *m);

/* body.c */

/* `operands` stand for the node's inputs. They all differ, even where the node reads one value
 * twice. */
typedef void body_fn(pare_match *drafted, pare_value *const *operands, pare_value *const *results,
                     void *data);

/* Drafts the body for the operands and attributes of one node, in a match of its own, and shows
 * that to `use`, with a value for each of the node's outputs. Nothing of it is committed.
 * Returns why the body does not suit the node, in `arena`; or NULL. */
const char *body_draft(struct inferrer *inferrer, struct arena *arena, const pare_node *node,
                       body_fn *use, void *data);
/* `@y` in a body: gives the draft the attributes and defaults of `from` that are meant for it. */
void body_copy_attributes(pare_match *m, pare_node *draft, const pare_node *from);
/* The shape rule of an operator that has a body. */
pare_status body_infer(pare_inference *c, const pare_node *node, void *data);

#endif
