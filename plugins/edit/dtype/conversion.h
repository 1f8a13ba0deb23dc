/* The state of a conversion between float and float16, which goes in four phases: find each
 * value's type (types.c) and origin (trace.c), decide which nodes stay as they are (plan.c), and
 * draft (draft.c). */
#ifndef PLUGINS_EDIT_DTYPE_CONVERSION_H
#define PLUGINS_EDIT_DTYPE_CONVERSION_H

#include "support/graph/map.h"

/* What a float is computed from. Of several origins, the last in this list counts. */
enum origin {
    ORIGIN_SETTINGS, /* small constants alone */
    ORIGIN_INTEGERS, /* sizes, positions or quantized numbers */
    ORIGIN_DATA      /* a float input or a weight */
};

/* Why a value should be computed in float32. A later one includes the earlier. */
enum need {
    NEED_NONE,
    NEED_EXACT, /* unless it is rough already */
    NEED_FLOAT  /* in all the moves and the plain arithmetic that lead to it */
};

/* What is known of a value. */
struct fact {
    const pare_type *type; /* without dims; NULL when it is not known */

    /* A Cast between the two types gives no new value, only another view of its `source`. */
    pare_value *source;
    enum origin origin;
    bool is_count;          /* it may well be too large for float16 */
    bool is_table;          /* it is computed from constants alone */
    bool is_rough;          /* float16 would take nothing from it that it still has */
    bool holds_ids;         /* its elements are only moved, and then become integers */
    bool is_sum_of_squares; /* or a root or a multiple of one */
    enum need need;
    bool is_needed_as_is;    /* some use reads it in the type that is being left */
    bool producer_stays;     /* set on a node's first output */
    pare_dtype output_dtype; /* what a graph that has it as an output must give */

    pare_dtype dtype;      /* after the conversion */
    pare_value *holder;    /* what holds it after the commit: a draft, or the value itself */
    pare_value *other;     /* the same value in the other type, once that exists */
    pare_value *as_output; /* what stands for it among its graph's outputs */
};

struct function_fact {
    pare_graph *body;
    bool is_resolved;
    bool is_traced;
    bool has_known_ids;
    bool is_kept;    /* the user has asked for that */
    bool is_generic; /* calls differ in their types */
    bool is_fixed;   /* its inputs and outputs keep their types */
};

struct conversion {
    pare_match *m;
    pare_dtype from;
    pare_dtype to;
    bool keeps_ports;
    struct fact *facts;   /* by the value's id */
    struct map functions; /* of struct function_fact */
    bool sequences_stay;  /* there is no Cast for a sequence, so all change or none */
    bool plan_is_stale;

    bool has_changed;
    size_t too_large_count;
    size_t too_small_count;
};

/* types.c */

bool resolve_types(struct conversion *c);
struct fact *fact_of(const struct conversion *c, const pare_value *value);
struct function_fact *function_fact_of(const struct conversion *c, const pare_graph *body);
/* The element type of a tensor; PARE_UNDEFINED for anything else. */
pare_dtype tensor_dtype(const struct conversion *c, const pare_value *value);
/* Whether it is a sequence or an optional of the type that is being left. */
bool is_float_container(const struct conversion *c, const pare_value *value);
/* Whether the types of all that a node takes and gives are known. */
bool node_types_are_known(const struct conversion *c, const pare_node *node);

/* operators.c */

/* Whether the operator computes in either type. */
bool operator_converts(const struct conversion *c, const pare_node *node);
/* Whether this input or output stays float when the node computes in float16. */
bool input_stays_float(const pare_node *node, size_t index);
bool output_stays_float(const pare_node *node, size_t index);
/* Whether the node takes this input in any type, with no effect on the type of its outputs. */
bool input_is_free(const pare_node *node, size_t index);
/* The input whose type the output has; else NULL. */
pare_value *input_like_output(const pare_node *node, size_t index);
/* The attribute that names the type of the first output; else NULL. */
const char *dtype_attribute(const pare_node *node);

/* trace.c */

void trace_origins(struct conversion *c);
pare_value *source_of(const struct conversion *c, pare_value *value);
struct fact *source_fact(const struct conversion *c, pare_value *value);
/* That of the node's first output; NULL when it has none. */
struct fact *node_fact(const struct conversion *c, const pare_node *node);
enum origin origin_of_inputs(const struct conversion *c, const pare_node *node);
bool reads_count(const struct conversion *c, const pare_node *node);
/* Whether it is an If, a Loop or a Scan whose bodies are traced. */
bool is_followed_control_flow(const pare_node *node);
/* The output of a body that becomes this input in its next run; else NULL. */
pare_value *carried_into(const pare_graph *body, size_t input);
/* Whether the graph's inputs take their origins from what is passed to them. */
bool has_open_inputs(const struct conversion *c, const pare_graph *graph);

/* exact.c */

/* Sets `holds_ids`, before the origins are traced. */
void find_ids(struct conversion *c, pare_graph *graph);
/* Sets `is_table` and `is_rough` for a node's outputs, which have their origins. */
void trace_roughness(struct conversion *c, const pare_node *node);
bool is_needed_exact(const struct fact *fact);
/* Passes the needs of a node's outputs on to its inputs. Returns whether the node must stay. */
bool plan_exact_data(struct conversion *c, const pare_node *node);

/* squares.c */

void trace_squares(struct conversion *c, const pare_node *node);

/* keep.c */

void keep_listed_nodes(struct conversion *c);

/* plan.c */

typedef void graph_visit_fn(struct conversion *c, pare_graph *graph);

/* Visits the main graph, and each function body that may be changed. */
void for_each_top_graph(struct conversion *c, graph_visit_fn *visit);
void plan_conversion(struct conversion *c);
bool node_stays(const struct conversion *c, const pare_node *node);
/* Whether a graph's inputs and outputs keep their types. */
bool ports_stay(const struct conversion *c, const pare_graph *graph);
/* The same for one input: ids stay, as float16 counts exactly only to 2048. */
bool input_stays(const struct conversion *c, const pare_value *input);
/* The type in which the node will read a tensor; PARE_UNDEFINED when any will do. */
pare_dtype needed_dtype(const struct conversion *c, const pare_node *node, size_t index);

/* draft.c */

void draft_conversion(struct conversion *c);

/* weights.c */

/* The tensor in the new type, computed when it is written. It counts what has to be clamped. */
const pare_tensor *convert_tensor(struct conversion *c, const pare_tensor *tensor);

#endif
