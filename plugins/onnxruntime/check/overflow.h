/* Finding the tensors that a conversion to float16 makes overflow. The outputs do not show them,
 * because the CPU provider computes most float16 operators in float32. */
#ifndef PLUGINS_ONNXRUNTIME_CHECK_OVERFLOW_H
#define PLUGINS_ONNXRUNTIME_CHECK_OVERFLOW_H

#include "onnxruntime/check/reference.h"

/* Runs the model as it was just before the rewrite `conversion`, and warns of each such tensor. */
pare_status warn_of_overflows(pare_check *check, struct runtime *runtime,
                              const struct reference *reference, size_t conversion);

#endif
