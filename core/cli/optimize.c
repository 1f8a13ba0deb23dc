/* The main job: load a model, run the pipeline, save the result and say what changed. */
#include "cli/commands.h"
#include "cli/job.h"
#include "cli/table.h"
#include "cli/terminal.h"

#include <stdlib.h>
#include <unistd.h>

/* NULL when the pipeline folds no constants. */
static const pare_pass *folding_pass(const struct job *job)
{
    const pare_pass *pass = pare_pipeline_find_pass(job->pipeline, "fold-constants", NULL);
    return pare_pass_is_enabled(pass) ? pass : NULL;
}

static void warn_of_growth(struct job *job)
{
    size_t limit = pare_option_size(pare_pass_options(folding_pass(job)), "max-growth");
    if (limit == 0 || job->after.bytes <= job->before.bytes ||
        job->after.bytes - job->before.bytes <= limit)
        return;
    char *growth = text_of_size(job->after.bytes - job->before.bytes);
    job_warn(job, text_format("the model grew by %s; a lower --size-threshold limits what each "
                              "rewrite may add, and --no-shape-infer leaves out the shapes",
                              growth));
    free(growth);
}

static void hint_at_freezing(struct job *job)
{
    const pare_graph *graph = pare_model_graph(job->model);
    size_t count = 0;
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        const pare_value *input = pare_graph_input(graph, i);
        count += pare_value_initializer(input) && !pare_value_constant(input) &&
                 pare_value_use_count(input) > 0;
    }
    if (count > 0 && folding_pass(job))
        job_note(job, text_format("%zu %s, which a caller may override; --freeze-initializers "
                                  "allows folding and fusing them",
                                  count,
                                  count == 1 ? "initializer is also an input"
                                             : "initializers are also inputs"));
}

static enum exit_status run_pipeline(struct job *job)
{
    const char *const *given = job->arguments->last;
    if (given[FLAG_EXPLAIN] && job_explain(job, given[FLAG_EXPLAIN]) != EXIT_DONE)
        return EXIT_FAILED;
    if (given[FLAG_STOP_AFTER])
        pare_run_stop_after(job->run, strtoul(given[FLAG_STOP_AFTER], NULL, 10));
    pare_run_verify_each(job->run, given[FLAG_VERIFY_EACH] != NULL);

    pare_error *error = NULL;
    pare_status status = pare_run_on(job->run, job->model, &error);
    job_clear_progress(job);
    if (status != PARE_OK) {
        print_error(EXIT_FAILED, "%s: %s", job->input, pare_error_message(error));
        pare_error_free(error);
        return status == PARE_CHECK_FAILED ? EXIT_CHECK_FAILED : EXIT_FAILED;
    }
    if (given[FLAG_EXPLAIN] && job->rejection_count == 0)
        print_line("%s: no match was rejected", given[FLAG_EXPLAIN]);
    return EXIT_DONE;
}

/* Of the benchmark; 0 when there was none. */
static double figure(const struct job *job, const char *name)
{
    double number = 0;
    return pare_run_figure(job->run, name, &number) ? number : 0;
}

static void print_benchmark(const struct job *job)
{
    if (figure(job, "benchmark.pairs") == 0)
        return;
    printf("\nRun time in ONNX Runtime: %.2f of the original's (%.4g ms before, %.4g ms after)\n",
           figure(job, "benchmark.ratio"), 1000 * figure(job, "benchmark.seconds_before"),
           1000 * figure(job, "benchmark.seconds_after"));
    printf("Spread: %.2f to %.2f in the middle half of %.0f pairs of runs\n",
           figure(job, "benchmark.ratio_low"), figure(job, "benchmark.ratio_high"),
           figure(job, "benchmark.pairs"));
}

static void print_summary(const struct job *job)
{
    print_comparison((const struct census[]){job->before, job->after}, 2);
    size_t rewrites = pare_run_rewrite_count(job->run);
    if (rewrites > 0) {
        putchar('\n');
        print_fired_passes(job->pipeline, job->run);
    }
    print_benchmark(job);
    printf("\nTime: %.3f s for %zu rewrite%s\n", job_seconds(job), rewrites,
           rewrites == 1 ? "" : "s");
}

static enum exit_status summarize(struct job *job)
{
    if (job->output)
        warn_of_growth(job);
    else
        job_note(job, text_format("nothing is written, as no output is named"));
    hint_at_freezing(job);
    if (!job->arguments->last[FLAG_QUIET])
        print_summary(job);

    /* Asked again, because two spellings of a new output only prove the same once it exists. */
    if (job_report_would_overwrite(job))
        return EXIT_USAGE;
    const char *report = job->arguments->last[FLAG_REPORT];
    return report ? job_write_report(job, report) : EXIT_DONE;
}

static enum exit_status perform(struct job *job)
{
    if (job_choose_stream(job) != EXIT_DONE)
        return EXIT_FAILED;
    if (job_report_would_overwrite(job))
        return EXIT_USAGE;
    pare_error *error = NULL;
    job->run = pare_run_new(job->pipeline, &error);
    if (!job->run)
        return print_failure(error);
    job_listen(job);
    job->model = pare_model_load(job->input, &error);
    if (!job->model)
        return print_failure(error);
    /* Only now are the input's data files known. */
    if (job_report_would_overwrite(job))
        return EXIT_USAGE;

    bool needs_census = !job->arguments->last[FLAG_QUIET] || job->arguments->last[FLAG_REPORT];
    job->before.bytes = pare_model_loaded_size(job->model);
    if (needs_census)
        census_count(&job->before, job->model);
    enum exit_status status = run_pipeline(job);
    if (status != EXIT_DONE)
        return status;
    if (needs_census)
        census_count(&job->after, job->model);
    if (job->output && job_save(job) != EXIT_DONE)
        return EXIT_FAILED;
    return summarize(job);
}

enum exit_status optimize_model(const pare_pipeline *pipeline, const struct arguments *arguments)
{
    struct job job = {.arguments = arguments,
                      .input = arguments->paths[0],
                      .output = arguments->paths[1],
                      .pipeline = pipeline,
                      .before.title = "Before",
                      .after.title = "After"};
    enum exit_status status = perform(&job);
    if (job.stream >= 0)
        close(job.stream);
    pare_model_free(job.model);
    pare_run_free(job.run);
    census_free(&job.before);
    census_free(&job.after);
    texts_free(&job.warnings);
    texts_free(&job.notes);
    return status;
}
