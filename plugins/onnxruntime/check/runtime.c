#include "onnxruntime/check/runtime.h"

#include "onnxruntime/check/exchange.h"
#include "onnxruntime/check/library.h"
#include "support/arguments/argument.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool add_custom_library(struct runtime *runtime, const char *file, struct problem *problem)
{
    char path[PATH_MAX];
    struct problem cause;
    OrtStatus *status =
        runtime->api.RegisterCustomOpsLibrary_V2(runtime->settings, library_path(file, path));
    return succeeded(&runtime->api, status, &cause) ||
           problem_set(problem, "cannot load the custom operators of %s: %s", file, cause.text);
}

static bool make_settings(struct runtime *runtime, struct problem *problem)
{
    const struct api *api = &runtime->api;
    if (!succeeded(api, api->CreateSessionOptions(&runtime->settings), problem))
        return false;
    OrtSessionOptions *settings = runtime->settings;
    OrtStatus *status = runtime->is_timed
                            ? api->SetIntraOpNumThreads(settings, 1)
                            : api->SetSessionGraphOptimizationLevel(settings, OPTIMIZE_NOTHING);
    return succeeded(api, status, problem) &&
           succeeded(api, api->SetSessionLogSeverityLevel(settings, LOG_ONLY_FATAL), problem) &&
           succeeded(api,
                     api->AddSessionConfigEntry(settings, "session.intra_op.allow_spinning", "0"),
                     problem);
}

bool runtime_open(struct runtime *runtime, const pare_options *options, struct problem *problem)
{
    struct api *api = &runtime->api;
    bool is_open =
        library_load(pare_option_text(options, "runtime"), api, &runtime->version, problem) &&
        succeeded(api, api->CreateEnv(LOG_ONLY_FATAL, "onnxpare", &runtime->environment),
                  problem) &&
        succeeded(api, api->DisableTelemetryEvents(runtime->environment), problem) &&
        make_settings(runtime, problem);
    for (size_t i = 0; is_open && i < pare_option_count(options, "custom-lib"); i++)
        is_open = add_custom_library(runtime, pare_option_item(options, "custom-lib", i), problem);
    return is_open;
}

static void unload(struct runtime *runtime)
{
    if (runtime->session)
        runtime->api.ReleaseSession(runtime->session);
    runtime->session = NULL;
}

void runtime_close(struct runtime *runtime)
{
    unload(runtime);
    if (runtime->settings)
        runtime->api.ReleaseSessionOptions(runtime->settings);
    if (runtime->environment)
        runtime->api.ReleaseEnv(runtime->environment);
    runtime->settings = NULL;
    runtime->environment = NULL;
}

static bool create_session(struct runtime *runtime, const char *path, struct problem *problem)
{
    OrtStatus *status = runtime->api.CreateSession(runtime->environment, path, runtime->settings,
                                                   &runtime->session);
    return succeeded(&runtime->api, status, problem);
}

static pare_status load_through(struct runtime *runtime, pare_model *model,
                                const struct probes *probes, const char *folder,
                                struct problem *problem)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/model.onnx", folder);

    /* ONNX Runtime runs one overload of a function in place of another. */
    pare_error *error = NULL;
    pare_status status = pare_model_save(model, path, PARE_SAVE_NO_OVERLOADS, &error);
    if (status != PARE_OK)
        problem_set(problem, "%s", pare_error_message(error));
    else if (probes && !probes_append(probes, path, problem))
        status = PARE_FAILED;
    else if (!create_session(runtime, path, problem))
        status = PARE_REJECTED;
    pare_error_free(error);

    unlink(path);
    snprintf(path, sizeof path, "%s/model.onnx.data", folder);
    unlink(path);
    return status;
}

/* The model goes through files, since one of over 2 GB has no form in memory. They are gone again
 * once it is loaded, and until then a signal that would end the process has to wait. */
pare_status runtime_load(struct runtime *runtime, pare_model *model, const struct probes *probes,
                         struct problem *problem)
{
    unload(runtime);
    runtime->graph = pare_model_graph(model);
    runtime->probe_count = probes ? probes->count : 0;

    sigset_t endings;
    sigset_t before;
    sigemptyset(&endings);
    sigaddset(&endings, SIGHUP);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, &before);

    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/onnxpare-XXXXXX", parent);

    pare_status status = PARE_FAILED;
    if (mkdtemp(folder)) {
        status = load_through(runtime, model, probes, folder, problem);
        rmdir(folder);
    } else {
        problem_set(problem, "cannot make a folder in %s: %s; set TMPDIR", parent, strerror(errno));
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

static pare_dtype input_dtype(const pare_graph *graph, const char *name)
{
    const pare_type *type = pare_value_declared_type(pare_graph_find_value(graph, name));
    return pare_type_dtype(innermost_type(type));
}

static const char *output_name(const struct runtime *runtime, struct pool *pool, size_t index)
{
    char name[PROBE_NAME_SIZE];
    if (runtime->probe_count > 0)
        return pool_text(pool, probe_output_name(index, name));
    return pool_text(pool, pare_value_name(pare_graph_output(runtime->graph, index)));
}

static double seconds_since(struct timespec start)
{
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
}

/* `names` and `values` have room for the inputs, and after them for the outputs. */
static bool run(struct runtime *runtime, const struct exchange *exchange, const struct data *feeds,
                struct data *outputs, const char **names, OrtValue **values)
{
    for (size_t i = 0; i < feeds->count; i++) {
        names[i] = feeds->items[i].name;
        if (!exchange_send(exchange, &feeds->items[i], input_dtype(runtime->graph, names[i]),
                           &values[i]))
            return false;
    }
    for (size_t i = 0; i < outputs->count; i++)
        names[feeds->count + i] = outputs->items[i].name = output_name(runtime, exchange->pool, i);

    OrtValue **results = values + feeds->count;
    struct timespec start;
    clock_gettime(CLOCK_MONOTONIC, &start);
    OrtStatus *status =
        runtime->api.Run(runtime->session, NULL, names, (const OrtValue *const *)values,
                         feeds->count, names + feeds->count, outputs->count, results);
    runtime->seconds = seconds_since(start);
    bool has_run = succeeded(&runtime->api, status, exchange->problem);
    for (size_t i = 0; has_run && i < outputs->count; i++)
        has_run = exchange_receive(exchange, results[i], &outputs->items[i]);
    return has_run;
}

bool runtime_run(struct runtime *runtime, struct pool *pool, const struct data *feeds,
                 struct data *outputs, struct problem *problem)
{
    const struct api *api = &runtime->api;
    struct exchange exchange = {.api = api, .pool = pool, .problem = problem};
    outputs->count = runtime->probe_count > 0 ? runtime->probe_count * OUTPUTS_PER_PROBE
                                              : pare_graph_output_count(runtime->graph);
    outputs->items = pool_alloc(pool, outputs->count, sizeof *outputs->items);

    size_t count = feeds->count + outputs->count;
    const char **names = pool_alloc(pool, count, sizeof *names);
    OrtValue **values = pool_alloc(pool, count, sizeof *values);
    if (!outputs->items || !names || !values ||
        !succeeded(api, api->GetAllocatorWithDefaultOptions(&exchange.allocator), problem))
        return false;

    bool has_run = run(runtime, &exchange, feeds, outputs, names, values);
    for (size_t i = 0; i < count; i++)
        api->ReleaseValue(values[i]);
    return has_run && !pool->has_failed;
}
