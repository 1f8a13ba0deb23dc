/* What ONNX's checker and ONNX Runtime believe of a value's shape, beyond what is proved. */
#ifndef PLUGINS_FOLD_LOADABLE_BELIEFS_H
#define PLUGINS_FOLD_LOADABLE_BELIEFS_H

#include "support/graph/value-list.h"

/* Each lists the values of one kind of which they believe more, given the main graph. The list is
 * empty unless some node would fail by those beliefs. */
struct value_list harmful_model_outputs(pare_match *m, pare_graph *graph);
/* Outputs of branches, and inputs of the bodies of loops. */
struct value_list harmful_body_ports(pare_match *m, pare_graph *graph);
/* Results of Concat and Loop. Those of one node follow each other. */
struct value_list harmful_results(pare_match *m, pare_graph *graph);

/* Whether nodes read this output of the model, and its stored shape says more than is proved. */
bool is_overstated_output(pare_match *m, const pare_value *output);
/* The type of a tensor, with only those dims that are constant. */
const pare_type *fixed_part(pare_match *m, const pare_type *type);

#endif
