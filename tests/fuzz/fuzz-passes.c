/* The passes, on models that need not be valid; mutate.c makes them.
 *
 * The default pipeline takes every model that loads. A second one adds the passes that must be
 * asked for, which may refuse a model.
 */
#include "fuzz.h"

static pare_pipeline *load_edits(pare_error **error)
{
    pare_pipeline *pipeline = pare_pipeline_new(error);
    require(pipeline, "there is a pipeline", error);
    pare_pipeline_read(pipeline, "onnxruntime", error);
    pare_pipeline_enable(pipeline, "freeze-initializers", error);
    pare_pipeline_enable(pipeline, "inline-functions", error);
    pare_pipeline_enable(pipeline, "convert-*", error);
    pare_pipeline_set(pipeline, "convert-opset", "version", "24", error);
    pare_pipeline_set(pipeline, "convert-dtype", "dtype", "fp16", error);
    pare_pipeline_set(pipeline, "ort-*", "as-function", "yes", error);
    pare_pipeline_finish(pipeline, error);
    return pipeline;
}

static void optimize(const pare_pipeline *pipeline, bool may_refuse, const uint8_t *bytes,
                     size_t size)
{
    pare_model *model = pare_model_load_memory(bytes, size, NULL, NULL);
    if (!model)
        return;

    pare_error *error = NULL;
    pare_run *run = pare_run_new(pipeline, &error);
    pare_status status = pare_run_on(run, model, &error);
    require(status == PARE_OK || may_refuse, "the default pipeline takes the model", &error);
    if (status == PARE_OK)
        require_round_trip(model);
    else
        require_reason(error);
    pare_run_free(run);
    pare_model_free(model);
}

static pare_pipeline *standard;
static pare_pipeline *edits;

/* libFuzzer must know of every plugin before it starts. */
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count;
    (void)arguments;
    pare_error *error = NULL;
    standard = pare_pipeline_load("default", &error);
    edits = load_edits(&error);
    require(!error, "the pipelines load", &error);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!standard)
        LLVMFuzzerInitialize(NULL, NULL);
    optimize(standard, false, bytes, size);
    optimize(edits, true, bytes, size);
    return 0;
}
