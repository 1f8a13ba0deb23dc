/* What a pass registers: rules, and callbacks that walk a graph by hand. */
#ifndef CORE_ENGINE_RULE_H
#define CORE_ENGINE_RULE_H

#include "rewrite/transaction.h"

struct rule {
    pare_registry *pass;
    const struct pattern *pattern; /* NULL for a node rule */
    const char *operators;         /* of the root; NULL for every node */
    pare_rule_fn *callback;
    void *data;
    const struct pattern *replacement; /* NULL unless pare_add_replacement made the rule */
    unsigned traits;                   /* if not 0, the root has one of them */
};

struct walker {
    pare_graph_fn *callback;
    void *data;
    bool main_graph_only;
};

/* matcher.c */

/* A quick test that ends most tries: the line before the last must give an input of the root. */
bool pattern_may_match(const struct pattern *pattern, const pare_node *root);
/* Calls the rule for each way its pattern matches at the root, until one commits. */
void match_pattern(pare_match *m, const struct rule *rule);
/* Why the pattern does not match at this root; NULL if it does. The rule is not called. */
const char *pattern_miss(pare_match *m, const struct rule *rule, pare_node *root);

/* explain.c */

/* Keeps a miss that is told only if no other comes closer. */
void explain_far_miss(pare_match *m, size_t matched_nodes, const char *reason);
/* Says why a node that could be an inner one of the rule's pattern is not. */
void explain_inner_node(pare_match *m, const struct rule *rule, pare_node *node);
/* Gives an answer if none has been given. `pass` is NULL when a node was asked about. */
void explain_silence(struct ledger *ledger, const pare_registry *pass);

/* text-rule.c */

/* The callback of a rule whose replacement is this parsed text. */
pare_status emit_replacement(pare_match *m, void *text);

/* newer-opset.c */

void check_opsets(pare_match *m);

/* spelling.c */

void check_spelling(pare_match *m, const pare_registry *pass);

#endif
