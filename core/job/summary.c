/* The report for people: models side by side, and what the run did. */
#include "job/job.h"

#include "job/grid.h"
#include "job/text.h"

static const struct census *model_at(const struct list *models, size_t index)
{
    return models->items[index];
}

static const char *label_at(const struct tally *tally, size_t index)
{
    const struct tally_entry *entry = tally->entries.items[index];
    return entry->label;
}

/* The colour compares it with the count of the first model. */
static void add_count(struct grid *grid, size_t count, size_t first)
{
    enum style change = count < first ? STYLE_GOOD : STYLE_WARNING;
    grid_add(grid, count == first ? STYLE_PLAIN : change, arena_printf(&grid->arena, "%zu", count));
}

static void enter_all(struct tally *labels, struct arena *arena, const struct tally *tally)
{
    for (size_t i = 0; i < tally->entries.count; i++)
        tally_enter(labels, arena, label_at(tally, i));
}

static void add_interfaces(struct grid *grid, const struct list *models)
{
    struct tally labels = {0};
    for (size_t i = 0; i < models->count; i++)
        enter_all(&labels, &grid->arena, &model_at(models, i)->interface);
    for (size_t row = 0; row < labels.entries.count; row++) {
        const char *label = label_at(&labels, row);
        grid_add(grid, STYLE_PLAIN, label);
        for (size_t i = 0; i < models->count; i++) {
            const struct tally_entry *entry = tally_find(&model_at(models, i)->interface, label);
            grid_add(grid, STYLE_PLAIN, entry ? entry->text : "-");
        }
    }
    if (labels.entries.count > 0)
        grid_add_gap(grid);
    tally_free(&labels);
}

static size_t operator_count(const struct census *model, const char *label)
{
    const struct tally_entry *entry = tally_find(&model->operators, label);
    return entry ? entry->count : 0;
}

static void add_operators(struct grid *grid, const struct list *models)
{
    struct tally labels = {0};
    for (size_t i = 0; i < models->count; i++)
        enter_all(&labels, &grid->arena, &model_at(models, i)->operators);
    tally_sort(&labels);
    for (size_t row = 0; row < labels.entries.count; row++) {
        const char *label = label_at(&labels, row);
        size_t first = operator_count(model_at(models, 0), label);
        grid_add(grid, STYLE_PLAIN, label);
        for (size_t i = 0; i < models->count; i++)
            add_count(grid, operator_count(model_at(models, i), label), first);
    }
    grid_add_gap(grid);
    tally_free(&labels);
}

static void add_totals(struct grid *grid, const struct list *models)
{
    grid_add(grid, STYLE_BOLD, "Nodes");
    for (size_t i = 0; i < models->count; i++)
        add_count(grid, model_at(models, i)->nodes, model_at(models, 0)->nodes);
    grid_add(grid, STYLE_BOLD, "Initializers");
    for (size_t i = 0; i < models->count; i++)
        add_count(grid, model_at(models, i)->initializers, model_at(models, i)->initializers);
    grid_add(grid, STYLE_BOLD, "Size");
    for (size_t i = 0; i < models->count; i++) {
        struct size_text size = size_text(model_at(models, i)->bytes);
        grid_add(grid, STYLE_PLAIN, model_at(models, i)->bytes > 0 ? size.text : "-");
    }
}

static bool write_models(FILE *stream, const struct list *models, bool has_colour)
{
    struct grid grid = {.columns = models->count + 1};
    grid_add(&grid, STYLE_PLAIN, "");
    for (size_t i = 0; i < models->count; i++)
        grid_add(&grid, STYLE_BOLD, model_at(models, i)->title);
    add_interfaces(&grid, models);
    add_operators(&grid, models);
    add_totals(&grid, models);
    return grid_write(&grid, stream, has_colour);
}

static bool write_fired_passes(FILE *stream, const pare_job *job, bool has_colour)
{
    struct grid grid = {.columns = 2};
    grid_add(&grid, STYLE_BOLD, "Pass");
    grid_add(&grid, STYLE_BOLD, "Rewrites");
    for (size_t i = 0; i < pare_pipeline_pass_count(job->pipeline); i++) {
        const pare_pass *pass = pare_pipeline_pass(job->pipeline, i);
        size_t fired = pare_run_fired_count(job->run, pass);
        if (fired == 0)
            continue;
        grid_add(&grid, STYLE_PLAIN, pare_pass_name(pass));
        add_count(&grid, fired, fired);
    }
    fputc('\n', stream);
    return grid_write(&grid, stream, has_colour);
}

/* Of the benchmark; 0 when there was none. */
static double figure(const pare_job *job, const char *name)
{
    double number = 0;
    return pare_run_figure(job->run, name, &number) ? number : 0;
}

static void write_benchmark(FILE *stream, const pare_job *job)
{
    if (figure(job, "benchmark.pairs") == 0)
        return;
    fprintf(stream,
            "\nRun time in ONNX Runtime: %.2f of the original's (%.4g ms before, %.4g ms after)\n",
            figure(job, "benchmark.ratio"), 1000 * figure(job, "benchmark.seconds_before"),
            1000 * figure(job, "benchmark.seconds_after"));
    fprintf(stream, "Spread: %.2f to %.2f in the middle half of %.0f pairs of runs\n",
            figure(job, "benchmark.ratio_low"), figure(job, "benchmark.ratio_high"),
            figure(job, "benchmark.pairs"));
}

bool write_summary(FILE *stream, const pare_job *job, bool has_colour)
{
    if (!write_models(stream, &job->models, has_colour))
        return false;
    if (!job->has_run)
        return true;

    size_t rewrites = pare_run_rewrite_count(job->run);
    if (rewrites > 0 && !write_fired_passes(stream, job, has_colour))
        return false;
    write_benchmark(stream, job);
    fprintf(stream, "\nTime: %.3f s for %zu rewrite%s\n", job->seconds, rewrites,
            rewrites == 1 ? "" : "s");
    return true;
}
