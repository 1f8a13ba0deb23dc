/* The engine runs passes on one model, and keeps its inferred types up to date. */
#ifndef CORE_ENGINE_ENGINE_H
#define CORE_ENGINE_ENGINE_H

#include "rewrite/ledger.h"

struct engine_settings {
    const struct catalogue *catalogue;
    bool distinct_dims;
    struct ledger_settings ledger;
};

/* Failures go to the model: see model_status. Freeing the engine settles the model's names. */
struct engine *engine_new(pare_model *model, const struct engine_settings *settings);
void engine_free(struct engine *engine);

/* While set, what nodes require of sizes is not worked through. A stage without it must follow. */
void engine_set_preparing(struct engine *engine, bool is_preparing);
/* Runs the passes in order; the rules of neighbours share one sweep. With `repeat`, goes on
 * until nothing changes, and fails, naming the passes at fault, if that never happens. */
pare_status engine_run_stage(struct engine *engine, const char *name, pare_registry *const *passes,
                             size_t count, bool repeat);
/* After the last stage: says which newer opset would have allowed more fusions. */
void engine_advise_opset(struct engine *engine);
/* Brings every inferred type up to date. */
pare_status engine_infer(struct engine *engine);

/* After the last stage, answers `explain` if nothing has. `pass` is the one that it names, if any.
 */
void engine_end_explanation(struct engine *engine, const pare_registry *pass);

size_t engine_rewrite_count(const struct engine *engine);
size_t engine_fired_count(const struct engine *engine, const pare_registry *pass);
/* The number of the last rewrite that called pare_redefine_model, or 0. */
size_t engine_reference(const struct engine *engine);

#endif
