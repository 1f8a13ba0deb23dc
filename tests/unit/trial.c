#include "trial.h"

#include "built-in.h"
#include "sketch.h"

#include <stdlib.h>
#include <string.h>

static struct trial current;
static struct arena arena;
static const char *rejections;
static bool has_called_pass;

static pare_status call_once(pare_match *m, pare_graph *graph, void *data)
{
    if (has_called_pass)
        return PARE_OK;
    has_called_pass = true;
    return current.pass(m, graph, data);
}

static pare_status init(pare_registry *r)
{
    define_sketch_operators(r);
    if (current.pass)
        return pare_add_model_pass(r, call_once, NULL);
    if (current.rule)
        return pare_add_rule(r, current.pattern, current.rule, NULL);
    return pare_add_replacement(r, current.pattern, current.replacement);
}

static void note_rejection(pare_event event, const pare_pass *pass, const char *text, void *data)
{
    (void)event;
    (void)pass;
    (void)data;
    rejections = arena_printf(&arena, "%s%s\n", rejections, text);
}

static pare_model *model_of(struct trial trial)
{
    return sketch(&arena, trial.values ? trial.values : "x[N,4] z[N,4]", trial.nodes,
                  trial.outputs ? trial.outputs : "y");
}

/* The model after the run, and the run's error message or "". */
static pare_model *run_trial(struct trial trial, const char **message)
{
    current = trial;
    rejections = "";
    has_called_pass = false;
    pare_error *error = NULL;
    pare_pipeline *pipeline = pipeline_of(init, &error);
    assert_string_equal(pare_error_message(error), "");

    pare_model *model = model_of(trial);
    pare_run *run = pare_run_new(pipeline, NULL);
    pare_run_verify_each(run, true);
    pare_run_explain(run, "test", NULL);
    pare_run_listen(run, PARE_EVENT_REJECTION, note_rejection, NULL);
    pare_status status = pare_run_on(run, model, &error);
    assert_int_equal(status, error ? PARE_FAILED : PARE_OK);
    assert_int_equal(has_called_pass, trial.pass != NULL);

    *message = arena_text(&arena, pare_error_message(error));
    pare_error_free(error);
    pare_run_free(run);
    pare_pipeline_free(pipeline);
    return model;
}

static pare_model *run_to_the_end(struct trial trial)
{
    const char *message;
    pare_model *model = run_trial(trial, &message);
    assert_string_equal(message, "");
    assert_int_equal(pare_model_verify(model, NULL), PARE_OK);
    return model;
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("`%s` does not hold `%s`", text, part);
}

void assert_gives(struct trial trial, const char *result)
{
    pare_model *model = run_to_the_end(trial);
    assert_string_equal(sketch_text(&arena, model), result);
    pare_model_free(model);
    arena_free(&arena);
}

void assert_unchanged(struct trial trial, const char *reason)
{
    pare_model *models[] = {model_of(trial), run_to_the_end(trial)};
    void *bytes[2];
    size_t sizes[2];
    assert_string_equal(sketch_text(&arena, models[1]), sketch_text(&arena, models[0]));
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(pare_model_save_memory(models[i], &bytes[i], &sizes[i], NULL), PARE_OK);
        pare_model_free(models[i]);
    }
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(bytes[0], bytes[1], sizes[0]);
    assert_holds(rejections, reason ? reason : "");
    free(bytes[0]);
    free(bytes[1]);
    arena_free(&arena);
}

void assert_fails(struct trial trial, const char *cause)
{
    const char *message;
    pare_model *model = run_trial(trial, &message);
    assert_holds(message, cause);
    void *bytes;
    size_t size;
    assert_int_equal(pare_model_save_memory(model, &bytes, &size, NULL), PARE_FAILED);
    pare_model_free(model);
    arena_free(&arena);
}
