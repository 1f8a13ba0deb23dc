/* Turning what happens during a run into lines for the listener and the report. */
#include "job/job.h"

#include "io/source.h"

#include <time.h>

/* In seconds. A run that ends before the delay tells of no progress. */
static const double progress_delay = 0.5;
static const double progress_interval = 0.1;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

double job_seconds(const pare_job *job)
{
    return now() - job->start_time;
}

const char *job_model_name(const pare_job *job)
{
    return job->input ? job->input : "the model";
}

void pare_job_listen(pare_job *job, unsigned events, pare_listener_fn *listener, void *data)
{
    job->events = listener ? events : 0;
    job->listener = listener;
    job->listener_data = data;
}

void job_tell(pare_job *job, pare_event event, const pare_pass *pass, const char *format, ...)
{
    struct arena passing = {0};
    bool is_kept = event == PARE_EVENT_WARNING || event == PARE_EVENT_NOTE;
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(is_kept ? &job->arena : &passing, format, arguments);
    va_end(arguments);

    if (is_kept)
        list_push(event == PARE_EVENT_NOTE ? &job->notes : &job->warnings, &job->arena, text);
    if (text && (job->events & event))
        job->listener(event, pass, text, job->listener_data);
    job->arena.failed |= passing.failed;
    arena_free(&passing);
}

void pare_job_tell(pare_job *job, pare_event event, const char *text)
{
    job_tell(job, event, NULL, "%s", text);
}

static bool is_progress_due(pare_job *job)
{
    double seconds = job_seconds(job);
    if (seconds < progress_delay || seconds < job->progress_time + progress_interval)
        return false;
    job->progress_time = seconds;
    return true;
}

static void tell_progress(pare_job *job, const char *stage)
{
    if (is_progress_due(job))
        job_tell(job, PARE_EVENT_PROGRESS, NULL, "%s: %zu rewrites, %.1f s", stage,
                 pare_run_rewrite_count(job->run), job->progress_time);
}

static void hear_of_save(uint64_t written, uint64_t total, void *data)
{
    pare_job *job = data;
    if (is_progress_due(job))
        job_tell(job, PARE_EVENT_PROGRESS, NULL, "saving: %.0f of %.0f MB, %.1f s",
                 (double)written / 1e6, (double)total / 1e6, job->progress_time);
}

void job_watch_saves(pare_job *job, pare_model *model)
{
    bool is_wanted = job && (job->events & PARE_EVENT_PROGRESS);
    model->source->watcher =
        (struct save_watcher){.hear = is_wanted ? hear_of_save : NULL, .data = job};
}

static void hear(pare_event event, const pare_pass *pass, const char *text, void *data)
{
    pare_job *job = data;
    const char *source = pass ? pare_pass_name(pass) : job_model_name(job);
    job->rejection_count += event == PARE_EVENT_REJECTION;
    if (event == PARE_EVENT_PROGRESS)
        tell_progress(job, text);
    else if (event == PARE_EVENT_REWRITE)
        job_tell(job, event, pass, "%zu. %s: %s", pare_run_rewrite_count(job->run), source, text);
    else
        job_tell(job, event, pass, "%s: %s", source, text);
}

void job_listen_to_run(pare_job *job)
{
    unsigned always = PARE_EVENT_WARNING | PARE_EVENT_NOTE | PARE_EVENT_REJECTION;
    pare_run_listen(job->run, job->events | always, hear, job);
    job->start_time = now();
}
