/* What ONNX's checker and ONNX Runtime believe of a value's shape, beyond what is proved. */
#ifndef PLUGINS_FOLD_LOADABLE_BELIEFS_H
#define PLUGINS_FOLD_LOADABLE_BELIEFS_H

#include "support/graph/value-list.h"

/* Gives the type that they believe a value to have. For most, that is the proved one. */
typedef const pare_type *belief_fn(pare_match *m, const pare_value *value);
belief_fn belief_in_model_output;
belief_fn belief_in_body_port;
belief_fn belief_in_result;

/* The values, in the graph and its subgraphs, of which this belief says more than is proved. The
 * list is empty unless some node would fail by it. */
struct value_list find_harmful(pare_match *m, pare_graph *graph, belief_fn *belief);

/* Which output of its producer the value is. */
size_t output_index(const pare_value *value);
/* The type of a tensor, with only those dims that are constant. */
const pare_type *fixed_part(pare_match *m, const pare_type *type);

#endif
