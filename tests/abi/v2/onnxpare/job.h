/* Jobs: what the command does, for a program or a binding that takes the same flags.
 *
 *     pare_job *job = pare_job_new(pipeline, &error);
 *     pare_job_set(job, "input-shapes", "x:1,3,224,224", &error);
 *     pare_job_run(job, model, "model.onnx", &error);
 *     pare_job_save(job, model, "out.onnx", -1, &error);
 *     char *summary = pare_job_report(job, PARE_REPORT_TABLE, &error);
 *
 * A job runs once, on one thread at a time. Text passed in is copied.
 */
#ifndef ONNXPARE_JOB_H
#define ONNXPARE_JOB_H

#include <onnxpare/model.h>
#include <onnxpare/pipeline.h>

#if PARE_ABI_VERSION >= 2
PARE_BEGIN_DECLS

typedef struct pare_job pare_job;

/* A later release may add members at the end. */
typedef struct pare_flag {
    const char *name;  /* without the leading dashes */
    const char *value; /* how a help text shows it; NULL for a switch */
    const char *help;
    const char *heading; /* of the group of flags that starts here, or NULL */
    bool is_list;        /* on a command line, it takes every word up to the next flag */
    const char *pass;    /* the one that it enables or gives an option, or NULL */
} pare_flag;

/* The flags that a job takes, in the order of a help text; NULL after the last. */
PARE_API const pare_flag *pare_flag_at(size_t index);

/* The pipeline is one that is not finished, and must outlive the job. */
PARE_API pare_job *pare_job_new(pare_pipeline *pipeline, pare_error **error);
PARE_API void pare_job_free(pare_job *job);
/* As pare_run_listen, but each text is a whole line, which names its pass or the model. */
PARE_API void pare_job_listen(pare_job *job, unsigned events, pare_listener_fn *listener,
                              void *data);

/* Gives a flag a value, or one more item. A switch takes NULL. */
PARE_API pare_status pare_job_set(pare_job *job, const char *flag, const char *value,
                                  pare_error **error);
/* Gives the pipeline the file, passes and options that the flags ask for, and leaves it unfinished.
 * No flag can be set after this. pare_job_run does it if it is not done. */
PARE_API pare_status pare_job_compose(pare_job *job, pare_error **error);
/* Finishes the pipeline, and returns what pare_run_on does. `path` is where the model was read
 * from, or NULL. */
PARE_API pare_status pare_job_run(pare_job *job, pare_model *model, const char *path,
                                  pare_error **error);
/* Saves to `path`, as the flags ask. With a `descriptor` that is not -1, writes to that as
 * pare_model_save_stream does, and `path` is only its name. */
PARE_API pare_status pare_job_save(pare_job *job, pare_model *model, const char *path,
                                   int descriptor, pare_error **error);
/* For a job that does not run: adds a model, with its inputs and outputs, to the table. */
PARE_API pare_status pare_job_inspect(pare_job *job, pare_model *model, const char *title,
                                      pare_error **error);
/* Sends the listener a warning or a note of the caller's own, and keeps it for the report. */
PARE_API void pare_job_tell(pare_job *job, pare_event event, const char *text);

typedef enum pare_report_format {
    PARE_REPORT_JSON = 0, /* only of a job that has run; docs/usage.md lists the keys */
    PARE_REPORT_TABLE = 1,
    PARE_REPORT_COLOURED_TABLE = 2
} pare_report_format;

/* The caller frees the text with free(). */
PARE_API char *pare_job_report(const pare_job *job, pare_report_format format, pare_error **error);

/* A copy that is safe to show: control characters and bytes that are not UTF-8 become \xNN. The
 * caller frees it with free(). NULL when there is no memory. */
PARE_API char *pare_printable(const char *text);

PARE_END_DECLS
#endif

#endif
