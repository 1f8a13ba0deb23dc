/* usage: inject FAULT STRIDE PIPELINE [IN OUT]
 *
 * Optimizes IN or, without it, loads and prints the pipeline. Then does so again and again, while a
 * fault strikes each STRIDEth call in turn. Each attempt must name the cause and leave the current
 * folder as it was, or else give the result of the first. Leaks are for LeakSanitizer to find.
 * Prints how many attempts failed.
 *
 * The faults "kill" and "stop" make one attempt, and send that signal at the call numbered STRIDE.
 */
#include "fault.h"
#include "snapshot.h"

#include <onnxpare/onnxpare.h>

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DESCRIPTORS_WATCHED = 64 };

static struct {
    const char *pipeline_name;
    const char *input;
    const char *output;
    pare_pipeline *pipeline;
    pare_model *model;
    char *text;
    bool input_has_shrunk;
} job;

static void interrupt(void)
{
    pare_model_interrupt(job.model);
}

/* Cuts the model short or, once that is loaded, its data file. A whole copy then takes its place.
 */
static void shrink_input(void)
{
    job.input_has_shrunk = true;
    struct snapshot whole = snapshot_take();
    char data[PATH_MAX];
    snprintf(data, sizeof data, "%s.data", job.input);
    if (truncate(job.model && access(data, F_OK) == 0 ? data : job.input, 10) != 0)
        abort();
    snapshot_restore(whole);
    free(whole.bytes);
}

static const struct fault {
    const char *name;
    unsigned calls;
    void (*disturbance)(void);
    const char *cause;
} faults[] = {
    {"memory", CALL_ALLOCATE, NULL, "memory"},
    {"read", CALL_READ, NULL, "Input/output error"},
    {"disk", CALL_WRITE | CALL_OTHER, NULL, "No space left"},
    {"unsupported", CALL_OPTIONAL, NULL, "no failure is expected"},
    {"interrupt", CALL_WRITE, interrupt, "interrupted"},
    {"shrink", CALL_READ | CALL_WRITE, shrink_input, "while it was in use"},
};

static bool optimize(pare_error **error)
{
    job.model = pare_model_load(job.input, error);
    pare_run *run = job.model ? pare_run_new(job.pipeline, error) : NULL;
    bool is_done = run && pare_run_on(run, job.model, error) == PARE_OK &&
                   pare_model_save(job.model, job.output, 0, error) == PARE_OK;
    pare_run_free(run);
    pare_model_free(job.model);
    job.model = NULL;
    return is_done;
}

static bool print_pipeline(pare_error **error)
{
    pare_pipeline *pipeline = pare_pipeline_load(job.pipeline_name, error);
    job.text = pipeline ? pare_pipeline_text(pipeline, error) : NULL;
    pare_pipeline_free(pipeline);
    return job.text != NULL;
}

static bool attempt(pare_error **error)
{
    job.input_has_shrunk = false;
    return job.input ? optimize(error) : print_pipeline(error);
}

/* Makes the printed pipeline a file, so that it is judged as a model is. */
static void store_text(void)
{
    if (!job.text)
        return;
    FILE *file = fopen("printed.ini", "w");
    if (!file || fputs(job.text, file) < 0 || fclose(file) != 0)
        abort();
    free(job.text);
    job.text = NULL;
}

static int count_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < DESCRIPTORS_WATCHED; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

struct trial {
    const struct fault *fault;
    struct snapshot before;
    struct snapshot after;
    int descriptors;
    size_t failures;
    size_t mistakes;
};

static const char *find_mistake(const struct trial *trial, bool is_done, const pare_error *error)
{
    if (count_descriptors() != trial->descriptors)
        return "a file is left open";
    if (is_done && (error || job.input_has_shrunk))
        return "it should have failed";
    if (is_done)
        return snapshot_holds(trial->after) ? NULL : "it gives another result";
    if (!strstr(pare_error_message(error), trial->fault->cause))
        return "the cause is not named";
    return snapshot_holds(trial->before) ? NULL : "the files have changed";
}

/* False when the job has fewer calls. */
static bool strike(struct trial *trial, size_t call)
{
    pare_error *error = NULL;
    fault_arm(trial->fault->calls, call, trial->fault->disturbance);
    bool is_done = attempt(&error);
    bool has_struck = fault_disarm();
    store_text();

    const char *mistake = find_mistake(trial, is_done, error);
    if (mistake)
        fprintf(stderr, "call %zu: %s. %s\n", call, mistake, pare_error_message(error));
    if (mistake || is_done)
        snapshot_restore(trial->before);
    trial->failures += !is_done;
    trial->mistakes += mistake != NULL;
    pare_error_free(error);
    return has_struck;
}

static bool try_each_call(const struct fault *fault, size_t stride)
{
    struct trial trial = {.fault = fault, .before = snapshot_take()};
    pare_error *error = NULL;
    job.pipeline = pare_pipeline_load(job.pipeline_name, &error);
    if (!job.pipeline || !attempt(&error)) {
        fprintf(stderr, "without a fault: %s\n", pare_error_message(error));
        exit(EXIT_FAILURE);
    }
    store_text();
    trial.after = snapshot_take();
    trial.descriptors = count_descriptors();
    snapshot_restore(trial.before);

    for (size_t call = 0; strike(&trial, call);)
        call += stride;
    printf("%zu\n", trial.failures);
    pare_pipeline_free(job.pipeline);
    free(trial.before.bytes);
    free(trial.after.bytes);
    return trial.mistakes == 0;
}

static void kill_process(void)
{
    (void)raise(SIGKILL);
}

static void stop_process(void)
{
    (void)raise(SIGSTOP);
}

static bool signal_at(size_t call, void (*send)(void))
{
    pare_error *error = NULL;
    job.pipeline = pare_pipeline_load(job.pipeline_name, &error);
    fault_arm(CALL_WRITE | CALL_OTHER | CALL_OPTIONAL | CALL_REMOVE, call, send);
    bool is_done = job.pipeline && attempt(&error);
    fault_disarm();
    if (!is_done)
        fprintf(stderr, "%s\n", pare_error_message(error));
    pare_error_free(error);
    pare_pipeline_free(job.pipeline);
    return is_done;
}

int main(int count, char **arguments)
{
    if (count != 4 && count != 6)
        return EXIT_FAILURE;
    job.pipeline_name = arguments[3];
    job.input = arguments[4];
    job.output = job.input ? arguments[5] : NULL;
    size_t stride = strtoul(arguments[2], NULL, 10);
    if (strcmp(arguments[1], "kill") == 0)
        return !signal_at(stride, kill_process);
    if (strcmp(arguments[1], "stop") == 0)
        return !signal_at(stride, stop_process);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        if (strcmp(faults[i].name, arguments[1]) == 0)
            return !try_each_call(&faults[i], stride);
    }
    return EXIT_FAILURE;
}
