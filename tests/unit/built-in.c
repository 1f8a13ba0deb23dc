#include "built-in.h"

#include "pipeline/pipeline.h"

#include <stdlib.h>

pare_pipeline *pipeline_without_plugins(const char *folder)
{
    pare_pipeline *pipeline = calloc(1, sizeof *pipeline);
    list_push(&pipeline->pipeline_folders, &pipeline->arena, (void *)folder);
    return pipeline;
}

void add_built_in(pare_pipeline *pipeline, const char *name, init_fn *init)
{
    struct arena *arena = &pipeline->arena;
    pare_descriptor descriptor = {sizeof descriptor, PARE_ABI_VERSION, name, "Built in", init};
    struct plugin *plugin = arena_alloc(arena, sizeof *plugin);
    *plugin = (struct plugin){.name = name, .path = name};
    plugin->descriptor = arena_copy(arena, &descriptor, sizeof descriptor);
    list_push(&pipeline->plugins, arena, plugin);
    pass_define(pipeline, name, plugin);
}

pare_pipeline *pipeline_of(init_fn *init, pare_error **error)
{
    pare_pipeline *pipeline = pipeline_without_plugins(".");
    add_built_in(pipeline, "test", init);
    if (pare_pipeline_enable(pipeline, "test", error) == PARE_OK &&
        pare_pipeline_finish(pipeline, error) == PARE_OK)
        return pipeline;
    pare_pipeline_free(pipeline);
    return NULL;
}
