/* cmocka tests that run one rule, or one pass, on a sketched model. */
#ifndef TESTS_UNIT_TRIAL_H
#define TESTS_UNIT_TRIAL_H

#include <onnxpare/plugin.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The model is as sketch.h describes it. There is a pattern with a replacement or a rule, or else
 * a pass for the main graph, which is called once. */
struct trial {
    const char *values; /* by default "x[N,4] z[N,4]" */
    const char *nodes;
    const char *outputs; /* by default "y" */

    const char *pattern;
    const char *replacement;
    pare_rule_fn *rule;
    pare_graph_fn *pass;
};

/* The run succeeds, the model is sound after each rewrite, and its sketch_text is `result`. */
void assert_gives(struct trial trial, const char *result);
/* The model is saved as the bytes that it was. Unless it is NULL, a rejection holds `reason`. */
void assert_unchanged(struct trial trial, const char *reason);
/* The run fails with a message that holds `cause`, and the model can no longer be saved. */
void assert_fails(struct trial trial, const char *cause);

#endif
