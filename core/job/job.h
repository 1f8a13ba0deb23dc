/* The parts of a job. All but its run and its tallies' tables live in its arena. */
#ifndef CORE_JOB_JOB_H
#define CORE_JOB_JOB_H

#include "base/error.h"
#include "job/census.h"
#include "job/flags.h"

#include <stdio.h>

/* A flag with one value; a list gives one of these for each item, and a switch has "yes". */
struct given {
    enum flag_id flag;
    const char *value;
};

struct pare_job {
    struct arena arena;
    pare_pipeline *pipeline;
    struct list given;            /* of struct given, in the order set */
    const char *last[FLAG_COUNT]; /* each flag's last value, or NULL */
    bool is_composed;

    unsigned events;
    pare_listener_fn *listener;
    void *listener_data;
    struct list warnings;
    struct list notes;
    size_t rejection_count;

    pare_run *run;
    bool has_run;       /* to its end; `models` then has the one before and the one after */
    struct list models; /* of struct census */
    const char *input;  /* NULL for a model that is in no file */
    const char *output;
    double start_time;
    double progress_time; /* when progress was last told, since the start */
    double seconds;
};

/* events.c */

/* Starts the clock, and has the job hear of what its run does. */
void job_listen_to_run(pare_job *job);
/* Has the job tell how far the model's saves have come; NULL ends that. */
void job_watch_saves(pare_job *job, pare_model *model);
double job_seconds(const pare_job *job);
/* What messages call the model. */
const char *job_model_name(const pare_job *job);
/* Sends the listener a line. A warning or a note is also kept for the report. */
void job_tell(pare_job *job, pare_event event, const pare_pass *pass, const char *format, ...)
    PARE_PRINTF(4, 5);

/* explain.c */

/* Passes --explain on to the run, if it names a pass or a node. */
pare_status job_explain(pare_job *job, pare_model *model, const char *name, pare_error **error);

/* advice.c */

void advise_after_run(pare_job *job, const pare_model *model);
void advise_after_save(pare_job *job, const pare_model *model);

/* summary.c and json.c. These need the locale of text_locale_enter. */

/* False when there is no memory. */
bool write_summary(FILE *stream, const pare_job *job, bool has_colour);
void write_json(FILE *stream, const pare_job *job);

#endif
