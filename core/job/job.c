/* A job's lifetime: its flags, its run, its save and its report. */
#include "job/job.h"

#include "job/text.h"
#include "pipeline/place.h"

#include <stdlib.h>
#include <string.h>

pare_job *pare_job_new(pare_pipeline *pipeline, pare_error **error)
{
    pare_job *job = calloc(1, sizeof *job);
    if (job)
        job->pipeline = pipeline;
    else
        error_no_memory(error);
    return job;
}

void pare_job_free(pare_job *job)
{
    if (!job)
        return;
    for (size_t i = 0; i < job->models.count; i++)
        census_free(job->models.items[i]);
    pare_run_free(job->run);
    arena_free(&job->arena);
    free(job);
}

static pare_status job_status(const pare_job *job, pare_error **error)
{
    return job->arena.failed ? error_no_memory(error) : PARE_OK;
}

static const struct flag *find_flag(const char *name, pare_error **error)
{
    struct suggestion suggestion = {.typed = name};
    for (const struct flag *flag = job_flags; flag < job_flags + FLAG_COUNT; flag++) {
        if (strcmp(flag->shown.name, name) == 0)
            return flag;
        suggestion_consider(&suggestion, flag->shown.name);
    }
    if (suggestion.nearest)
        error_set(error, "no flag --%s; did you mean --%s?", name, suggestion.nearest);
    else
        error_set(error, "no flag --%s", name);
    return NULL;
}

static pare_status check_value(const struct flag *flag, const char *value, pare_error **error)
{
    const pare_flag *shown = &flag->shown;
    if (!shown->value)
        return value ? error_set(error, "--%s takes no value", shown->name) : PARE_OK;
    if (!value)
        return error_set(error, "--%s needs a value: %s", shown->name, shown->value);
    if (value[0] == '\0' || (flag->accepts && !flag->accepts(value)))
        return error_set(error, "--%s takes %s, not \"%s\"", shown->name, shown->value, value);
    return PARE_OK;
}

pare_status pare_job_set(pare_job *job, const char *flag, const char *value, pare_error **error)
{
    if (job->is_composed)
        return error_set(error, "the pipeline is composed, so no flag can be set");
    const struct flag *found = find_flag(flag, error);
    if (!found || check_value(found, value, error) != PARE_OK)
        return error_classify(error, PARE_ERROR_FLAG);

    struct given given = {(enum flag_id)(found - job_flags),
                          value ? arena_text(&job->arena, value) : "yes"};
    if (given.value &&
        list_push(&job->given, &job->arena, arena_copy(&job->arena, &given, sizeof given)))
        job->last[given.flag] = given.value;
    return job_status(job, error);
}

/* NULL when there is no memory. */
static struct census *add_census(pare_job *job, pare_model *model, const char *title)
{
    struct census *census = arena_alloc(&job->arena, sizeof *census);
    if (!list_push(&job->models, &job->arena, census))
        return NULL;
    census->title = arena_text(&job->arena, title);
    census_count(census, &job->arena, model);
    return job->arena.failed ? NULL : census;
}

static pare_status start_run(pare_job *job, pare_model *model, pare_error **error)
{
    if (job->run || job->models.count > 0)
        return error_set(error, "a job runs only once, and not if it has inspected a model");
    if (pare_job_compose(job, error) != PARE_OK ||
        pare_pipeline_finish(job->pipeline, error) != PARE_OK)
        return PARE_FAILED;
    job->run = pare_run_new(job->pipeline, error);
    if (!job->run)
        return PARE_FAILED;

    job_listen_to_run(job);
    if (job->last[FLAG_STOP_AFTER])
        pare_run_stop_after(job->run, strtoul(job->last[FLAG_STOP_AFTER], NULL, 10));
    pare_run_verify_each(job->run, job->last[FLAG_VERIFY_EACH] != NULL);
    if (job->last[FLAG_EXPLAIN])
        return job_explain(job, model, job->last[FLAG_EXPLAIN], error);
    return PARE_OK;
}

static pare_status run_pipeline(pare_job *job, pare_model *model, pare_error **error)
{
    pare_error *cause = NULL;
    pare_status status = pare_run_on(job->run, model, &cause);
    if (status != PARE_OK) {
        error_set(error, "%s: %s", job_model_name(job), pare_error_message(cause));
        error_classify(error, pare_error_kind_of(cause));
        pare_error_free(cause);
        return status;
    }
    if (job->last[FLAG_EXPLAIN] && job->rejection_count == 0)
        job_tell(job, PARE_EVENT_REJECTION, NULL, "%s: no match was rejected",
                 job->last[FLAG_EXPLAIN]);
    return PARE_OK;
}

pare_status pare_job_run(pare_job *job, pare_model *model, const char *path, pare_error **error)
{
    job->input = path ? arena_text(&job->arena, path) : NULL;
    if (start_run(job, model, error) != PARE_OK)
        return PARE_FAILED;
    struct census *before = add_census(job, model, "Before");
    if (!before)
        return error_no_memory(error);
    before->bytes = pare_model_loaded_size(model);

    pare_status status = run_pipeline(job, model, error);
    if (status != PARE_OK)
        return status;
    job->has_run = add_census(job, model, "After") != NULL;
    advise_after_run(job, model);
    job->seconds = job_seconds(job);
    return job_status(job, error);
}

pare_status pare_job_save(pare_job *job, pare_model *model, const char *path, int descriptor,
                          pare_error **error)
{
    if (!job->has_run)
        return error_set(error, "cannot write %s: the job has not run to its end", path);
    const char *output = arena_text(&job->arena, path);
    if (!output)
        return error_no_memory(error);

    unsigned mode = job->last[FLAG_SAVE_AS_EXTERNAL_DATA] ? PARE_SAVE_EXTERNAL_DATA : 0;
    job_watch_saves(job, model);
    pare_status status = descriptor < 0 ? pare_model_save(model, path, mode, error)
                                        : pare_model_save_stream(model, descriptor, error);
    job_watch_saves(NULL, model);
    if (status != PARE_OK)
        return status;

    struct census *after = job->models.items[1];
    after->bytes = pare_model_saved_size(model);
    job->output = output;
    advise_after_save(job, model);
    job->seconds = job_seconds(job);
    return PARE_OK;
}

pare_status pare_job_inspect(pare_job *job, pare_model *model, const char *title,
                             pare_error **error)
{
    if (job->run)
        return error_set(error, "a job that has run cannot inspect a model");
    struct census *census = add_census(job, model, title);
    if (census) {
        census->bytes = pare_model_loaded_size(model);
        census_describe_interface(census, &job->arena, model);
    }
    return job_status(job, error);
}

static bool write_report(FILE *stream, const pare_job *job, pare_report_format format)
{
    struct text_locale locale;
    if (!text_locale_enter(&locale))
        return false;
    bool is_written = true;
    if (format == PARE_REPORT_JSON)
        write_json(stream, job);
    else
        is_written = write_summary(stream, job, format == PARE_REPORT_COLOURED_TABLE);
    text_locale_leave(&locale);
    return is_written && !ferror(stream);
}

char *pare_job_report(const pare_job *job, pare_report_format format, pare_error **error)
{
    if (job_status(job, error) != PARE_OK)
        return NULL;
    if (!job->has_run && (job->run || job->models.count == 0 || format == PARE_REPORT_JSON)) {
        error_set(error, "there is nothing to report, as the job has not run to its end");
        return NULL;
    }

    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    bool is_written = stream && write_report(stream, job, format);
    if (stream && fclose(stream) == 0 && is_written && text)
        return text;
    free(text);
    error_no_memory(error);
    return NULL;
}
