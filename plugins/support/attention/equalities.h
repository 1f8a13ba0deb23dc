/* Equalities: sizes that are the same in every run in which no tensor is empty.
 *
 * Inference cannot assume that much. It does not know that a cache has the batch size of the
 * queries, because a Concat skips an empty operand and a Reshape can give no elements any shape.
 * Only fusions into operators that refuse empty batches anyway may use these; see docs/promise.md.
 */
#ifndef PLUGINS_SUPPORT_ATTENTION_EQUALITIES_H
#define PLUGINS_SUPPORT_ATTENTION_EQUALITIES_H

#include "support/graph/map.h"

/* Lasts until the callback returns, and stays true through its commits. */
struct equalities {
    pare_match *m;
    const pare_graph *graph;
    bool are_known;
    bool have_grown;
    struct map sizes;
};

/* Reads them from the graph's own nodes, unless that is done. Call it before the first commit. */
void equalities_learn(struct equalities *equalities);
/* Adds one that the caller has proved. */
void equate(struct equalities *equalities, pare_dim a, pare_dim b);

/* One dim for all that are equal to this one; a constant if there is one among them. */
pare_dim simplest_size(const struct equalities *equalities, pare_dim size);
bool sizes_agree(const struct equalities *equalities, pare_dim a, pare_dim b);
/* The same for an axis of each of two values. */
bool axes_agree(const struct equalities *equalities, const pare_value *a, int axis_of_a,
                const pare_value *b, int axis_of_b);
bool shapes_agree(const struct equalities *equalities, const pare_value *a, const pare_value *b);

/* Makes one rewrite at the root, or rejects. */
typedef pare_status equalities_rule_fn(pare_match *m, struct equalities *equalities);
/* Calls `rule` with each of the graph's nodes that is one of `operators` as the root. */
pare_status walk_with_equalities(pare_match *m, pare_graph *graph, const char *operators,
                                 equalities_rule_fn *rule);

#endif
