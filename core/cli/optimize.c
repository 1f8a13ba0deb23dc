/* The main task: load a model, run the job on it, save the result and say what changed. */
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/loading.h"
#include "cli/show.h"
#include "cli/terminal.h"

#include <stdlib.h>

static enum exit_status write_report(const pare_job *job, const char *path)
{
    pare_error *error = NULL;
    char *text = pare_job_report(job, PARE_REPORT_JSON, &error);
    if (!text)
        return print_failure(error);
    FILE *stream = open_output(path, "w");
    if (stream)
        fputs(text, stream);
    free(text);
    return stream ? close_output(stream, path) : EXIT_FAILED;
}

static enum exit_status work_on(pare_job *job, pare_model *model, const struct files *files,
                                bool is_quiet)
{
    /* Only now are the input's data files known. */
    if (report_would_overwrite(files, model))
        return EXIT_USAGE;
    pare_error *error = NULL;
    pare_status status = pare_job_run(job, model, files->input, &error);
    clear_progress();
    if (status != PARE_OK)
        return print_failure(error);

    if (!files->output)
        pare_job_tell(job, PARE_EVENT_NOTE, "nothing is written, as no output is named");
    else if (files_save(files, job, model) != EXIT_DONE)
        return EXIT_FAILED;
    if (!is_quiet && show_summary(job) != EXIT_DONE)
        return EXIT_FAILED;

    /* Asked again, because two spellings of a new output only prove the same once it exists. */
    if (report_would_overwrite(files, model))
        return EXIT_USAGE;
    return files->report ? write_report(job, files->report) : EXIT_DONE;
}

static enum exit_status load_and_work(pare_job *job, pare_pipeline *pipeline,
                                      const struct files *files, bool is_quiet)
{
    struct loading loading;
    loading_start(&loading, files->input);
    pare_error *error = NULL;
    if (pare_pipeline_finish(pipeline, &error) != PARE_OK) {
        loading_cancel(&loading);
        return print_failure(error);
    }
    if (report_would_overwrite(files, NULL)) {
        loading_cancel(&loading);
        return EXIT_USAGE;
    }

    pare_model *model = loading_finish(&loading, &error);
    if (!model)
        return print_failure(error);
    enum exit_status status = work_on(job, model, files, is_quiet);
    pare_model_free(model);
    return status;
}

enum exit_status optimize_model(pare_job *job, pare_pipeline *pipeline,
                                const struct arguments *arguments)
{
    struct files files;
    enum exit_status status = files_choose(&files, arguments);
    if (status == EXIT_DONE)
        status = load_and_work(job, pipeline, &files, has_flag(arguments, "quiet"));
    files_close(&files);
    return status;
}
