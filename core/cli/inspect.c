/* --inspect: models side by side. */
#include "cli/commands.h"
#include "cli/show.h"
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
        pare_pipeline_set(pipeline, "infer-shapes", "dim-names", "yes", &error) == PARE_OK &&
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

    if (!has_flag(arguments, "no-shape-infer") && infer_shapes(model) != EXIT_DONE)
        return EXIT_FAILED;
    char *path = text_format("%s_model_info.csv", name);
    enum exit_status status = dump_nodes(model, path, is_shared);
    if (status == EXIT_DONE && !has_flag(arguments, "quiet"))
        print_line("Wrote %s", path);
    free(path);
    return status;
}

static enum exit_status inspect(pare_job *job, const struct arguments *arguments, size_t index)
{
    pare_error *error = NULL;
    pare_model *model = pare_model_load(arguments->paths[index], &error);
    if (!model)
        return print_failure(error);

    enum exit_status status = EXIT_DONE;
    if (pare_job_inspect(job, model, arguments->paths[index], &error) != PARE_OK)
        status = print_failure(error);
    else if (has_flag(arguments, "dump-to-disk"))
        status = dump(model, arguments, index);
    pare_model_free(model);
    return status;
}

/* Whoever asks for an edit or a check must not be left to think that it was made. */
static void warn_of_idle_flags(const struct arguments *arguments)
{
    for (size_t i = 0; pare_flag_at(i); i++) {
        const pare_flag *flag = pare_flag_at(i);
        if (!flag->pass || !has_flag(arguments, flag->name))
            continue;
        char *warning = text_format("--%s does nothing with --inspect", flag->name);
        print_warning(warning);
        free(warning);
    }
}

enum exit_status inspect_models(pare_job *job, const struct arguments *arguments)
{
    warn_of_idle_flags(arguments);
    for (size_t i = 0; i < arguments->path_count; i++) {
        if (inspect(job, arguments, i) != EXIT_DONE)
            return EXIT_FAILED;
    }
    return has_flag(arguments, "quiet") || arguments->path_count == 0 ? EXIT_DONE
                                                                      : show_summary(job);
}
