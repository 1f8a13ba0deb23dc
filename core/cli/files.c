/* Where the model and the report go. */
#include "cli/job.h"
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

enum exit_status job_choose_stream(struct job *job)
{
    job->stream = -1;
    if (!job->output || !is_standard_output(job->output))
        return EXIT_DONE;
    if (job->arguments->last[FLAG_SAVE_AS_EXTERNAL_DATA])
        return print_error(
            EXIT_FAILED, "cannot write %s: external data needs a regular file beside it; name one",
            job->output);

    job->stream = dup(STDOUT_FILENO);
    if (job->stream < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return print_error(EXIT_FAILED, "cannot write the standard output: %s", strerror(errno));
    return EXIT_DONE;
}

static void interrupt_save(int number)
{
    interruption = number;
    pare_model_interrupt(model_being_saved);
}

static enum exit_status write_model(const struct job *job)
{
    pare_error *error = NULL;
    unsigned mode = job->arguments->last[FLAG_SAVE_AS_EXTERNAL_DATA] ? PARE_SAVE_EXTERNAL_DATA : 0;
    pare_status status = job->stream < 0 ? pare_model_save(job->model, job->output, mode, &error)
                                         : pare_model_save_stream(job->model, job->stream, &error);
    return status == PARE_OK ? EXIT_DONE : print_failure(error);
}

/* A signal waits until the save has cleaned up. Then it ends the process, as it does at any other
 * time, so that a shell stops its loop. */
static enum exit_status write_interruptibly(const struct job *job)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    enum { SIGNAL_COUNT = sizeof signals / sizeof *signals };
    struct sigaction previous[SIGNAL_COUNT];
    const struct sigaction interrupt = {.sa_handler = interrupt_save};

    model_being_saved = job->model;
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], NULL, &previous[i]);
        if (previous[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &interrupt, NULL);
    }
    enum exit_status status = write_model(job);
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        sigaction(signals[i], &previous[i], NULL);
    if (interruption)
        (void)raise(interruption);
    return status;
}

/* onnx.load and ONNX Runtime choose the format by these endings. */
static void warn_of_misleading_name(struct job *job)
{
    static const char *const endings[] = {".json",  ".onnxjson",  ".onnxtxt",  ".onnxtext", ".ort",
                                          ".txtpb", ".textproto", ".prototxt", ".pbtxt"};
    const char *ending = strrchr(job->output, '.');
    for (size_t i = 0; ending && i < sizeof endings / sizeof *endings; i++) {
        if (strcasecmp(ending, endings[i]) == 0)
            job_warn(job, text_format("%s is written in ONNX's binary form, but other tools expect "
                                      "another form from %s; name it .onnx",
                                      job->output, ending));
    }
}

enum exit_status job_save(struct job *job)
{
    if (write_interruptibly(job) != EXIT_DONE)
        return EXIT_FAILED;
    job->after.bytes = pare_model_saved_size(job->model);
    warn_of_misleading_name(job);
    const char *replaced = pare_model_replaced_data(job->model);
    if (replaced)
        job_note(job, text_format("%s was replaced; a copy of the old model that points to it "
                                  "would now read other weights",
                                  replaced));
    return EXIT_DONE;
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

bool job_report_would_overwrite(const struct job *job)
{
    const char *report = job->arguments->last[FLAG_REPORT];
    if (!report)
        return false;
    bool is_output = job->stream < 0 ? is_part_of_model(report, job->output)
                                     : leads_to_descriptor(report, job->stream);
    if (!is_output && !is_part_of_model(report, job->input) &&
        !pare_model_uses_file(job->model, report))
        return false;
    print_error(EXIT_USAGE, "--report %s would overwrite the model", report);
    return true;
}
