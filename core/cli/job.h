/* One run of the command on one model. */
#ifndef CORE_CLI_JOB_H
#define CORE_CLI_JOB_H

#include "cli/arguments.h"
#include "cli/census.h"

struct job {
    const struct arguments *arguments;
    const char *input;
    const char *output; /* NULL when nothing is to be written */
    int stream;         /* the descriptor for a model on the standard output; else -1 */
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

/* files.c */

/* If the model is to go to the standard output, keeps that for it and sends all text to the
 * standard error. */
enum exit_status job_choose_stream(struct job *job);
/* An interrupt cleans up, and then ends the process by its signal. */
enum exit_status job_save(struct job *job);
/* Prints an error if --report names a file of the input or of the output. */
bool job_report_would_overwrite(const struct job *job);

/* report.c */

enum exit_status job_write_report(const struct job *job, const char *path);

#endif
