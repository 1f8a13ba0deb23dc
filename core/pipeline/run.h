/* Running a pipeline on a model. */
#ifndef CORE_PIPELINE_RUN_H
#define CORE_PIPELINE_RUN_H

#include "engine/engine.h"
#include "pipeline/pipeline.h"

/* Starts as zeros. */
struct figures {
    struct arena arena;
    struct list list;
};

struct pare_run {
    const pare_pipeline *pipeline;
    unsigned events;
    pare_listener_fn *listener;
    void *listener_data;
    char *explain;
    size_t stop_after;
    bool verify_each;

    struct engine *engine; /* while the run is under way */
    const char *stage;
    struct figures figures;
    size_t rewrite_count;
    size_t fired_counts[]; /* by the index of a pass's registry */
};

/* run.c */

void run_tell(const pare_run *run, pare_event event, const pare_pass *pass, const char *text);
/* Runs every stage on a new engine, which is left in `run->engine` for run_end. */
pare_status run_stages(pare_run *run, pare_model *model, pare_error **error);
/* Keeps the engine's counts, and frees it. */
void run_end(pare_run *run);

/* target.c */

/* Warns of the lacked operators that are left in the model; with `strict`, fails. */
pare_status target_check(const pare_run *run, pare_model *model, pare_error **error);

/* figures.c */

/* False when memory has run out. */
bool figures_add(struct figures *figures, const char *name, double number);
void figures_clear(struct figures *figures);

/* check.c */

/* Calls the checkers of the enabled passes, while the run's engine is still there. */
pare_status run_checkers(pare_run *run, pare_model *model, bool can_replay, pare_error **error);

#endif
