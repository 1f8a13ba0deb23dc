/* Calling checkers, and replaying part of a run for them. */
#include "pipeline/run.h"

#include "io/reload.h"
#include "ir/ir.h"

struct pare_check {
    pare_run *run;
    const pare_pass *pass;
    pare_model *model;
    bool can_replay;
    pare_status status;
    pare_error *error;

    /* Of the latest replay. */
    pare_run *replay;
    pare_model *replayed;
    struct arena arena;
    const char *description;
};

const pare_options *pare_check_options(const pare_check *check)
{
    return &check->pass->options;
}

pare_model *pare_check_model(const pare_check *check)
{
    return check->model;
}

size_t pare_check_rewrite_count(const pare_check *check)
{
    return pare_run_rewrite_count(check->run);
}

size_t pare_check_reference(const pare_check *check)
{
    return engine_reference(check->run->engine);
}

PARE_PRINTF(3, 0)
static void tell(pare_check *check, pare_event event, const char *format, va_list arguments)
{
    const char *text = arena_vprintf(&check->arena, format, arguments);
    if (text)
        run_tell(check->run, event, check->pass, text);
    else
        error_no_memory(&check->error);
}

void pare_check_note(pare_check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(check, PARE_EVENT_NOTE, format, arguments);
    va_end(arguments);
}

void pare_check_warn(pare_check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(check, PARE_EVENT_WARNING, format, arguments);
    va_end(arguments);
}

void pare_check_record(pare_check *check, const char *name, double number)
{
    if (!figures_add(&check->run->figures, name, number))
        error_no_memory(&check->error);
}

pare_status pare_check_fail(pare_check *check, pare_status status, const char *format, ...)
{
    if (!check->error && status == PARE_CHECK_FAILED)
        check->status = PARE_CHECK_FAILED;
    va_list arguments;
    va_start(arguments, format);
    error_vset(&check->error, format, arguments);
    va_end(arguments);
    return check->status;
}

static void end_replay(pare_check *check)
{
    if (check->replay)
        run_end(check->replay);
    pare_run_free(check->replay);
    pare_model_free(check->replayed);
    check->replay = NULL;
    check->replayed = NULL;
}

static void describe(pare_event event, const pare_pass *pass, const char *text, void *data)
{
    (void)event;
    pare_check *check = data;
    if (model_has_failed(check->model))
        pare_model_stop(check->replayed);
    arena_reset(&check->arena);
    check->description = arena_printf(&check->arena, "%s: %s", pare_pass_name(pass), text);
}

static pare_status replay(pare_check *check, size_t rewrites)
{
    if (!check->can_replay)
        return error_set(&check->error, "the model was changed before this run, so the run cannot "
                                        "be repeated; save the model and load it again");
    check->replayed = model_reload(check->model, &check->error);
    check->replay = pare_run_new(check->run->pipeline, &check->error);
    if (!check->replayed || !check->replay)
        return PARE_FAILED;

    check->description = "no rewrite";
    pare_run_listen(check->replay, PARE_EVENT_REWRITE, describe, check);
    pare_run_stop_after(check->replay, rewrites);
    if (run_stages(check->replay, check->replayed, &check->error) != PARE_OK)
        return PARE_FAILED;
    if (!check->description)
        return error_no_memory(&check->error);
    engine_infer(check->replay->engine);
    return model_status(check->replayed, &check->error);
}

pare_model *pare_check_replay(pare_check *check, size_t rewrites, const char **description)
{
    end_replay(check);
    if (replay(check, rewrites) != PARE_OK)
        return NULL;
    if (description)
        *description = check->description;
    return check->replayed;
}

/* `check` is a blank one for the hook's pass. */
static pare_status call_checker(pare_check check, const struct hook *hook, pare_error **error)
{
    engine_infer(check.run->engine);
    if (model_status(check.model, error) != PARE_OK)
        return PARE_FAILED;

    pare_status status = hook->checker(&check, hook->data);
    end_replay(&check);
    arena_free(&check.arena);
    if (status != PARE_OK && model_status(check.model, &check.error) == PARE_OK)
        pare_check_fail(&check, status, "the check failed without giving a reason");
    if (!check.error)
        return PARE_OK;

    error_set(error, "%s: %s", check.pass->name, pare_error_message(check.error));
    if (check.status == PARE_CHECK_FAILED)
        error_classify(error, PARE_ERROR_CHECK);
    pare_error_free(check.error);
    return check.status;
}

pare_status run_checkers(pare_run *run, pare_model *model, bool can_replay, pare_error **error)
{
    pare_check check = {
        .run = run, .model = model, .can_replay = can_replay, .status = PARE_FAILED};
    pare_status status = PARE_OK;
    for (size_t i = 0; i < run->pipeline->passes.count; i++) {
        check.pass = run->pipeline->passes.items[i];
        const struct list *hooks = &check.pass->hooks;
        for (size_t j = 0; j < hooks->count && check.pass->is_enabled && status == PARE_OK; j++) {
            const struct hook *hook = hooks->items[j];
            if (hook->checker)
                status = call_checker(check, hook, error);
        }
    }
    return status;
}
