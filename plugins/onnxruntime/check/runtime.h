/* Running a model in ONNX Runtime. */
#ifndef PLUGINS_ONNXRUNTIME_CHECK_RUNTIME_H
#define PLUGINS_ONNXRUNTIME_CHECK_RUNTIME_H

#include "onnxruntime/check/api.h"
#include "onnxruntime/check/array.h"
#include "onnxruntime/check/probes.h"

/* Starts as zeros, and holds one model at a time. */
struct runtime {
    /* Set before it is opened, for one thread and the runtime's own optimizations. Else those are
     * off. */
    bool is_timed;
    const char *version;
    double seconds; /* that the last run took inside the runtime */

    struct api api;
    OrtEnv *environment;
    OrtSessionOptions *settings;
    OrtSession *session;
    const pare_graph *graph;
    size_t probe_count;
};

/* Loads the libraries that the pass's options name. Close the runtime after a failure too. */
bool runtime_open(struct runtime *runtime, const pare_options *options, struct problem *problem);
void runtime_close(struct runtime *runtime);

/* PARE_REJECTED when the runtime refuses the model; PARE_FAILED when it could not be handed over.
 * The model must outlive its runs. With `probes`, a run gives their outputs and no others. */
pare_status runtime_load(struct runtime *runtime, pare_model *model, const struct probes *probes,
                         struct problem *problem);
/* Floats are converted to the types that the loaded model takes. */
bool runtime_run(struct runtime *runtime, struct pool *pool, const struct data *feeds,
                 struct data *outputs, struct problem *problem);

#endif
