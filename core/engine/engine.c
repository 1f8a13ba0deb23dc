/* The engine's lifetime, and its stages. */
#include "engine/engine.h"

#include "engine/progress.h"
#include "engine/sweep.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Most stages settle within these rounds, which are not worth judging. */
    FIRST_ROUNDS = 8,
    MOST_STALLED_ROUNDS = 100,
    MOST_FRESH_STARTS = 8,
    /* A stage may make this many rewrites, and this many more for each value, since the model
     * last shrank. */
    FREE_REWRITES = 100000,
    REWRITES_PER_VALUE = 20
};

struct engine {
    pare_model *model;
    struct inferrer inferrer;
    struct ledger ledger;
    struct sweeper sweeper;
    size_t rewrites_at_fresh_start;
};

struct engine *engine_new(pare_model *model, const struct engine_settings *settings)
{
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        model_no_memory(model);
        return NULL;
    }

    engine->model = model;
    pare_match *match = &engine->sweeper.match;
    *match = (pare_match){.model = model, .inferrer = &engine->inferrer, .ledger = &engine->ledger};
    match->last_bits.model = model;
    engine->inferrer = (struct inferrer){
        .model = model,
        .opcodes = {model, settings->catalogue, &match->changes.opsets},
        .distinct_dims = settings->distinct_dims,
        .all_is_stale = true,
    };

    struct ledger *ledger = &engine->ledger;
    *ledger = (struct ledger){.model = model, .settings = settings->ledger};
    ledger->fired = arena_array(&ledger->arena, ledger->settings.pass_count, sizeof *ledger->fired);
    if (!ledger->fired) {
        model_no_memory(model);
        engine_free(engine);
        return NULL;
    }

    for (size_t i = 0; i < model->opcode_list.count; i++)
        catalogue_resolve(settings->catalogue, model, model->opcode_list.items[i]);
    return engine;
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;

    pare_model *model = engine->model;
    model_settle_names(model);
    for (size_t i = 0; i < model->opcode_list.count; i++) {
        struct opcode *opcode = model->opcode_list.items[i];
        *opcode = (struct opcode){opcode->domain,
                                  opcode->name,
                                  opcode->overload,
                                  opcode->version,
                                  .function = opcode->function,
                                  .was_read = opcode->was_read};
    }

    match_free(&engine->sweeper.match);
    table_free(&engine->ledger.told);
    arena_free(&engine->inferrer.facts);
    arena_free(&engine->ledger.arena);
    free(engine);
}

void engine_end_explanation(struct engine *engine, const pare_registry *pass)
{
    explain_silence(&engine->ledger, pass);
}

size_t engine_rewrite_count(const struct engine *engine)
{
    return engine->ledger.rewrite_count;
}

size_t engine_fired_count(const struct engine *engine, const pare_registry *pass)
{
    return engine->ledger.fired[pass->index];
}

size_t engine_reference(const struct engine *engine)
{
    return engine->ledger.reference;
}

void engine_advise_opset(struct engine *engine)
{
    ledger_advise_opset(&engine->ledger);
}

pare_status engine_infer(struct engine *engine)
{
    return infer_model(&engine->inferrer);
}

static void add_rules(struct engine *engine, const pare_registry *pass)
{
    for (size_t i = 0; i < pass->rules.count; i++) {
        if (!list_push(&engine->sweeper.rules, &engine->ledger.arena, pass->rules.items[i]))
            model_no_memory(engine->model);
    }
}

static void flush_rules(struct engine *engine)
{
    if (engine->sweeper.rules.count > 0)
        sweep_rules(&engine->sweeper);
    engine->sweeper.rules.count = 0;
}

static void run_round(struct engine *engine, pare_registry *const *passes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        add_rules(engine, passes[i]);
        if (passes[i]->walkers.count > 0)
            flush_rules(engine);
        for (size_t j = 0; j < passes[i]->walkers.count; j++)
            sweep_walker(&engine->sweeper, passes[i], passes[i]->walkers.items[j]);
    }
    flush_rules(engine);
}

/* `before` holds each pass's count from before the last round. */
static pare_status refuse_unsettled(struct engine *engine, const char *stage,
                                    pare_registry *const *passes, size_t count,
                                    const size_t *before)
{
    const char *names = "";
    for (size_t i = 0; i < count && names; i++) {
        const pare_registry *pass = passes[i];
        if (engine->ledger.fired[pass->index] > before[pass->index])
            names = arena_printf(&engine->ledger.arena, "%s%s%s", names, *names ? ", " : "",
                                 pass->name);
    }
    if (!names)
        return model_no_memory(engine->model);
    return model_fail(engine->model,
                      "the stage \"%s\" never settles; these passes keep rewriting: %s", stage,
                      names);
}

static void allow_rewrites(struct engine *engine, size_t value_count)
{
    engine->sweeper.rewrite_limit =
        engine->ledger.rewrite_count + FREE_REWRITES + REWRITES_PER_VALUE * value_count;
}

/* False if the rounds never settle. `before` gets each pass's count from before the last one. */
static bool run_rounds(struct engine *engine, pare_registry *const *passes, size_t count,
                       bool repeat, size_t *before)
{
    struct ledger *ledger = &engine->ledger;
    size_t value_count = engine->model->value_count;
    allow_rewrites(engine, value_count);

    struct progress progress = PROGRESS_INIT;
    size_t stalled_rounds = 0;
    for (size_t round = 1;
         stalled_rounds < MOST_STALLED_ROUNDS && !sweep_must_stop(&engine->sweeper); round++) {
        size_t rewrites = ledger->rewrite_count;
        memcpy(before, ledger->fired, ledger->settings.pass_count * sizeof *before);
        run_round(engine, passes, count);
        if (!repeat || ledger->rewrite_count == rewrites)
            break;

        bool is_at_limit = ledger->rewrite_count >= engine->sweeper.rewrite_limit;
        if (round < FIRST_ROUNDS && !is_at_limit)
            continue;
        enum advance advance = progress_judge(&progress, engine->model);
        stalled_rounds += advance == STALLED;
        if (advance == SHRUNK)
            allow_rewrites(engine, value_count);
    }
    progress_free(&progress);
    return stalled_rounds < MOST_STALLED_ROUNDS &&
           ledger->rewrite_count < engine->sweeper.rewrite_limit;
}

/* Forgets what was learned from nodes that may be gone. False if there is nothing to forget. */
static bool start_afresh(struct engine *engine)
{
    bool has_changed = engine->ledger.rewrite_count != engine->rewrites_at_fresh_start;
    if (!has_changed || !engine->inferrer.has_learned || engine->inferrer.is_preparing)
        return false;

    engine->inferrer.all_is_stale = true;
    engine->rewrites_at_fresh_start = engine->ledger.rewrite_count;
    return true;
}

/* A stage starts and ends with what the model itself proves, as a second run would. Knowing more
 * can hide a rewrite too, as equal sizes then go by another symbol. */
static bool settle(struct engine *engine, pare_registry *const *passes, size_t count, bool repeat,
                   size_t *before)
{
    start_afresh(engine);
    for (int start = 0; start < MOST_FRESH_STARTS; start++) {
        if (!run_rounds(engine, passes, count, repeat, before))
            return false;
        if (!repeat || !start_afresh(engine))
            break;
    }
    return true;
}

void engine_set_preparing(struct engine *engine, bool is_preparing)
{
    engine->inferrer.is_preparing = is_preparing;
}

pare_status engine_run_stage(struct engine *engine, const char *name, pare_registry *const *passes,
                             size_t count, bool repeat)
{
    pare_model *model = engine->model;
    if (model->has_training_info && count > 0) {
        ledger_tell(&engine->ledger, EVENT_WARNING, NULL,
                    "the model has training_info, which may read any of its values, so it is left "
                    "as it is");
        return model_status(model, NULL);
    }

    size_t *before =
        arena_array(&engine->ledger.arena, engine->ledger.settings.pass_count, sizeof *before);
    if (!before)
        return model_no_memory(model);

    bool is_editing = strcmp(name, "edit") == 0;
    engine->inferrer.all_is_stale |= engine->inferrer.is_editing != is_editing;
    engine->inferrer.is_editing = is_editing;
    check_opsets(&engine->sweeper.match);
    /* The tests proofread the standard passes, by asking for each rewrite to be verified. */
    for (size_t i = 0; i < count; i++) {
        if (!passes[i]->is_standard || engine->ledger.settings.verify_each)
            check_spelling(&engine->sweeper.match, passes[i]);
    }

    if (!settle(engine, passes, count, repeat, before))
        return refuse_unsettled(engine, name, passes, count, before);
    return model_status(model, NULL);
}
