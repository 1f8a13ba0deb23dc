#include "pipeline/run.h"

#include "ir/ir.h"

#include "pipeline/options.h"

#include <stdlib.h>
#include <string.h>

pare_run *pare_run_new(const pare_pipeline *pipeline, pare_error **error)
{
    if (!pipeline || !pipeline->is_finished) {
        error_set(error, "only a finished pipeline can run; call pare_pipeline_finish");
        return NULL;
    }
    pare_run *run = calloc(1, sizeof *run + pipeline->loaded_count * sizeof(size_t));
    if (!run) {
        error_no_memory(error);
        return NULL;
    }
    run->pipeline = pipeline;
    run->stop_after = SIZE_MAX;
    return run;
}

void pare_run_free(pare_run *run)
{
    if (!run)
        return;
    free(run->explain);
    figures_clear(&run->figures);
    free(run);
}

void pare_run_listen(pare_run *run, unsigned events, pare_listener_fn *listener, void *data)
{
    run->events = listener ? events : 0;
    run->listener = listener;
    run->listener_data = data;
}

pare_status pare_run_explain(pare_run *run, const char *name, pare_error **error)
{
    free(run->explain);
    run->explain = name ? strdup(name) : NULL;
    return name && !run->explain ? error_no_memory(error) : PARE_OK;
}

void pare_run_stop_after(pare_run *run, size_t rewrites)
{
    run->stop_after = rewrites;
}

void pare_run_verify_each(pare_run *run, bool verify)
{
    run->verify_each = verify;
}

size_t pare_run_rewrite_count(const pare_run *run)
{
    return run->engine ? engine_rewrite_count(run->engine) : run->rewrite_count;
}

size_t pare_run_fired_count(const pare_run *run, const pare_pass *pass)
{
    if (!pare_pass_is_enabled(pass) || pass->is_displaced)
        return 0;
    if (run->engine)
        return engine_fired_count(run->engine, &pass->registry);
    return run->fired_counts[pass->registry.index];
}

void run_tell(const pare_run *run, pare_event event, const pare_pass *pass, const char *text)
{
    if (run->events & event)
        run->listener(event, pass, text, run->listener_data);
}

static void relay(enum event event, const pare_registry *pass, const char *text, void *data)
{
    static const pare_event events[] = {
        [EVENT_WARNING] = PARE_EVENT_WARNING,   [EVENT_NOTE] = PARE_EVENT_NOTE,
        [EVENT_REWRITE] = PARE_EVENT_REWRITE,   [EVENT_REJECTION] = PARE_EVENT_REJECTION,
        [EVENT_PROGRESS] = PARE_EVENT_PROGRESS,
    };
    const pare_run *run = data;
    run_tell(run, events[event], pass ? pass->setup : NULL, text ? text : run->stage);
}

static pare_status run_stage(pare_run *run, const struct stage *stage)
{
    run->stage = stage->name;
    if (stage->passes.count == 0)
        return PARE_OK;
    return engine_run_stage(run->engine, stage->name, stage->registries, stage->passes.count,
                            stage->repeats);
}

/* Whether a stage only cleans up for the next, which will learn all sizes anew. Another's pass may
 * rely on equal sizes in any stage. */
static bool only_prepares(const struct list *stages, size_t index)
{
    const struct stage *stage = stages->items[index];
    const struct stage *next = index + 1 < stages->count ? stages->items[index + 1] : NULL;
    if (strcmp(stage->name, "prepare") != 0 || !next || next->passes.count == 0)
        return false;

    for (size_t i = 0; i < stage->passes.count; i++) {
        if (!stage->registries[i]->is_standard)
            return false;
    }
    return true;
}

pare_status run_stages(pare_run *run, pare_model *model, pare_error **error)
{
    const pare_pipeline *pipeline = run->pipeline;
    struct ledger_settings ledger = {
        .pass_count = pipeline->loaded_count,
        .stop_after = run->stop_after,
        .explain = run->explain,
        .verify_each = run->verify_each,
        .describe_rewrites = (run->events & PARE_EVENT_REWRITE) != 0,
        .listener = relay,
        .listener_data = run,
    };
    struct engine_settings settings = {&pipeline->catalogue, pipeline->distinct_dims, ledger};
    run->stage = "";
    run->engine = engine_new(model, &settings);

    pare_status status = run->engine ? PARE_OK : model_no_memory(model);
    for (size_t i = 0; i < pipeline->stages.count && status == PARE_OK; i++) {
        const struct stage *stage = pipeline->stages.items[i];
        size_t rewrites = engine_rewrite_count(run->engine);
        engine_set_preparing(run->engine, only_prepares(&pipeline->stages, i));
        status = run_stage(run, stage);
        if (status == PARE_OK && stage->cleanup && engine_rewrite_count(run->engine) > rewrites)
            status = run_stage(run, stage->cleanup);
    }
    if (status == PARE_OK)
        engine_advise_opset(run->engine);
    return model_status(model, error);
}

void run_end(pare_run *run)
{
    if (!run->engine)
        return;
    run->rewrite_count = engine_rewrite_count(run->engine);
    for (size_t i = 0; i < run->pipeline->passes.count; i++) {
        const pare_pass *pass = run->pipeline->passes.items[i];
        if (pass->is_enabled)
            run->fired_counts[pass->registry.index] = pare_run_fired_count(run, pass);
    }
    engine_free(run->engine);
    run->engine = NULL;
}

static void warn_of_idle_passes(const pare_run *run)
{
    for (size_t i = 0; i < run->pipeline->passes.count; i++) {
        const pare_pass *pass = run->pipeline->passes.items[i];
        if (pass->is_customized && !pass->is_enabled && !pass->is_disabled)
            run_tell(run, PARE_EVENT_WARNING, pass,
                     "the pass is set up, but does not run; enable it, or list it in a stage");
    }
}

static void note_displaced_passes(const pare_run *run)
{
    for (size_t i = 0; i < run->pipeline->displaced.count; i++) {
        const pare_pass *pass = run->pipeline->displaced.items[i];
        if (pass->is_enabled)
            run_tell(run, PARE_EVENT_NOTE, pass,
                     "the standard pass of this name is left out, as a pipeline file or another "
                     "plugin uses the name");
    }
}

static void warn_of_misread_options(const pare_run *run, const struct list *passes)
{
    for (size_t i = 0; i < passes->count; i++) {
        char text[256];
        if (options_describe_misreading(passes->items[i], text, sizeof text))
            run_tell(run, PARE_EVENT_WARNING, passes->items[i], text);
    }
}

static void end_explanation(const pare_run *run)
{
    const pare_pass *pass = pass_find(run->pipeline, run->explain);
    if (!pass || pass->is_enabled)
        engine_end_explanation(run->engine, pass ? &pass->registry : NULL);
}

pare_status pare_run_on(pare_run *run, pare_model *model, pare_error **error)
{
    figures_clear(&run->figures);
    if (model_status(model, error) != PARE_OK)
        return PARE_FAILED;
    warn_of_idle_passes(run);
    note_displaced_passes(run);

    bool can_replay = !model->is_changed;
    pare_status status = run_stages(run, model, error);
    if (status == PARE_OK)
        status = target_check(run, model, error);
    if (status == PARE_OK && run->explain)
        end_explanation(run);
    if (status == PARE_OK)
        status = run_checkers(run, model, can_replay, error);
    run_end(run);
    warn_of_misread_options(run, &run->pipeline->operator_sets);
    warn_of_misread_options(run, &run->pipeline->passes);
    return status == PARE_OK ? model_status(model, error) : status;
}
