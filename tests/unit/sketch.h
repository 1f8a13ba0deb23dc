/* Small models from text, and back. A mistake in the text aborts. */
#ifndef TESTS_UNIT_SKETCH_H
#define TESTS_UNIT_SKETCH_H

#include "base/arena.h"

#include <onnxpare/plugin.h>

/* Loads a model of opset 17, whose bytes lie in the arena.
 *
 * `values` are float inputs and uniform constants: "x[N,4] w[4]=0.5 scalar[]=2".
 * `nodes` is pattern text. An attribute is an integer, or a string with the nodes of a subgraph,
 * whose output is that of its last node.
 * `outputs` are names: "y z". */
pare_model *sketch(struct arena *arena, const char *values, const char *nodes, const char *outputs);

/* The nodes as they would be saved, without their attributes: "a = Relu(x); y = If(){b = Neg(a)}"
 */
const char *sketch_text(struct arena *arena, pare_model *model);

/* Defines a few elementwise operators, whose output has the type of their first input. */
void define_sketch_operators(pare_registry *r);

#endif
