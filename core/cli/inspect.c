/* --inspect: models side by side. */
#include "cli/commands.h"
#include "cli/table.h"
#include "cli/terminal.h"

#include <stdlib.h>
#include <string.h>

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Gives the model's values their declared types, for the CSV. */
static enum exit_status infer_shapes(pare_model *model)
{
    pare_error *error = NULL;
    pare_run *run = NULL;
    pare_pipeline *pipeline = pare_pipeline_new(&error);
    if (pipeline && pare_pipeline_enable(pipeline, "infer-shapes", &error) == PARE_OK &&
        pare_pipeline_finish(pipeline, &error) == PARE_OK)
        run = pare_run_new(pipeline, &error);
    bool is_done = run && pare_run_on(run, model, &error) == PARE_OK;
    pare_run_free(run);
    pare_pipeline_free(pipeline);
    return is_done ? EXIT_DONE : print_failure(error);
}

/* As with onnxslim, the file is in the current folder, and models of one name share it. */
static enum exit_status dump(pare_model *model, const struct arguments *arguments, size_t index)
{
    const char *name = file_name(arguments->paths[index]);
    bool is_shared = false;
    for (size_t i = 0; i < index; i++)
        is_shared = is_shared || strcmp(file_name(arguments->paths[i]), name) == 0;

    if (!arguments->last[FLAG_NO_SHAPE_INFER] && infer_shapes(model) != EXIT_DONE)
        return EXIT_FAILED;
    char *path = text_format("%s_model_info.csv", name);
    enum exit_status status = dump_nodes(model, path, is_shared);
    if (status == EXIT_DONE && !arguments->last[FLAG_QUIET])
        print_line("Wrote %s", path);
    free(path);
    return status;
}

static enum exit_status inspect(const struct arguments *arguments, size_t index,
                                struct census *census)
{
    pare_error *error = NULL;
    pare_model *model = pare_model_load(arguments->paths[index], &error);
    if (!model)
        return print_failure(error);

    census->title = arguments->paths[index];
    census->bytes = pare_model_loaded_size(model);
    census_count(census, model);
    census_describe_interface(census, model);
    enum exit_status status = EXIT_DONE;
    if (arguments->last[FLAG_DUMP_TO_DISK])
        status = dump(model, arguments, index);
    pare_model_free(model);
    return status;
}

/* Whoever asks for an edit or a check must not be left to think that it was made. */
static void warn_of_idle_flags(const struct arguments *arguments)
{
    for (size_t id = 0; id < FLAG_COUNT; id++) {
        if (!arguments->last[id] || !flags[id].pass)
            continue;
        char *warning = text_format("--%s does nothing with --inspect", flags[id].name);
        print_warning(warning);
        free(warning);
    }
}

enum exit_status inspect_models(const struct arguments *arguments)
{
    warn_of_idle_flags(arguments);
    size_t count = arguments->path_count;
    struct census *models = allocated(calloc(count + 1, sizeof *models));
    enum exit_status status = EXIT_DONE;
    for (size_t i = 0; i < count && status == EXIT_DONE; i++)
        status = inspect(arguments, i, &models[i]);
    if (status == EXIT_DONE && !arguments->last[FLAG_QUIET])
        print_comparison(models, count);
    for (size_t i = 0; i < count; i++)
        census_free(&models[i]);
    free(models);
    return status;
}
