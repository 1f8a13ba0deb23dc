/* Showing what happens during a run. */
#include "cli/job.h"
#include "cli/terminal.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* In seconds. A run that ends before the delay shows no progress. */
static const double progress_delay = 0.5;
static const double progress_interval = 0.1;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

double job_seconds(const struct job *job)
{
    return now() - job->start_time;
}

void job_clear_progress(struct job *job)
{
    if (job->shows_progress)
        fputs("\r\033[K", stderr);
    job->shows_progress = false;
}

static void show_progress(struct job *job, const char *stage)
{
    double seconds = job_seconds(job);
    if (seconds < progress_delay || seconds < job->progress_time + progress_interval)
        return;
    char *name = text_printable(stage);
    fprintf(stderr, "\r\033[K%s: %zu rewrites, %.1f s", name, pare_run_rewrite_count(job->run),
            seconds);
    free(name);
    job->progress_time = seconds;
    job->shows_progress = true;
}

void job_warn(struct job *job, char *text)
{
    print_warning(text);
    texts_add(&job->warnings, text);
}

void job_note(struct job *job, char *text)
{
    if (!job->arguments->last[FLAG_QUIET])
        print_note(text);
    texts_add(&job->notes, text);
}

static void hear(pare_event event, const pare_pass *pass, const char *text, void *data)
{
    struct job *job = data;
    if (event == PARE_EVENT_PROGRESS) {
        show_progress(job, text);
        return;
    }
    job_clear_progress(job);
    const char *source = pass ? pare_pass_name(pass) : job->input;
    if (event == PARE_EVENT_WARNING)
        job_warn(job, text_format("%s: %s", source, text));
    if (event == PARE_EVENT_NOTE)
        job_note(job, text_format("%s: %s", source, text));
    if (event == PARE_EVENT_REWRITE)
        print_line("%zu. %s: %s", pare_run_rewrite_count(job->run), source, text);
    if (event == PARE_EVENT_REJECTION) {
        print_line("%s: %s", source, text);
        job->rejection_count++;
    }
}

void job_listen(struct job *job)
{
    unsigned events = PARE_EVENT_WARNING | PARE_EVENT_NOTE | PARE_EVENT_REJECTION;
    if (job->arguments->last[FLAG_VERBOSE])
        events |= PARE_EVENT_REWRITE;
    if (!job->arguments->last[FLAG_QUIET] && isatty(STDERR_FILENO))
        events |= PARE_EVENT_PROGRESS;
    pare_run_listen(job->run, events, hear, job);
    job->start_time = now();
}
