/* One run of the command on one model. */
#ifndef CORE_CLI_JOB_H
#define CORE_CLI_JOB_H

#include "cli/arguments.h"
#include "cli/census.h"

struct job {
    const struct arguments *arguments;
    const char *input;
    const char *output; /* NULL when nothing is to be written */
    const pare_pipeline *pipeline;
    pare_run *run;
    pare_model *model;

    struct census before;
    struct census after;
    struct texts warnings;
    struct texts notes;
    size_t rejection_count;

    double start_time;
    double progress_time; /* when the progress line was last drawn */
    bool shows_progress;
};

/* events.c */

/* Starts the clock, and has the job hear of what its run does. */
void job_listen(struct job *job);
double job_seconds(const struct job *job);
void job_clear_progress(struct job *job);
/* These take over `text`, print it and keep it for the report. */
void job_warn(struct job *job, char *text);
void job_note(struct job *job, char *text);

/* explain.c */

/* Passes --explain on to the run, if it names a pass or a node. */
enum exit_status job_explain(struct job *job, const char *name);

/* report.c */

enum exit_status job_write_report(const struct job *job, const char *path);

#endif
