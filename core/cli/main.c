/* The onnxpare command: a client of the public API, and of nothing else in the core. */
#include "cli/commands.h"
#include "cli/terminal.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static enum exit_status print_pipeline(const pare_pipeline *pipeline)
{
    pare_error *error = NULL;
    char *text = pare_pipeline_text(pipeline, &error);
    if (!text)
        return print_failure(error);
    fputs(text, stdout);
    free(text);
    return EXIT_DONE;
}

static enum exit_status use_pipeline(pare_pipeline *pipeline, const struct arguments *arguments)
{
    enum exit_status status = compose_pipeline(pipeline, arguments);
    if (status != EXIT_DONE)
        return status;
    if (arguments->last[FLAG_LIST_PASSES])
        return list_passes(pipeline, arguments);

    pare_error *error = NULL;
    if (pare_pipeline_finish(pipeline, &error) != PARE_OK)
        return print_failure(error);
    if (arguments->last[FLAG_PRINT_PIPELINE])
        return print_pipeline(pipeline);
    return optimize_model(pipeline, arguments);
}

static enum exit_status dispatch(const struct arguments *arguments)
{
    if (arguments->last[FLAG_HELP]) {
        print_help();
        return EXIT_DONE;
    }
    if (arguments->last[FLAG_VERSION]) {
        print_line("onnxpare %s", pare_version());
        return EXIT_DONE;
    }
    if (arguments->last[FLAG_INSPECT])
        return inspect_models(arguments);

    pare_error *error = NULL;
    pare_pipeline *pipeline = pare_pipeline_new(&error);
    if (!pipeline)
        return print_failure(error);
    enum exit_status status = use_pipeline(pipeline, arguments);
    pare_pipeline_free(pipeline);
    return status;
}

int main(int argc, char **argv)
{
    /* ONNX's names are UTF-8, whatever the user's locale. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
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
