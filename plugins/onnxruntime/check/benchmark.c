/* A machine's speed drifts. So the two models run in pairs, each going first in turn, and the
 * figures are quantiles of the pairs' ratios. */
#include "onnxruntime/check/benchmark.h"

#include <stdlib.h>

enum { BEFORE, AFTER, SIDES };
enum { WARM_UP_PAIRS = 2, FEWEST_PAIRS = 10, MOST_PAIRS = 500 };

/* Past the fewest pairs, more are run until they have taken this long. */
static const double enough_seconds = 2;

struct timings {
    double seconds[SIDES][MOST_PAIRS];
    double ratios[MOST_PAIRS];
    size_t count;
};

static bool time_pair(struct runtime runtimes[SIDES], const struct trial *trial, size_t pair,
                      struct problem *problem)
{
    bool has_run = true;
    for (size_t turn = 0; has_run && turn < SIDES; turn++) {
        struct pool pool = {0};
        struct data outputs;
        has_run =
            runtime_run(&runtimes[(pair + turn) % SIDES], &pool, &trial->feeds, &outputs, problem);
        if (pool.has_failed)
            problem_set(problem, "out of memory");
        pool_free(&pool);
    }
    return has_run;
}

static bool time_pairs(struct runtime runtimes[SIDES], const struct trial *trial,
                       struct timings *timings, struct problem *problem)
{
    for (size_t pair = 0; pair < WARM_UP_PAIRS; pair++) {
        if (!time_pair(runtimes, trial, pair, problem))
            return false;
    }
    double spent = 0;
    while (timings->count < FEWEST_PAIRS ||
           (timings->count < MOST_PAIRS && spent < enough_seconds)) {
        size_t pair = timings->count++;
        if (!time_pair(runtimes, trial, pair, problem))
            return false;
        double before = timings->seconds[BEFORE][pair] = runtimes[BEFORE].seconds;
        double after = timings->seconds[AFTER][pair] = runtimes[AFTER].seconds;
        timings->ratios[pair] = before > 0 ? after / before : 1;
        spent += before + after;
    }
    return true;
}

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Sorts the numbers. */
static double quantile(double *numbers, size_t count, double share)
{
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    return numbers[(size_t)(share * (double)(count - 1) + 0.5)];
}

static void record(pare_check *check, struct timings *timings)
{
    size_t count = timings->count;
    pare_check_record(check, "benchmark.ratio", quantile(timings->ratios, count, 0.5));
    pare_check_record(check, "benchmark.ratio_low", quantile(timings->ratios, count, 0.25));
    pare_check_record(check, "benchmark.ratio_high", quantile(timings->ratios, count, 0.75));
    pare_check_record(check, "benchmark.seconds_before",
                      quantile(timings->seconds[BEFORE], count, 0.5));
    pare_check_record(check, "benchmark.seconds_after",
                      quantile(timings->seconds[AFTER], count, 0.5));
    pare_check_record(check, "benchmark.pairs", (double)count);
}

static bool load(struct runtime *runtime, pare_check *check, pare_model *model,
                 struct problem *problem)
{
    runtime->is_timed = true;
    return runtime_open(runtime, pare_check_options(check), problem) &&
           runtime_load(runtime, model, NULL, problem) == PARE_OK;
}

pare_status benchmark(pare_check *check, const struct trial *trial)
{
    pare_model *original = pare_check_replay(check, pare_check_reference(check), NULL);
    if (!original)
        return PARE_FAILED;

    struct runtime runtimes[SIDES] = {0};
    struct timings timings = {0};
    struct problem problem = {0};
    if (!load(&runtimes[BEFORE], check, original, &problem))
        pare_check_warn(check, "nothing was timed, as the original does not load: %s",
                        problem.text);
    else if (!load(&runtimes[AFTER], check, pare_check_model(check), &problem))
        pare_check_warn(check, "nothing was timed, as the result does not load: %s", problem.text);
    else if (!time_pairs(runtimes, trial, &timings, &problem))
        pare_check_warn(check, "nothing was timed, as a run failed: %s", problem.text);
    else
        record(check, &timings);
    runtime_close(&runtimes[BEFORE]);
    runtime_close(&runtimes[AFTER]);
    return PARE_OK;
}
