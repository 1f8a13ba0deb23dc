#include "onnxruntime/check/reference.h"

#include "onnxruntime/check/inputs.h"

#include <string.h>

/* A coin can fall the same way twice, so a model with a random operator is run more often. */
enum { REPEATS = 1, REPEATS_IF_RANDOM = 12 };

struct recorder {
    struct reference *reference;
    struct runtime *runtime;
    struct pool pool;
    struct inputs inputs;
    struct tolerance tolerance;
    uint64_t seed;
    int repeats;
    bool is_out_of_memory;
    struct problem first_failure;
};

static bool has_random_node(const pare_model *model)
{
    const pare_graph *graph = pare_model_graph(model);
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (pare_node_is_random(node) == PARE_YES)
            return true;
    }
    return false;
}

static bool find_random_outputs(struct recorder *recorder, struct trial *trial,
                                struct problem *problem)
{
    struct pool pool = {0};
    struct data again;
    bool has_run = runtime_run(recorder->runtime, &pool, &trial->feeds, &again, problem);
    for (size_t i = 0; has_run && i < again.count; i++) {
        double error = 0;
        struct problem difference;
        trial->is_random[i] |= !outputs_agree(&trial->expected.items[i], &again.items[i],
                                              &recorder->tolerance, &error, &difference);
    }
    trial->pool.has_failed |= pool.has_failed;
    pool_free(&pool);
    return has_run;
}

static bool run_trial(struct recorder *recorder, struct trial *trial, struct problem *problem)
{
    if (!runtime_run(recorder->runtime, &trial->pool, &trial->feeds, &trial->expected, problem))
        return false;
    if (!outputs_have_numbers(&trial->expected))
        return problem_set(problem, "its outputs are empty, or hold nothing but NaN and infinity");

    trial->is_random = pool_alloc(&trial->pool, trial->expected.count, sizeof *trial->is_random);
    bool has_run = trial->is_random != NULL;
    for (int i = 0; has_run && i < recorder->repeats; i++)
        has_run = find_random_outputs(recorder, trial, problem);
    return has_run;
}

static bool repeats_sizes(const struct reference *reference, const struct trial *trial)
{
    for (size_t i = 0; *trial->sizes.text && i < reference->trial_count; i++) {
        if (strcmp(reference->trials[i].sizes.text, trial->sizes.text) == 0)
            return true;
    }
    return false;
}

static void try_guess(struct recorder *recorder, size_t index)
{
    struct reference *reference = recorder->reference;
    struct trial *trial = &reference->trials[reference->trial_count];
    struct problem problem = {0};
    if (inputs_make(&trial->pool, &recorder->inputs, &guesses[index],
                    recorder->seed * guess_count + index, &trial->feeds, &trial->sizes) &&
        !repeats_sizes(reference, trial) && run_trial(recorder, trial, &problem)) {
        for (size_t i = 0; i < trial->expected.count; i++) {
            if (trial->is_random[i])
                reference->random_output = trial->expected.items[i].name;
        }
        reference->trial_count++;
        return;
    }

    if (!*recorder->first_failure.text && *trial->sizes.text)
        problem_set(&recorder->first_failure, "at %s: %s", trial->sizes.text, problem.text);
    else if (!*recorder->first_failure.text)
        recorder->first_failure = problem;
    recorder->is_out_of_memory |= trial->pool.has_failed;
    pool_free(&trial->pool);
    *trial = (struct trial){0};
}

static size_t trials_wanted(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        if (!inputs->items[i].given)
            return MAX_TRIALS;
    }
    return 1;
}

static pare_status record_trials(struct recorder *recorder, pare_check *check)
{
    struct reference *reference = recorder->reference;
    size_t wanted = trials_wanted(&recorder->inputs);
    for (size_t i = 0; i < guess_count && reference->trial_count < wanted; i++) {
        if (!guesses[i].is_last_resort || reference->trial_count == 0)
            try_guess(recorder, i);
        if (recorder->is_out_of_memory)
            return pare_check_fail(check, PARE_FAILED, "out of memory for the check's tensors");
    }
    if (reference->trial_count > 0)
        return PARE_OK;
    return pare_check_fail(check, PARE_FAILED,
                           "nothing was checked: the original model does not run on any inputs "
                           "that were tried; give some with --model-check-inputs (%s)",
                           recorder->first_failure.text);
}

static pare_status record(struct recorder *recorder, pare_check *check)
{
    const pare_options *options = pare_check_options(check);
    pare_model *optimized = pare_check_model(check);
    const char *description;
    pare_model *model = pare_check_replay(check, pare_check_reference(check), &description);
    if (!model)
        return PARE_FAILED;

    struct problem problem;
    if (!inputs_read(&recorder->pool, options, model, optimized, &recorder->inputs, &problem))
        return pare_check_fail(check, PARE_FAILED, "%s", problem.text);
    recorder->seed = (uint64_t)pare_option_int(options, "seed");
    recorder->repeats = has_random_node(model) ? REPEATS_IF_RANDOM : REPEATS;
    recorder->reference->precision = model_precision(model);
    recorder->reference->half_count = model_half_count(model);
    recorder->tolerance = tolerance_for(options, recorder->reference->precision);

    pare_status status = runtime_load(recorder->runtime, model, NULL, &problem);
    if (status == PARE_REJECTED)
        return pare_check_fail(check, PARE_FAILED,
                               "nothing was checked: the original model does not run in ONNX "
                               "Runtime %s: %s",
                               recorder->runtime->version, problem.text);
    if (status != PARE_OK)
        return pare_check_fail(check, PARE_FAILED, "%s", problem.text);
    return record_trials(recorder, check);
}

pare_status reference_record(struct reference *reference, pare_check *check,
                             struct runtime *runtime)
{
    struct recorder recorder = {.reference = reference, .runtime = runtime};
    pare_status status = record(&recorder, check);
    pool_free(&recorder.pool);
    return status;
}

void reference_free(struct reference *reference)
{
    for (size_t i = 0; i < reference->trial_count; i++)
        pool_free(&reference->trials[i].pool);
}
