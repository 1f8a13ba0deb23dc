/* Building a pipeline of passes, and running it on models.
 *
 *     pare_pipeline *pipeline = pare_pipeline_load("default", &error);
 *     pare_run *run = pare_run_new(pipeline, &error);
 *     pare_run_on(run, model, &error);
 *
 * One thread builds a pipeline. Once finished it never changes, and any number of threads may
 * use it, each with its own run and model. A model may outlive the pipeline that ran on it.
 * Text passed in is copied; text handed out lasts as long as the pipeline, unless noted.
 */
#ifndef ONNXPARE_PIPELINE_H
#define ONNXPARE_PIPELINE_H

#include <onnxpare/options.h>

PARE_BEGIN_DECLS

typedef struct pare_pipeline pare_pipeline;
/* Belongs to its pipeline. */
typedef struct pare_pass pare_pass;
typedef struct pare_run pare_run;

/* Building. Calls take effect in their order; one that fails may have done part of its work.
 * Names are in any letter case. `passes` is the name of a pass or of a group, or a shell pattern
 * such as "fuse-*". */

/* A finished pipeline, in one call: pare_pipeline_new, _read and _finish. */
PARE_API pare_pipeline *pare_pipeline_load(const char *name, pare_error **error);
/* An empty pipeline that knows the installed plugins, and those in ONNXPARE_PLUGIN_PATH. */
PARE_API pare_pipeline *pare_pipeline_new(pare_error **error);
PARE_API void pare_pipeline_free(pare_pipeline *pipeline);

/* Adds a folder, which is searched after those added before it and before the standard ones. */
PARE_API pare_status pare_pipeline_add_plugin_dir(pare_pipeline *pipeline, const char *folder,
                                                  pare_error **error);
/* Reads a pipeline file, as `include` does. `name` is a path if it holds a "/" or ends in
 * ".ini"; else it names an installed pipeline, such as "default". */
PARE_API pare_status pare_pipeline_read(pare_pipeline *pipeline, const char *name,
                                        pare_error **error);
/* Puts each pass that is in no stage at the end of the one that it asks for. */
PARE_API pare_status pare_pipeline_enable(pare_pipeline *pipeline, const char *passes,
                                          pare_error **error);
PARE_API pare_status pare_pipeline_disable(pare_pipeline *pipeline, const char *passes,
                                           pare_error **error);
/* Assigns an option, as a pipeline file would. A group or a pattern stands for those of its
 * passes that are enabled. */
PARE_API pare_status pare_pipeline_set(pare_pipeline *pipeline, const char *passes,
                                       const char *option, const char *value, pare_error **error);
/* With true, input dims of one name are not taken to be of one size. */
PARE_API pare_status pare_pipeline_set_distinct_dims(pare_pipeline *pipeline, bool distinct,
                                                     pare_error **error);
#if PARE_ABI_VERSION >= 2
/* Says that the target lacks an operator, such as "Mish" or "com.acme::Fused", as `lacks` does in
 * a file's [target] section. */
PARE_API pare_status pare_pipeline_add_lacked(pare_pipeline *pipeline, const char *op,
                                              pare_error **error);
/* Adds a folder of pipelines, which is searched after those added before it, and before those in
 * ONNXPARE_PIPELINE_PATH and the installed ones. */
PARE_API pare_status pare_pipeline_add_pipeline_dir(pare_pipeline *pipeline, const char *folder,
                                                    pare_error **error);
/* Reads the text of a pipeline file. Messages, and the paths in it, go by `name` as its path. */
PARE_API pare_status pare_pipeline_read_text(pare_pipeline *pipeline, const char *text,
                                             const char *name, pare_error **error);
/* Adds a plugin that is a part of the host program, and its pass, which is not enabled. `init` is
 * that of plugin.h, with `data`, which must outlive the pipeline. */
typedef pare_status pare_init_fn(pare_registry *r, void *data);
PARE_API pare_status pare_pipeline_add_pass(pare_pipeline *pipeline, const char *name,
                                            const char *summary, pare_init_fn *init, void *data,
                                            pare_error **error);
/* Lets options name a copy of these bytes as they would a file, such as a .npy file for the model
 * check or for pin-values. */
PARE_API pare_status pare_pipeline_add_file(pare_pipeline *pipeline, const char *name,
                                            const void *bytes, size_t size, pare_error **error);
#endif
/* Loads and configures the enabled passes. */
PARE_API pare_status pare_pipeline_finish(pare_pipeline *pipeline, pare_error **error);

/* Looking at a pipeline. */

/* A pipeline file that runs the same. The caller frees it with free(). */
PARE_API char *pare_pipeline_text(const pare_pipeline *pipeline, pare_error **error);
/* Every pass that could be enabled, in the order of their names. */
PARE_API size_t pare_pipeline_pass_count(const pare_pipeline *pipeline);
PARE_API const pare_pass *pare_pipeline_pass(const pare_pipeline *pipeline, size_t index);
/* NULL when there is none; the error then suggests the nearest name. */
PARE_API const pare_pass *pare_pipeline_find_pass(const pare_pipeline *pipeline, const char *name,
                                                  pare_error **error);
/* Loads a pass's plugin without enabling it, in a pipeline that is not finished. */
PARE_API pare_status pare_pipeline_load_pass(pare_pipeline *pipeline, const char *name,
                                             pare_error **error);

PARE_API const char *pare_pass_name(const pare_pass *pass);
PARE_API bool pare_pass_is_enabled(const pare_pass *pass);
/* The rest give NULL or 0 until the pass is loaded, and for an index out of range. */
PARE_API const char *pare_pass_summary(const pare_pass *pass);
/* The stage that the pass asks for. */
PARE_API const char *pare_pass_stage(const pare_pass *pass);
PARE_API const pare_options *pare_pass_options(const pare_pass *pass);
PARE_API size_t pare_pass_option_count(const pare_pass *pass);
PARE_API const char *pare_pass_option_name(const pare_pass *pass, size_t index);
PARE_API const char *pare_pass_option_help(const pare_pass *pass, size_t index);
PARE_API pare_option_kind pare_pass_option_kind(const pare_pass *pass, size_t index);

/* Running. A run holds the settings for one model at a time, and the counts of the last. */

typedef enum pare_event {
    PARE_EVENT_WARNING = 1,
    PARE_EVENT_NOTE = 2,
    PARE_EVENT_REWRITE = 4,   /* one was made; the text names its nodes */
    PARE_EVENT_REJECTION = 8, /* see pare_run_explain */
    PARE_EVENT_PROGRESS = 16  /* now and then; the text is the name of the stage */
} pare_event;

/* `pass` is NULL for an event that comes from none. `text` lasts until the listener returns,
 * and may hold any bytes that a model's names do. */
typedef void pare_listener_fn(pare_event event, const pare_pass *pass, const char *text,
                              void *data);

/* The pipeline must be finished, and must outlive the run. */
PARE_API pare_run *pare_run_new(const pare_pipeline *pipeline, pare_error **error);
PARE_API void pare_run_free(pare_run *run);

/* `events` is a sum of pare_event. The listener is called on the thread of the run. */
PARE_API void pare_run_listen(pare_run *run, unsigned events, pare_listener_fn *listener,
                              void *data);
/* Sends the reasons for which a pass rejected its matches, or a node was left as it was. `name`
 * is that of a pass, a node or a node's output. */
PARE_API pare_status pare_run_explain(pare_run *run, const char *name, pare_error **error);
/* Makes no rewrite after this many. */
PARE_API void pare_run_stop_after(pare_run *run, size_t rewrites);
/* With true, verifies the model after each rewrite. */
PARE_API void pare_run_verify_each(pare_run *run, bool verify);

/* Runs every stage, then the checkers. Unless it returns PARE_OK, free the model unsaved. */
PARE_API pare_status pare_run_on(pare_run *run, pare_model *model, pare_error **error);

/* How many rewrites were made, in all and by one pass. A listener may ask too. */
PARE_API size_t pare_run_rewrite_count(const pare_run *run);
PARE_API size_t pare_run_fired_count(const pare_run *run, const pare_pass *pass);

#if PARE_ABI_VERSION >= 2
/* Gets a number that a checker recorded in the last run; false when none did. model-check's option
 * `benchmark` records benchmark.ratio and the others that docs/model-check.md lists. */
PARE_API bool pare_run_figure(const pare_run *run, const char *name, double *number);
#endif

PARE_END_DECLS

#endif
