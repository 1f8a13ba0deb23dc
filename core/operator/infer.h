/* Inference: keeping what is known of each value up to date. */
#ifndef CORE_OPERATOR_INFER_H
#define CORE_OPERATOR_INFER_H

#include "operator/catalogue.h"

/* The state of inference for one model. */
struct inferrer {
    pare_model *model;
    struct opcode_finder opcodes;
    bool distinct_dims;

    bool all_is_stale;
    bool calls_are_stale;
    struct arena facts; /* until the outermost inference ends */
    int open_inferences;
    int inference_depth;
    int call_depth;
    size_t call_budget;
};

/* facts.c */

void mark_stale(pare_node *node);
/* What the file says of a value, unless that need not hold. */
const pare_type *credible_declaration(const pare_value *value);

/* infer.c */

void infer_node(struct inferrer *inferrer, pare_node *node);
/* Infers what is stale in the main graph or a function body. */
void infer_body(struct inferrer *inferrer, pare_graph *body);
/* Brings every inferred type up to date. */
pare_status infer_model(struct inferrer *inferrer);

#endif
