/* Inference: keeping what is known of each value up to date. */
#ifndef CORE_OPERATOR_INFER_H
#define CORE_OPERATOR_INFER_H

#include "operator/catalogue.h"

/* A plugin's test, and of how many nodes it was true. */
struct node_search {
    pare_form_fn *test;
    void *data;
    size_t found;
};

/* The state of inference for one model. */
struct inferrer {
    pare_model *model;
    struct opcode_finder opcodes;
    bool distinct_dims;
    bool is_editing;   /* any node may yet be cut away, so none is sure to run */
    bool is_preparing; /* news can wait: the next stage would forget it and learn it again */

    bool all_is_stale;
    bool calls_are_stale;
    bool has_learned;   /* something about the sizes of the inputs, since all was last stale */
    bool has_news;      /* and has not yet inferred everything with it */
    bool is_supposing;  /* what is inferred need not hold, so nothing is learned from it */
    struct arena facts; /* until the outermost inference ends */
    struct table suppositions;  /* see suppose.c */
    struct node_search *search; /* among the nodes of called functions, or NULL */
    int open_inferences;
    int inference_depth;
    int call_depth;
    size_t call_budget;
};

/* facts.c */

void mark_stale(pare_node *node);
/* What the file says of a value, unless that need not hold. */
const pare_type *credible_declaration(const pare_value *value);

/* failure.c */

/* Whether one of the graph's own nodes is proved to fail. */
bool graph_must_fail(const pare_graph *graph);
/* Whether that holds of a subgraph within the graph, or within a function that it calls. */
bool graph_holds_failing_body(const pare_graph *graph);
/* Whether a node after the body's owner would fail, if the owner gave the body's outputs. */
bool results_must_fail(struct inferrer *inferrer, const pare_graph *body, struct arena *scratch);

/* suppose.c */

/* Gives a node's output or a subgraph's input this type, for the next suppositions_fail. */
void suppose(struct inferrer *inferrer, const pare_value *value, const pare_type *type,
             struct arena *scratch);
/* Whether more nodes fail, or are found, with what is supposed of these values. It forgets that. */
bool suppositions_fail(struct inferrer *inferrer, pare_value *const *values, size_t count,
                       struct node_search search);
/* Whether the search finds a node that this call leads to, on its arguments. */
bool call_holds(struct inferrer *inferrer, pare_node *call, struct node_search search);

/* infer.c */

void infer_node(struct inferrer *inferrer, pare_node *node);
/* Infers what is stale in the main graph or a function body. */
void infer_body(struct inferrer *inferrer, pare_graph *body);
/* Brings every inferred type up to date. */
pare_status infer_model(struct inferrer *inferrer);

#endif
