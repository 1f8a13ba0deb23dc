/* Running a model in ONNX Runtime, with that runtime's own optimizations off. */
#ifndef PLUGINS_ONNXRUNTIME_CHECK_RUNTIME_H
#define PLUGINS_ONNXRUNTIME_CHECK_RUNTIME_H

#include "onnxruntime/check/array.h"

/* Starts as zeros, and holds one model at a time. */
struct runtime {
    const struct OrtApi *api;
    struct OrtEnv *environment;
    struct OrtSession *session;
    const pare_graph *graph;
};

bool runtime_open(struct runtime *runtime, struct problem *problem);
void runtime_close(struct runtime *runtime);
const char *runtime_version(void);

/* PARE_REJECTED when the runtime refuses the model; PARE_FAILED when it could not be handed over.
 * The model must outlive its runs. */
pare_status runtime_load(struct runtime *runtime, pare_model *model, struct problem *problem);
/* Floats are converted to the types that the loaded model takes. */
bool runtime_run(struct runtime *runtime, struct pool *pool, const struct data *feeds,
                 struct data *outputs, struct problem *problem);

#endif
