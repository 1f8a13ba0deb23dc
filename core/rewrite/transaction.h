/* A rewrite under way: what a pass has matched, drafted and asked for. */
#ifndef CORE_REWRITE_TRANSACTION_H
#define CORE_REWRITE_TRANSACTION_H

#include "operator/infer.h"
#include "operator/last-bit.h"
#include "pattern/pattern.h"
#include "rewrite/ledger.h"
#include "rewrite/recent-folds.h"

/* What a node has until a commit puts it in its graph. Its inputs are set, but not linked. */
struct draft {
    pare_match *match;
    pare_node *anchor;   /* it goes before this node; for NULL, at the end */
    pare_node *original; /* that pare_edit made it from */
    size_t input_capacity;
    bool is_copy; /* of a node that the model already had */

    /* For ordering the drafts. */
    size_t inputs_placed;
    bool is_visited;
    bool is_placed;
};

struct binding {
    const char *name;
    bool is_bound;
    pare_value *value;
    pare_value **list;
    size_t count;

    /* A variable has one or both of these. */
    const pare_attribute *attribute;
    pare_dim dim;

    /* Where that attribute is from, as this settles how it may be spelled. */
    const pare_node *node;
    const char *attribute_name;
    bool is_ambiguous; /* as is an axis that counts from the end of an unknown rank */
};

/* A new name for a value or a node, or a new declared type. */
struct relabeling {
    pare_value *value;
    pare_node *node;
    const char *name;
    const pare_type *type;
};

struct port_list {
    pare_graph *graph;
    pare_value **values;
    size_t count;
};

/* All that a rewrite has asked for. */
struct changes {
    struct list drafts;        /* of pare_node */
    struct list nested_drafts; /* of pare_node, in copied subgraphs; placed but not linked */
    struct list copied_graphs; /* of pare_graph; their outputs are not linked either */
    struct list new_values;    /* of pare_value: constants and inputs */
    struct list replaced;      /* of pare_value, each with its `successor` */
    struct list superseded;    /* of pare_node: edited, inlined or removed */
    struct list removed_initializers;
    struct list removed_functions;
    struct list renames;      /* of struct relabeling */
    struct list declarations; /* of struct relabeling */
    struct list input_lists;  /* of struct port_list */
    struct list output_lists; /* of struct port_list */
    struct list opsets;       /* of struct opset */
    struct list bindings;     /* of struct binding, from pare_bind and pare_emit */
    size_t added_bytes;       /* of new constants */
    int64_t ir_version;
    int64_t lowered_ir_version; /* or 0 */
    bool redefines_model;
    const char *obstacle;       /* a reason to reject that came up while drafting */
    const struct opcode *newer; /* what pare_can_emit refused only because the opset is too old */
};

struct pare_match {
    struct inferrer *inferrer;
    struct ledger *ledger;
    pare_model *model;
    pare_registry *pass;
    pare_node *root;
    pare_graph *graph;

    const struct pattern *pattern; /* NULL outside a rule with one */
    struct binding bindings[MAX_NAMES];
    pare_node *matched[MAX_STATEMENTS]; /* the root stands in for a missing node */
    bool is_missing[MAX_STATEMENTS];    /* an optional node, or one that only it reads */
    bool is_folding;                    /* an evaluator's rejection leaves the drafts alone */

    struct arena scratch; /* until the callback returns */
    struct list held_tensors;
    struct arena pending; /* until the rewrite ends */
    struct changes changes;
    pare_node *first_new_node; /* that the last commit put before the root */
    struct last_bits last_bits;
    struct recent_folds recent_folds;
};

/* transaction.c */

void match_begin(pare_match *m, pare_registry *pass, pare_graph *graph, pare_node *root);
/* After a callback has returned `status`: frees what lived for it. */
void match_end(pare_match *m, pare_status status);
void match_clear_changes(pare_match *m);
void match_free(pare_match *m);
/* Takes over a reference, and releases it when the callback returns. Returns the tensor, or
 * NULL when that is NULL or the model has failed. */
const pare_tensor *match_hold_tensor(pare_match *m, const pare_tensor *tensor);
/* Adds to one of the lists of `changes`. */
bool match_record(pare_match *m, struct list *list, void *item);
/* Zeroed memory that lasts until the rewrite ends. */
void *match_alloc(pare_match *m, size_t count, size_t size);
/* Makes the commit reject. */
void match_obstruct(pare_match *m, const char *format, ...) PARE_PRINTF(2, 3);
/* The nodes that the pattern matched, or else the root. */
pare_node *const *match_nodes(const pare_match *m, size_t *count);

/* messages.c */

/* Whether the node, or one of its outputs, has this name. */
bool node_has_name(const pare_node *node, const char *name);
/* Whether `--explain` asks for this pass or for one of these nodes, which may be NULL. */
bool is_explained(const pare_match *m, pare_node *const *nodes, size_t count);
void explain_rejection(pare_match *m, const char *reason);
/* Text that names the nodes of the rewrite under way; it lasts until the callback returns. */
const char *describe_rewrite(pare_match *m);

/* draft.c */

/* The opcode of "Relu" or "com.acme::Fused" in a graph, once the rewrite is committed. */
struct opcode *draft_opcode(pare_match *m, const pare_graph *graph, const char *op);
struct opcode *draft_opcode_like(pare_match *m, const pare_graph *graph,
                                 const struct opcode *opcode);
/* What keeps a new node of an operator that exists out of the graph; or NULL. */
const char *why_not_emit(const pare_match *m, const pare_graph *graph, const struct opcode *opcode);
/* Drafts a node with no inputs or outputs set, before `anchor` in `graph`. */
pare_node *draft_node(pare_match *m, pare_graph *graph, pare_node *anchor, struct opcode *opcode,
                      size_t input_count, size_t output_count);
pare_value *draft_output(pare_node *node, size_t index, const char *proposal);
/* A constant of `graph`, which gets a reference to the tensor. */
pare_value *draft_constant(pare_match *m, pare_graph *graph, pare_node *anchor,
                           const pare_tensor *tensor);
/* Whether the node is a draft. Any other but NULL fails the run. */
bool is_draft(const pare_node *node);

/* draft-attribute.c */

/* A "value" attribute, as a Constant node has. */
pare_attribute *tensor_attribute(pare_model *model, const pare_tensor *tensor);

/* opset-advice.c */

/* For a standard operator that the opset lacks, its opcode in the first that has it; or NULL. */
const struct opcode *newer_opcode(pare_match *m, const struct opcode *opcode);

#endif
