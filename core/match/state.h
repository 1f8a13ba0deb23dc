/* The state of an engine and of its match, which the files of this folder share. */
#ifndef CORE_MATCH_STATE_H
#define CORE_MATCH_STATE_H

#include "match/catalogue.h"
#include "match/engine.h"
#include "match/pattern.h"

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
    bool redefines_model;
    const char *obstacle; /* a reason to reject that came up while drafting */
};

struct pare_match {
    struct engine *engine;
    pare_model *model;
    pare_registry *pass;
    pare_node *root;
    pare_graph *graph;

    const struct pattern *pattern; /* NULL outside a rule with one */
    struct binding bindings[MAX_NAMES];
    pare_node *matched[MAX_STATEMENTS];

    struct arena scratch; /* until the callback returns */
    struct list held_tensors;
    struct arena pending; /* until the rewrite ends */
    struct changes changes;
    pare_node *first_new_node; /* that the last commit put before the root */
};

struct engine {
    pare_model *model;
    struct engine_settings settings;
    struct arena arena;
    pare_match match;

    size_t rewrite_count;
    size_t *fired; /* for each pass */
    size_t reference;
    struct table told; /* the texts that the listener has had */

    bool all_is_stale;
    bool calls_are_stale;
    struct arena facts; /* until the outermost inference ends */
    int open_inferences;
    int inference_depth;
    int call_depth;
    size_t call_budget;

    struct list rules; /* of the sweep under way */
    size_t sweep_count;
    size_t visit_count;
    size_t rewrite_limit; /* at which the stage under way counts as never settling */
};

/* engine.c */

bool engine_must_stop(const struct engine *engine);

/* sweep.c */

/* Tries `engine->rules` on every node. */
void sweep_rules(struct engine *engine);
void sweep_walker(struct engine *engine, pare_registry *pass, const struct walker *walker);

/* match.c */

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

/* events.c */

void engine_tell(struct engine *engine, enum engine_event event, const pare_registry *pass,
                 const char *text);
/* Whether `--explain` asks for this pass or for one of these nodes, which may be NULL. */
bool engine_explains(const pare_match *m, pare_node *const *nodes, size_t count);
void explain_rejection(pare_match *m, const char *reason);
/* Text that names the nodes of the rewrite under way; it lasts until the callback returns. */
const char *describe_rewrite(pare_match *m);

/* matcher.c */

/* Calls the rule for each way its pattern matches at the root, until one commits. */
void match_pattern(pare_match *m, const struct rule *rule);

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

/* emit.c */

/* Whether a number in a text can be of this type. */
bool is_number_dtype(pare_dtype dtype);

/* replacement.c */

/* The callback of a rule whose replacement is this text. */
pare_status emit_replacement(pare_match *m, void *text);

/* validate.c */

/* What a value will be after all replacements. */
pare_value *final_value(pare_value *value);
/* Whether a reader at this use can be given `value`, once the drafts are in place. */
bool use_can_read(const pare_use *use, const pare_value *value);
/* Orders the drafts, and returns why the rewrite cannot be made; or NULL. */
const char *validate_changes(pare_match *m);

/* output-name.c */

/* Whether a graph output needs an Identity to keep its name when it is replaced. */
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

/* spelling.c */

void check_spelling(struct engine *engine, const pare_registry *pass);

/* outline.c */

/* For `as-function`: makes the matched nodes the function that the draft calls.
 * Returns why that cannot be done; or NULL. */
const char *outline_match(pare_match *m);

/* outline-call.c */

/* Gives `copy` the attributes that a node has in a call of its function, which may be NULL. */
void copy_attributes_in_call(pare_node *copy, const pare_node *source, const pare_node *call);
/* Makes the draft call a function with this body: one that the model has, or else this one.
 * May obstruct the rewrite. */
void outline_call(pare_match *m, pare_node *call, pare_graph *new_body);

/* facts.c */

void mark_stale(pare_node *node);
/* What the file says of a value, unless that need not hold. */
const pare_type *credible_declaration(const pare_value *value);

/* infer.c */

void infer_node(struct engine *engine, pare_node *node);
/* Infers what is stale in the main graph or a function body. */
void infer_body(struct engine *engine, pare_graph *body);

#endif
