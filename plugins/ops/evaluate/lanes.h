/* What other evaluators need of those that work along an axis. */
#ifndef PLUGINS_OPS_EVALUATE_LANES_H
#define PLUGINS_OPS_EVALUATE_LANES_H

#include "ops/evaluate/extent.h"

/* Turns each lane into its LogSoftmax. False unless its largest element is finite. */
bool log_softmax_lanes(double *reals, const struct lanes *lanes);

#endif
