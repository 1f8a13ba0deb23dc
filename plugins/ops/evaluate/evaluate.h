/* Evaluators: each computes a node whose inputs are all constant. */
#ifndef PLUGINS_OPS_EVALUATE_EVALUATE_H
#define PLUGINS_OPS_EVALUATE_EVALUATE_H

#include <onnxpare/plugin.h>

void add_evaluators(pare_registry *r);

#endif
