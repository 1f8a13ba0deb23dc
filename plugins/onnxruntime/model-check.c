/* Runs the model before and after in ONNX Runtime, and names the rewrite that changed its results.
 *
 * Rewrites are counted and repeatable, so the model can be had again as it was after any of them.
 * A bisection over that count ends at a rewrite that found a right model and left a wrong one.
 */
#include "onnxruntime/check/benchmark.h"
#include "onnxruntime/check/overflow.h"
#include "onnxruntime/check/reference.h"

#include <string.h>

struct judge {
    pare_check *check;
    struct runtime runtime;
    struct reference reference;
    struct tolerance tolerance; /* for the model that is being judged */
    double largest_error;
};

static bool trial_agrees(struct judge *judge, const struct trial *trial, struct pool *pool,
                         struct problem *difference)
{
    struct data found;
    struct problem cause = {0};
    if (!runtime_run(&judge->runtime, pool, &trial->feeds, &found, &cause))
        return problem_set(difference, "the model no longer runs: %s", cause.text);
    if (found.count != trial->expected.count)
        return problem_set(difference, "the model has %zu outputs instead of %zu", found.count,
                           trial->expected.count);

    for (size_t i = 0; i < found.count; i++) {
        const struct datum *expected = &trial->expected.items[i];
        if (strcmp(expected->name, found.items[i].name) != 0)
            return problem_set(difference, "the output \"%s\" is now \"%s\"", expected->name,
                               found.items[i].name);
        if (!trial->is_random[i] && !outputs_agree(expected, &found.items[i], &judge->tolerance,
                                                   &judge->largest_error, difference))
            return false;
    }
    return true;
}

/* The coarser of the model's and the reference's. */
static enum precision common_precision(const struct judge *judge, pare_model *model)
{
    enum precision own = model_precision(model);
    return own > judge->reference.precision ? own : judge->reference.precision;
}

/* PARE_CHECK_FAILED when the model differs from the reference. PARE_FAILED has ended the check. */
static pare_status judge_model(struct judge *judge, pare_model *model, struct problem *difference)
{
    judge->tolerance =
        tolerance_for(pare_check_options(judge->check), common_precision(judge, model));

    struct problem cause;
    pare_status status = runtime_load(&judge->runtime, model, NULL, &cause);
    if (status == PARE_REJECTED) {
        problem_set(difference, "ONNX Runtime %s no longer loads the model: %s",
                    judge->runtime.version, cause.text);
        return PARE_CHECK_FAILED;
    }
    if (status != PARE_OK)
        return pare_check_fail(judge->check, PARE_FAILED, "%s", cause.text);

    for (size_t i = 0; i < judge->reference.trial_count; i++) {
        const struct trial *trial = &judge->reference.trials[i];
        struct pool pool = {0};
        bool agrees = trial_agrees(judge, trial, &pool, difference);
        pool_free(&pool);
        if (pool.has_failed)
            return pare_check_fail(judge->check, PARE_FAILED,
                                   "out of memory for the check's tensors");
        if (agrees)
            continue;
        if (*trial->sizes.text)
            problem_append(difference, ", at %s", trial->sizes.text);
        return PARE_CHECK_FAILED;
    }
    return PARE_OK;
}

static pare_status judge_precision(struct judge *judge, pare_model *model,
                                   struct problem *difference)
{
    (void)difference;
    bool is_kept = common_precision(judge, model) == judge->reference.precision;
    return is_kept ? PARE_OK : PARE_CHECK_FAILED;
}

static pare_status judge_halves(struct judge *judge, pare_model *model, struct problem *difference)
{
    (void)difference;
    return model_half_count(model) <= judge->reference.half_count ? PARE_OK : PARE_CHECK_FAILED;
}

typedef pare_status judge_fn(struct judge *judge, pare_model *model, struct problem *difference);

/* The model fails `test` after `*failing` rewrites. Lowers that to where it begins to, and keeps
 * `difference` in step, so that it does not show what a later rewrite did. */
static bool bisect(struct judge *judge, judge_fn *test, size_t *failing, struct problem *difference)
{
    size_t passing = pare_check_reference(judge->check);
    while (*failing - passing > 1) {
        size_t middle = passing + (*failing - passing) / 2;
        struct problem found = {0};
        pare_model *model = pare_check_replay(judge->check, middle, NULL);
        pare_status status = model ? test(judge, model, &found) : PARE_FAILED;
        if (status == PARE_FAILED)
            return false;
        if (status == PARE_OK) {
            passing = middle;
        } else {
            *failing = middle;
            *difference = found;
        }
    }
    return true;
}

/* Judges the model as it is after `rewrites` rewrites, and fails the check if that is wrong. */
static pare_status judge_and_blame(struct judge *judge, pare_model *model, size_t rewrites)
{
    pare_check *check = judge->check;
    struct problem difference;
    pare_status status = model ? judge_model(judge, model, &difference) : PARE_FAILED;
    if (status != PARE_CHECK_FAILED)
        return status;
    if (rewrites == pare_check_reference(check))
        return pare_check_fail(check, PARE_FAILED,
                               "nothing was checked: the original model is random: %s",
                               difference.text);

    const char *description;
    if (!bisect(judge, judge_model, &rewrites, &difference) ||
        !pare_check_replay(check, rewrites, &description))
        return PARE_FAILED;
    return pare_check_fail(check, PARE_CHECK_FAILED,
                           "the model check failed: %s. Rewrite %zu of %zu broke it: %s",
                           difference.text, rewrites, pare_check_rewrite_count(check), description);
}

/* The tolerance of float16 would hide small faults of the rewrites before a conversion to it. */
static pare_status judge_before_conversion(struct judge *judge)
{
    pare_check *check = judge->check;
    size_t conversion = pare_check_rewrite_count(check);
    if (common_precision(judge, pare_check_model(check)) == judge->reference.precision)
        return PARE_OK;

    struct problem ignored;
    const char *description;
    if (!bisect(judge, judge_precision, &conversion, &ignored) ||
        !pare_check_replay(check, conversion, &description))
        return PARE_FAILED;
    pare_check_note(check,
                    "a wider tolerance holds from rewrite %zu, which lowers the precision: %s",
                    conversion, description);
    return judge_and_blame(judge, pare_check_replay(check, conversion - 1, NULL), conversion - 1);
}

static pare_status judge_ranges(struct judge *judge)
{
    struct problem ignored;
    size_t conversion = pare_check_rewrite_count(judge->check);
    if (judge_halves(judge, pare_check_model(judge->check), &ignored) == PARE_OK)
        return PARE_OK;
    if (!bisect(judge, judge_halves, &conversion, &ignored))
        return PARE_FAILED;
    return warn_of_overflows(judge->check, &judge->runtime, &judge->reference, conversion);
}

static void report_success(const struct judge *judge)
{
    const struct reference *reference = &judge->reference;
    struct problem sizes = {0};
    for (size_t i = 0; i < reference->trial_count && *reference->trials[i].sizes.text; i++)
        problem_append(&sizes, "%s%s", i ? "; " : " (", reference->trials[i].sizes.text);
    if (*sizes.text)
        problem_append(&sizes, ")");

    pare_check_note(judge->check,
                    "the model check passed in ONNX Runtime %s: %zu run%s%s, largest error %.3g, "
                    "rtol %g",
                    judge->runtime.version, reference->trial_count,
                    reference->trial_count == 1 ? "" : "s", sizes.text, judge->largest_error,
                    judge->tolerance.rtol);
    if (*sizes.text && reference->trial_count == 1)
        pare_check_warn(judge->check, "the original model ran at only one of the sizes tried");
}

static void warn_of_blank_outputs(const struct judge *judge)
{
    const struct reference *reference = &judge->reference;
    const struct data *outputs = &reference->trials[0].expected;
    for (size_t i = 0; i < outputs->count; i++) {
        bool has_numbers = false;
        for (size_t k = 0; k < reference->trial_count; k++)
            has_numbers |= output_has_numbers(&reference->trials[k].expected.items[i]);
        if (!has_numbers)
            pare_check_warn(
                judge->check,
                "the values of the output \"%s\" were not checked: it was empty, NaN or "
                "infinite in every run; give real inputs with --model-check-inputs",
                outputs->items[i].name);
    }
}

static pare_status run_check(struct judge *judge)
{
    pare_check *check = judge->check;
    struct problem problem;
    if (!runtime_open(&judge->runtime, pare_check_options(check), &problem))
        return pare_check_fail(check, PARE_FAILED, "%s", problem.text);
    if (reference_record(&judge->reference, check, &judge->runtime) != PARE_OK)
        return PARE_FAILED;

    pare_status status = judge_before_conversion(judge);
    if (status == PARE_OK)
        status = judge_ranges(judge);
    if (status == PARE_OK)
        status = judge_and_blame(judge, pare_check_model(check), pare_check_rewrite_count(check));
    if (status != PARE_OK)
        return status;
    if (judge->reference.random_output)
        return pare_check_fail(check, PARE_FAILED,
                               "the model cannot be checked: it is random, as its output \"%s\" "
                               "differs between two runs of the original; if an input sets the "
                               "noise, give zeros for it with --model-check-inputs",
                               judge->reference.random_output);
    report_success(judge);
    warn_of_blank_outputs(judge);
    return PARE_OK;
}

static pare_status check_model(pare_check *check, void *data)
{
    (void)data;
    struct judge judge = {.check = check};
    pare_status status = run_check(&judge);
    runtime_close(&judge.runtime);
    if (status == PARE_OK && pare_option_flag(pare_check_options(check), "benchmark"))
        status = benchmark(check, &judge.reference.trials[0]);
    reference_free(&judge.reference);
    return status;
}

static pare_status configure(pare_registry *r, const pare_options *options, void *data)
{
    (void)data;
    const char *const names[] = {"rtol", "atol"};
    for (size_t i = 0; i < 2; i++) {
        if (pare_option_number(options, names[i]) < 0)
            return pare_option_error(r, names[i], 0, 0, "a tolerance cannot be negative");
    }
    return PARE_OK;
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "finish");
    pare_add_option(r, "input", PARE_OPTION_LIST, NULL,
                    "An input's shape or values, as in x:1,3,224,224 or x:file.npy");
    pare_add_option(r, "rtol", PARE_OPTION_NUMBER, NULL,
                    "The relative tolerance; by default, one that suits the element types");
    pare_add_option(r, "atol", PARE_OPTION_NUMBER, NULL,
                    "The absolute tolerance; by default, one that suits each output's size");
    pare_add_option(r, "seed", PARE_OPTION_INT, "0", "The seed of the made-up inputs");
    pare_add_option(r, "runtime", PARE_OPTION_TEXT, NULL,
                    "The file of ONNX Runtime's library; by default, ONNXPARE_ONNXRUNTIME");
    pare_add_option(r, "custom-lib", PARE_OPTION_LIST, NULL,
                    "A library of custom operators for ONNX Runtime");
    pare_add_option(r, "benchmark", PARE_OPTION_FLAG, "no", "Also time the model before and after");
    pare_on_configure(r, configure, NULL);
    return pare_add_checker(r, check_model, NULL);
}

PARE_PLUGIN("model-check", "Compare the results before and after in ONNX Runtime", init);
