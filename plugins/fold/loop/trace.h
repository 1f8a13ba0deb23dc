/* A trace: a body is run as far as its values are constant, and the other nodes are noted, to be
 * drafted later. All of it lasts until the callback returns. */
#ifndef PLUGINS_FOLD_LOOP_TRACE_H
#define PLUGINS_FOLD_LOOP_TRACE_H

#include "support/graph/map.h"

/* What one value is in one iteration. */
struct term {
    const pare_tensor *tensor; /* if it is constant */
    pare_value *value;         /* if it comes from outside, or has been drafted */
    bool folds_later;          /* it is made of constants, but by way of a sequence */
};

/* Starts as zeros but for the match, whose root owns the body. */
struct trace {
    pare_match *m;
    struct map terms;
    struct step *first_step;
    struct step *last_step;
    size_t nodes_run;
    size_t bytes_read;
    size_t nodes_left; /* those of the noted nodes that no other pass will remove */
};

/* The term that a value of the body, or from outside, now stands for. NULL for NULL. */
struct term *trace_term(struct trace *trace, pare_value *value);
void trace_set(struct trace *trace, const pare_value *value, struct term *term);
struct term *trace_constant(struct trace *trace, const pare_tensor *tensor);
/* False unless the term is a constant of one element. */
bool term_number(const struct term *term, int64_t *number);

/* Runs the nodes of the graph once. Returns why it cannot; or NULL. */
const char *trace_run(struct trace *trace, const pare_graph *graph);
/* Drafts the noted nodes. After that, term_value gives the value of any term. */
void trace_draft(struct trace *trace);
pare_value *term_value(struct trace *trace, struct term *term);

#endif
