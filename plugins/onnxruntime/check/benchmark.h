/* How fast the optimized model runs, beside the reference. */
#ifndef PLUGINS_ONNXRUNTIME_CHECK_BENCHMARK_H
#define PLUGINS_ONNXRUNTIME_CHECK_BENCHMARK_H

#include "onnxruntime/check/reference.h"

/* Times both on the trial's inputs, and records the figures in the check. */
pare_status benchmark(pare_check *check, const struct trial *trial);

#endif
