/* The onnxpare command: a client of the public API, and of nothing else in the core. */
#include "cli/commands.h"
#include "cli/heap.h"
#include "cli/show.h"
#include "cli/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static enum exit_status print_pipeline(pare_pipeline *pipeline)
{
    pare_error *error = NULL;
    if (pare_pipeline_finish(pipeline, &error) != PARE_OK)
        return print_failure(error);
    char *text = pare_pipeline_text(pipeline, &error);
    if (!text)
        return print_failure(error);
    fputs(text, stdout);
    free(text);
    return EXIT_DONE;
}

static enum exit_status use_job(pare_job *job, pare_pipeline *pipeline,
                                const struct arguments *arguments)
{
    pare_error *error = NULL;
    for (size_t i = 0; i < arguments->count; i++) {
        struct argument argument = arguments->all[i];
        if (!flag_is_own(argument.flag) &&
            pare_job_set(job, argument.flag->name, argument.value, &error) != PARE_OK)
            return print_failure(error);
    }
    show_events(job, arguments);
    if (has_flag(arguments, "inspect"))
        return inspect_models(job, arguments);

    if (pare_job_compose(job, &error) != PARE_OK)
        return print_failure(error);
    if (has_flag(arguments, "list-passes"))
        return list_passes(pipeline, arguments);
    if (has_flag(arguments, "print-pipeline"))
        return print_pipeline(pipeline);
    return optimize_model(job, pipeline, arguments);
}

static enum exit_status dispatch(const struct arguments *arguments)
{
    if (has_flag(arguments, "help")) {
        print_help();
        return EXIT_DONE;
    }
    if (has_flag(arguments, "version")) {
        print_line("onnxpare %s", pare_version());
        return EXIT_DONE;
    }

    pare_error *error = NULL;
    pare_pipeline *pipeline = pare_pipeline_new(&error);
    pare_job *job = pipeline ? pare_job_new(pipeline, &error) : NULL;
    enum exit_status status = job ? use_job(job, pipeline, arguments) : print_failure(error);
    pare_job_free(job);
    pare_pipeline_free(pipeline);
    return status;
}

int main(int argc, char **argv)
{
    heap_prepare();
    /* Past a limit on file sizes, a write is to fail and be cleaned up, not to kill us. */
    (void)signal(SIGXFSZ, SIG_IGN);

    struct arguments arguments;
    enum exit_status status = arguments_parse(&arguments, argc, argv);
    if (status == EXIT_DONE)
        status = dispatch(&arguments);
    arguments_free(&arguments);

    if (status == EXIT_DONE && (fflush(stdout) != 0 || ferror(stdout)))
        status = print_error(EXIT_FAILED, "cannot write the standard output: %s", strerror(errno));
    return (int)status;
}
