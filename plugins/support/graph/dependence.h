/* Which of a main graph's or a function's inputs each value is computed from. */
#ifndef PLUGINS_SUPPORT_GRAPH_DEPENDENCE_H
#define PLUGINS_SUPPORT_GRAPH_DEPENDENCE_H

#include <onnxpare/plugin.h>

/* Starts as zeros but for the match, and lasts until the callback returns. */
struct dependence {
    pare_match *m;
    const struct input_set **sets; /* by value id; NULL for none */
    size_t capacity;
    size_t input_count;
};

/* Add a graph's inputs before its nodes, nodes in order, and a node after its subgraphs. */
void dependence_add_inputs(struct dependence *dependence, const pare_graph *graph);
/* Instead, for a top graph of whose inputs only some count. */
void dependence_add_input(struct dependence *dependence, const pare_value *input);
void dependence_add_node(struct dependence *dependence, const pare_node *node);

/* NULL when the value depends on no input. */
const struct input_set *dependence_of(const struct dependence *dependence, const pare_value *value);
/* Those of `set` that the value provably depends on too; NULL when there are none. */
const struct input_set *dependence_in_common(const struct dependence *dependence,
                                             const struct input_set *set, const pare_value *value);
/* A hash that values share when they provably depend on the same inputs. */
uint64_t dependence_hash(const struct dependence *dependence, const pare_value *value);
/* Whether `whole` provably depends on every input that `part` depends on. */
bool dependence_is_within(const struct dependence *dependence, const pare_value *part,
                          const pare_value *whole);

#endif
