/* The structures behind the public handles, and the edits that keep them consistent.
 *
 * All of them live in the model's arena. An `origin` is the reader's record of where a part came
 * from; the writer takes from it whatever these structures do not hold. A function that returns
 * NULL or false here has made the model fail.
 */
#ifndef CORE_IR_IR_H
#define CORE_IR_IR_H

#include "base/arena.h"
#include "base/list.h"
#include "base/table.h"
#include "dim/dim.h"
#include "ir/tensor.h"

#include <onnxpare/attribute.h>
#include <onnxpare/model.h>

#include <pthread.h>
#include <stdatomic.h>

/* How deep subgraphs may nest, and how deep functions may call each other. */
enum { MAX_NESTING = 64 };

struct pare_type {
    pare_kind kind;
    pare_dtype dtype;
    int rank;
    const pare_dim *dims;
    const pare_type *element;
};

struct contents {
    int count;
    pare_dim items[];
};

struct pare_use {
    pare_value *value; /* NULL for an input that is left out */
    pare_node *node;   /* NULL for a graph output */
    pare_use *next;
    pare_use *previous;
    size_t index;
};

struct pare_value {
    const char *name;
    pare_graph *graph;
    pare_node *producer;
    pare_use *uses;
    uint32_t use_count;
    uint32_t output_uses; /* how many of the uses are graph outputs */
    uint32_t index;
    uint32_t id;

    const pare_tensor *initializer; /* holds a reference; NULL for a sparse initializer */
    pare_value *next_initializer;
    pare_value *previous_initializer;

    const pare_type *declared;
    const pare_type *type;
    const struct contents *contents;
    const pare_tensor *computed; /* the data of a Constant node's output */

    pare_value *successor; /* what replaces it, in a rewrite or a copy that is under way */
    void *origin;          /* goes with the name when a replacement takes that over */

    bool is_input : 1;
    bool is_initializer : 1;
    bool is_draft : 1;
    bool is_removed : 1;
    bool name_is_new : 1;     /* the name is a proposal that may be taken */
    bool has_plain_name : 1;  /* a new constant that no name has been proposed for */
    bool redeclared : 1;      /* `declared` is no longer what the origin says */
    bool is_unproved : 1;     /* what is known of it rests on a stored shape */
    bool may_be_omitted : 1;  /* a function input that some call leaves out */
    bool omitted_by_call : 1; /* left out by the call that is being inferred */

    /* Each of these is set by one step of a rewrite, which clears it again. */
    bool is_copied : 1;       /* inlining: `successor` is its copy */
    bool is_listed_input : 1; /* validation: it is in a new list of inputs */
    bool names_output : 1;    /* validation: it takes the name of a graph output */
    bool frees_nothing : 1;   /* growth: a draft reads it, or it is counted already */
    bool awaits_name : 1;     /* applying: it is new, and has not inherited a name */
};

/* Immutable once a node has it, and then shared between nodes unless it holds graphs. */
struct pare_attribute {
    const char *name;
    const char *reference;
    pare_attribute_kind kind;
    size_t count; /* 1 for a single value; 0 for a reference and for sparse tensors */
    union {
        const int64_t *ints;
        const float *floats;
        const struct byte_string *strings; /* each ends in a NUL */
        const pare_tensor **tensors;       /* each holds a reference */
        pare_graph **graphs;
        const pare_type **types;
    };
    const pare_tensor *as_tensor; /* kept for pare_node_tensor */
    void *origin;
};

/* An operator at one opset version. Interned, so equal ones are one pointer. */
struct opcode {
    const char *domain;
    const char *name;
    const char *overload;
    int version;
    pare_graph *function;
    bool was_read; /* some node of the file has it */

    /* What the running pipeline knows of it. */
    const struct definition *definition; /* NULL when no plugin defines it for this version */
    struct list defaults;                /* of pare_attribute */
    struct list operands;                /* of struct operand */
    bool is_uncovered;                   /* it is defined, but only for other versions */
    bool is_lacked;                      /* by the pipeline's target */
    bool is_resolved;
    struct list rules; /* of the sweep that `rules_stamp` names */
    size_t rules_stamp;
};

/* An operand that is an input in this opset. */
struct operand {
    const char *name;
    size_t input;
};

struct pare_node {
    struct opcode *opcode;
    const char *name;
    pare_graph *graph;
    pare_node *next;
    pare_node *previous;
    uint64_t order; /* rises along the graph's list */

    pare_use *inputs;
    pare_value **outputs; /* NULL for one that is left out */
    pare_attribute **attributes;
    uint32_t input_count;
    uint32_t output_count;
    uint32_t attribute_count;
    uint32_t subgraph_count;

    const char *contradiction;
    struct draft *draft; /* set until a commit puts the node in its graph */
    void *origin;
    uint32_t generation; /* how many rewrites of this sweep led to it */

    bool is_removed : 1;
    bool is_stale : 1; /* its outputs need inferring */
    bool name_is_new : 1;
    bool has_reference : 1; /* an attribute refers to the caller's */
    bool reads_omitted : 1; /* an input is one that some call leaves out */
    bool has_new_form : 1;  /* as the last inference found */
    bool has_warned : 1;
    bool calls_failure : 1;      /* a node of its function cannot run on these arguments */
    bool calls_failing_body : 1; /* nor can one in a subgraph there */

    /* Each of these is set by one step of a rewrite, which clears it again. */
    bool is_leaving : 1; /* validation and growth: the rewrite takes it away */
    bool is_new : 1;     /* applying: the rewrite has made it */
};

struct opset {
    const char *domain;
    int version;
    void *origin;
};

/* What makes a graph the body of a local function. */
struct function {
    const char *domain;
    const char *overload;
    struct list opsets;     /* of struct opset */
    struct list parameters; /* names of the attributes that have no default */
    struct list defaults;   /* of pare_attribute */
    bool is_sealed;
    bool is_removed;
    bool knows_randomness;
    pare_truth is_random;
    int height; /* the longest chain of calls that starts here, this function included */

    const pare_node *call; /* the call for which the body is being inferred */
    bool is_borrowed;      /* its values hold what was inferred for some call */
};

struct pare_graph {
    pare_model *model;
    const char *name;
    pare_node *owner;
    struct function *function;
    int depth;        /* greater than that of any graph that holds or calls this one */
    bool is_inferred; /* by the inference of its owner that is under way */

    /* While these are false, a walk along the nodes would find none. */
    bool may_have_stale_nodes;
    bool may_have_subgraphs;

    pare_node *first;
    pare_node *last;
    size_t node_count;
    pare_value *first_initializer;
    pare_value *last_initializer;
    pare_value **inputs;
    size_t input_count;
    pare_use *outputs;
    size_t output_count;

    void *origin;
};

struct pare_model {
    struct arena arena;
    struct dim_pool *dims;
    struct table types;
    struct table opcodes;
    struct list opcode_list;
    struct tensor_store *tensors;
    size_t value_count;

    int64_t ir_version;
    struct list opsets; /* of struct opset */
    pare_graph *graph;
    struct list functions;       /* of pare_graph, in the file's order */
    struct table function_table; /* the same, by domain, name and overload */
    bool has_training_info;
    bool is_changed;
    bool names_are_unsettled;

    struct source *source; /* the reader's: open files, and the origin of the model itself */

    pthread_mutex_t failure_lock;
    pare_error *failure;
    atomic_bool has_failed;
    atomic_bool is_interrupted;
};

/* model.c */

pare_model *model_new(void);
/* Frees all but the source. */
void model_destroy(pare_model *model);
/* Records the model's first failure, from any thread. Returns PARE_FAILED. */
pare_status model_fail(pare_model *model, const char *format, ...) PARE_PRINTF(2, 3);
pare_status model_no_memory(pare_model *model);
/* Whether the model or its arena has failed. Such a model can only be freed. */
bool model_has_failed(const pare_model *model);
/* PARE_OK, or PARE_FAILED with a copy of the failure in `error`. */
pare_status model_status(const pare_model *model, pare_error **error);
/* The strings are copied; NULL is "", and so is the domain "ai.onnx". */
struct opcode *model_opcode(pare_model *model, const char *domain, const char *name,
                            const char *overload, int version);
const char *canonical_domain(const char *domain);
struct opset *opset_find(const struct list *opsets, const char *domain);
struct opset *opset_add(pare_model *model, struct list *opsets, const char *domain, int version);

/* function.c */

/* Makes an empty function body, and lists it. The strings must live as long as the model. */
pare_graph *function_new(pare_model *model, const char *domain, const char *name,
                         const char *overload);
/* Makes a graph the body of a function, as function_new does. */
bool function_register(pare_graph *body, const char *domain, const char *overload);
/* The depth of a function's body, which follows from its height. */
int function_depth(const struct function *function);
pare_graph *function_find(const pare_model *model, const char *domain, const char *name,
                          const char *overload);
/* Takes the functions marked `is_removed` off the model's list. */
void model_purge_functions(pare_model *model);
/* Once all graphs are built: ties calls to functions, refuses recursion, and sets every graph's
 * depth and every function input's `may_be_omitted`. */
bool model_link_functions(pare_model *model);
/* Sets `may_be_omitted` and `reads_omitted` anew, from the calls that there are now. */
void model_find_omissions(pare_model *model);

/* graph.c */

/* `name` must live as long as the model. Set `owner` before asking for a subgraph's opset. */
pare_graph *graph_new(pare_model *model, const char *name);
/* The main graph or the function body that holds this graph. */
pare_graph *graph_top(const pare_graph *graph);
/* Whether `inner` is `outer` or lies inside it. */
bool graph_encloses(const pare_graph *outer, const pare_graph *inner);
struct list *graph_opsets(const pare_graph *graph);
bool graph_set_inputs(pare_graph *graph, pare_value *const *values, size_t count);
bool graph_set_outputs(pare_graph *graph, pare_value *const *values, size_t count);
/* Takes over the caller's reference to `tensor`, which is NULL for a sparse initializer. */
void graph_add_initializer(pare_graph *graph, pare_value *value, const pare_tensor *tensor);
void graph_remove_initializer(pare_value *value);

/* order.c */

/* Puts the node before `next`, or at the end for NULL. */
void graph_insert(pare_graph *graph, pare_node *node, pare_node *next);
void graph_unlink(pare_node *node);
/* The node of `graph` that is or holds `node`; NULL when there is none. */
pare_node *node_within(const pare_node *node, const pare_graph *graph);

/* sort.c */

/* Sorts a graph and those inside it, moving no node without need. Fails on a cycle. */
bool graph_sort(pare_graph *graph);

/* node.c */

/* A node with empty inputs and outputs. It belongs to `graph`, but is not in its list yet. */
pare_node *node_new(pare_graph *graph, struct opcode *opcode, size_t input_count,
                    size_t output_count);
/* Sets an input, and keeps both values' use lists. */
void node_connect(pare_node *node, size_t index, pare_value *value);
/* Makes a value for an output. `name` must live as long as the model. */
pare_value *node_add_output(pare_node *node, size_t index, const char *name);
/* Gives the node this array, and makes it the owner of the graphs in it. */
void node_set_attributes(pare_node *node, pare_attribute **attributes, size_t count);
/* Whether `operators`, such as "Add|com.acme::Op", lists this one. */
bool opcode_is(const struct opcode *opcode, const char *operators);
/* Whether it is opaque even to its operator's shape rule and evaluator. */
bool node_lacks_meaning(const pare_node *node);

/* value.c */

/* `name` must live as long as the model. */
pare_value *value_new(pare_graph *graph, const char *name);
/* An input that a caller may give. Before IR 4, constants were listed as inputs too. */
bool value_is_fed(const pare_value *value);
void use_link(pare_use *use, pare_value *value);
void use_unlink(pare_use *use);

/* attribute.c */

bool attribute_holds_graphs(const pare_attribute *attribute);
bool attributes_equal(const pare_attribute *a, const pare_attribute *b);
/* The node's attribute or its operator's default, with references to a call followed. */
const pare_attribute *node_find_attribute(const pare_node *node, const char *name);
const pare_attribute *attribute_find(pare_attribute *const *attributes, size_t count,
                                     const char *name);

/* operand.c */

/* Which input holds an operand, or NULL when it is an attribute. */
const struct operand *node_find_operand(const pare_node *node, const char *name);

/* type.c */

/* Interns a type of any kind. The dims are copied. */
const pare_type *type_intern(pare_model *model, const pare_type *type);
const pare_type *type_of_tensor(pare_model *model, const pare_tensor *tensor);

/* names.c */

/* After a change, makes the names of values and nodes unique. The writer calls it first. */
bool model_settle_names(pare_model *model);

#endif
