#include "cli/files.h"

#include "cli/show.h"
#include "cli/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Atomic(pare_model *) model_being_saved;
static volatile sig_atomic_t interruption;

static bool leads_to(const char *path, const struct stat *file)
{
    struct stat found;
    return stat(path, &found) == 0 && found.st_dev == file->st_dev && found.st_ino == file->st_ino;
}

static bool leads_to_descriptor(const char *path, int descriptor)
{
    struct stat file;
    return fstat(descriptor, &file) == 0 && leads_to(path, &file);
}

/* /dev/stdout and its like are links. A file that is named as itself is replaced as any other. */
static bool is_standard_output(const char *path)
{
    struct stat entry;
    return strcmp(path, "-") == 0 ||
           (lstat(path, &entry) == 0 && (S_ISLNK(entry.st_mode) || S_ISFIFO(entry.st_mode)) &&
            leads_to_descriptor(path, STDOUT_FILENO));
}

enum exit_status files_choose(struct files *files, const struct arguments *arguments)
{
    *files = (struct files){arguments->paths[0], arguments->paths[1],
                            flag_value(arguments, "report"), -1};
    if (!files->output || !is_standard_output(files->output))
        return EXIT_DONE;
    if (has_flag(arguments, "save-as-external-data"))
        return print_error(
            EXIT_FAILED, "cannot write %s: external data needs a regular file beside it; name one",
            files->output);

    files->stream = dup(STDOUT_FILENO);
    if (files->stream < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return print_error(EXIT_FAILED, "cannot write the standard output: %s", strerror(errno));
    return EXIT_DONE;
}

void files_close(struct files *files)
{
    if (files->stream >= 0)
        close(files->stream);
}

static void interrupt_save(int number)
{
    interruption = number;
    pare_model_interrupt(model_being_saved);
}

/* A signal waits until the save has cleaned up. Then it ends the process, as it does at any other
 * time, so that a shell stops its loop. */
enum exit_status files_save(const struct files *files, pare_job *job, pare_model *model)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    enum { SIGNAL_COUNT = sizeof signals / sizeof *signals };
    struct sigaction previous[SIGNAL_COUNT];
    const struct sigaction interrupt = {.sa_handler = interrupt_save};

    model_being_saved = model;
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], NULL, &previous[i]);
        if (previous[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &interrupt, NULL);
    }
    pare_error *error = NULL;
    pare_status saved = pare_job_save(job, model, files->output, files->stream, &error);
    clear_progress();
    enum exit_status status = saved == PARE_OK ? EXIT_DONE : print_failure(error);
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        sigaction(signals[i], &previous[i], NULL);
    if (interruption)
        (void)raise(interruption);
    return status;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat file;
    return stat(a, &file) == 0 ? leads_to(b, &file) : strcmp(a, b) == 0;
}

static bool is_part_of_model(const char *path, const char *model)
{
    if (!model)
        return false;
    char *weights = text_format("%s.data", model);
    bool is_part = is_same_file(path, model) || is_same_file(path, weights);
    free(weights);
    return is_part;
}

bool report_would_overwrite(const struct files *files, const pare_model *model)
{
    const char *report = files->report;
    if (!report)
        return false;
    bool is_output = files->stream < 0 ? is_part_of_model(report, files->output)
                                       : leads_to_descriptor(report, files->stream);
    if (!is_output && !is_part_of_model(report, files->input) &&
        !pare_model_uses_file(model, report))
        return false;
    print_error(EXIT_USAGE, "--report %s would overwrite the model", report);
    return true;
}
