/* What ONNX's checker and ONNX Runtime believe of a value's shape, beyond what is proved. */
#ifndef PLUGINS_FOLD_LOADABLE_BELIEFS_H
#define PLUGINS_FOLD_LOADABLE_BELIEFS_H

#include "support/graph/value-list.h"

/* Each lists the values of one kind of which they believe more, given the main graph. The list is
 * empty unless some node would fail by those beliefs. It leaves out the shapes that are needed. */
struct value_list harmful_model_outputs(pare_match *m, pare_graph *graph);
/* Values whose stored shapes may simply go, also in functions. */
struct value_list harmful_inner_values(pare_match *m, pare_graph *graph);
/* Results of Concat and Loop. Those of one node follow each other. */
struct value_list harmful_results(pare_match *m, pare_graph *graph);

/* The value's stored type, with only the rank and the constant dims that are proved. */
const pare_type *proved_part(pare_match *m, const pare_value *value);

#endif
