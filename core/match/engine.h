/* The engine runs passes on one model, and keeps its inferred types up to date. */
#ifndef CORE_MATCH_ENGINE_H
#define CORE_MATCH_ENGINE_H

#include "match/pass.h"

enum engine_event {
    EVENT_WARNING,
    EVENT_NOTE,
    EVENT_REWRITE,   /* the text names the nodes; sent only with `describe_rewrites` */
    EVENT_REJECTION, /* the text names the node and the reason; sent only with `explain` */
    EVENT_PROGRESS   /* no text; sent now and then during a sweep */
};

/* `pass` is NULL for an event that comes from none. */
typedef void engine_listener_fn(enum engine_event event, const pare_registry *pass,
                                const char *text, void *data);

struct engine_settings {
    const struct catalogue *catalogue;
    size_t pass_count;
    size_t stop_after;   /* no rewrite after this many; SIZE_MAX for no limit */
    const char *explain; /* the name of a pass, a node or a node's output; or NULL */
    bool verify_each;
    bool describe_rewrites;
    bool distinct_dims;
    engine_listener_fn *listener;
    void *listener_data;
};

/* Failures go to the model: see model_status. Freeing the engine settles the model's names. */
struct engine *engine_new(pare_model *model, const struct engine_settings *settings);
void engine_free(struct engine *engine);

/* Runs the passes in order; the rules of neighbours share one sweep. With `repeat`, goes on
 * until nothing changes, and fails, naming the passes at fault, if that never happens. */
pare_status engine_run_stage(struct engine *engine, const char *name, pare_registry *const *passes,
                             size_t count, bool repeat);
/* Brings every inferred type up to date. */
pare_status engine_infer(struct engine *engine);

size_t engine_rewrite_count(const struct engine *engine);
size_t engine_fired_count(const struct engine *engine, const pare_registry *pass);
/* The number of the last rewrite that called pare_redefine_model, or 0. */
size_t engine_reference(const struct engine *engine);

#endif
