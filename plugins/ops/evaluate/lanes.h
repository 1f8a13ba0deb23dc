/* What other evaluators need of those that work along an axis. */
#ifndef PLUGINS_OPS_EVALUATE_LANES_H
#define PLUGINS_OPS_EVALUATE_LANES_H

#include "ops/evaluate/evaluation.h"

/* Turns each lane into its LogSoftmax. False unless its largest element is finite. */
bool log_softmax_lanes(double *reals, const struct lanes *lanes);
/* The elements of the first input as keys: the one that is wanted most has the least. */
uint64_t *load_keys(struct evaluation *e, bool wants_largest);

#endif
