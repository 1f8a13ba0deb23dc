/* What has to be done to a node when its operator's definition changes. */
#ifndef PLUGINS_EDIT_OPSET_STEP_H
#define PLUGINS_EDIT_OPSET_STEP_H

#include <onnxpare/plugin.h>

/* One node on its way to the target opset. Its steps read `node`, and write one shared draft. */
struct upgrade {
    pare_match *m;
    pare_node *node;
    pare_node *draft;
    int target;
};

struct step;

/* Returns NULL, or why the node cannot be converted. */
typedef const char *step_fn(struct upgrade *upgrade, const struct step *step);

struct step {
    int version; /* the opset that brought the change */
    const char *operators;
    step_fn *apply;
    const char *attributes[3]; /* those that the step reads */
};

/* In the order of their versions. Any other change only allows more than before. */
extern const struct step opset_steps[];
extern const size_t opset_step_count;

/* The reason for a node in a function whose conversion is not the same for every call. */
extern const char depends_on_caller[];

/* The node's edited copy, which the first call drafts. */
pare_node *upgrade_draft(struct upgrade *upgrade);
/* Drafts a node of one or two inputs, and gives its output. */
pare_value *upgrade_call(struct upgrade *upgrade, const char *op, pare_value *first,
                         pare_value *second);

/* Steps that take more than one node. */

step_fn upgrade_batch_norm_per_element;
step_fn upgrade_group_norm;
step_fn upgrade_resize;
step_fn upgrade_scan;
step_fn upgrade_softmax;

/* A rewrite of its own, because it needs what is inferred in the new opset. */
pare_status correct_pooled_sizes(pare_match *m, pare_graph *graph, void *data);

#endif
