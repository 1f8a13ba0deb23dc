/* The public calls that build a pipeline. */
#include "pipeline/pipeline.h"

#include "pipeline/options.h"

#include <stdlib.h>

static const struct place nowhere;

pare_pipeline *pare_pipeline_new(pare_error **error)
{
    pare_pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline) {
        error_no_memory(error);
        return NULL;
    }
    pipeline->distinct_dims = true;
    if (folders_find(pipeline, error) != PARE_OK) {
        pare_pipeline_free(pipeline);
        return NULL;
    }
    return pipeline;
}

pare_pipeline *pare_pipeline_load(const char *name, pare_error **error)
{
    pare_pipeline *pipeline = pare_pipeline_new(error);
    if (pipeline && pare_pipeline_read(pipeline, name, error) == PARE_OK &&
        pare_pipeline_finish(pipeline, error) == PARE_OK)
        return pipeline;
    pare_pipeline_free(pipeline);
    return NULL;
}

static void free_passes(const struct list *passes)
{
    for (size_t i = 0; i < passes->count; i++) {
        pare_pass *pass = passes->items[i];
        pare_error_free(pass->registry.error);
        free(atomic_load(&pass->options.unknown_name));
    }
}

void pare_pipeline_free(pare_pipeline *pipeline)
{
    if (!pipeline)
        return;
    free_passes(&pipeline->operator_sets);
    free_passes(&pipeline->passes);
    free_passes(&pipeline->displaced);
    catalogue_free(&pipeline->catalogue);
    arena_free(&pipeline->arena);
    free(pipeline);
}

static bool can_change(const pare_pipeline *pipeline, pare_error **error)
{
    if (pipeline->is_finished)
        error_set(error, "the pipeline is finished, and can no longer be changed");
    return !pipeline->is_finished;
}

/* Whatever fails while a pipeline is built is a fault of the pipeline. */
static pare_status built(pare_status status, pare_error **error)
{
    return status == PARE_OK ? PARE_OK : error_classify(error, PARE_ERROR_PIPELINE);
}

pare_status pare_pipeline_add_plugin_dir(pare_pipeline *pipeline, const char *folder,
                                         pare_error **error)
{
    if (!can_change(pipeline, error))
        return PARE_FAILED;
    return built(folders_add(pipeline, folder, nowhere, error), error);
}

pare_status pare_pipeline_read(pare_pipeline *pipeline, const char *name, pare_error **error)
{
    if (!can_change(pipeline, error))
        return PARE_FAILED;
    return built(pipeline_include(pipeline, name, nowhere, error), error);
}

pare_status pare_pipeline_enable(pare_pipeline *pipeline, const char *passes, pare_error **error)
{
    if (!can_change(pipeline, error))
        return PARE_FAILED;
    return built(passes_enable(pipeline, passes, nowhere, error), error);
}

pare_status pare_pipeline_disable(pare_pipeline *pipeline, const char *passes, pare_error **error)
{
    if (!can_change(pipeline, error))
        return PARE_FAILED;
    return built(passes_disable(pipeline, passes, nowhere, error), error);
}

pare_status pare_pipeline_set(pare_pipeline *pipeline, const char *passes, const char *option,
                              const char *value, pare_error **error)
{
    if (!can_change(pipeline, error))
        return PARE_FAILED;
    return built(options_assign(pipeline, passes, option, value, nowhere, error), error);
}

pare_status pare_pipeline_set_distinct_dims(pare_pipeline *pipeline, bool distinct,
                                            pare_error **error)
{
    if (!can_change(pipeline, error))
        return PARE_FAILED;
    pipeline->distinct_dims = distinct;
    return PARE_OK;
}

pare_status pare_pipeline_add_lacked(pare_pipeline *pipeline, const char *op, pare_error **error)
{
    if (!can_change(pipeline, error))
        return PARE_FAILED;
    return built(target_add_lack(pipeline, op, nowhere, error), error);
}

pare_status pare_pipeline_add_pipeline_dir(pare_pipeline *pipeline, const char *folder,
                                           pare_error **error)
{
    if (!can_change(pipeline, error))
        return PARE_FAILED;
    return built(folders_add_pipelines(pipeline, folder, error), error);
}

pare_status pare_pipeline_read_text(pare_pipeline *pipeline, const char *text, const char *name,
                                    pare_error **error)
{
    if (!can_change(pipeline, error))
        return PARE_FAILED;
    return built(pipeline_include_text(pipeline, text, name, error), error);
}

pare_status pare_pipeline_add_pass(pare_pipeline *pipeline, const char *name, const char *summary,
                                   pare_init_fn *init, void *data, pare_error **error)
{
    if (!can_change(pipeline, error))
        return PARE_FAILED;
    struct plugin plugin = {
        .name = name, .is_preferred = true, .host_init = init, .host_data = data};
    return built(host_add_pass(pipeline, plugin, summary, error), error);
}

pare_status pare_pipeline_add_file(pare_pipeline *pipeline, const char *name, const void *bytes,
                                   size_t size, pare_error **error)
{
    if (!can_change(pipeline, error))
        return PARE_FAILED;
    return built(host_add_file(pipeline, name, bytes, size, error), error);
}

pare_status pare_pipeline_load_pass(pare_pipeline *pipeline, const char *name, pare_error **error)
{
    if (!can_change(pipeline, error))
        return PARE_FAILED;
    pare_pass *pass = pass_require(pipeline, name, nowhere, error);
    return built(pass ? pass_load(pipeline, pass, error) : PARE_FAILED, error);
}

static pare_status finish_stage(pare_pipeline *pipeline, struct stage *stage, pare_error **error)
{
    stage->registries = arena_array(&pipeline->arena, stage->passes.count, sizeof(pare_registry *));
    if (!stage->registries)
        return error_no_memory(error);

    for (size_t i = 0; i < stage->passes.count; i++) {
        pare_pass *pass = stage->passes.items[i];
        if (pass_load(pipeline, pass, error) != PARE_OK || pass_configure(pass, error) != PARE_OK)
            return PARE_FAILED;
        stage->registries[i] = &pass->registry;
    }
    return PARE_OK;
}

static pare_status finish_stages(pare_pipeline *pipeline, pare_error **error)
{
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        if (finish_stage(pipeline, pipeline->stages.items[i], error) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static pare_status finish(pare_pipeline *pipeline, pare_error **error)
{
    if (operator_sets_load(pipeline, error) != PARE_OK || finish_stages(pipeline, error) != PARE_OK)
        return PARE_FAILED;
    /* The passes may have defined operators or limited the opset, so the target comes after. */
    if (target_is_set(pipeline) &&
        (target_finish(pipeline, error) != PARE_OK || finish_stages(pipeline, error) != PARE_OK))
        return PARE_FAILED;
    if (pipeline->arena.failed)
        return error_no_memory(error);
    pipeline->is_finished = true;
    return PARE_OK;
}

pare_status pare_pipeline_finish(pare_pipeline *pipeline, pare_error **error)
{
    return pipeline->is_finished ? PARE_OK : built(finish(pipeline, error), error);
}
