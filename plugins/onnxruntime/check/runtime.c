#include "onnxruntime/check/runtime.h"

#include "onnxruntime/check/exchange.h"
#include "support/arguments/argument.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Low, so that the library may be older than its header. */
enum { API_VERSION = 14 };

const char *runtime_version(void)
{
    return OrtGetApiBase()->GetVersionString();
}

bool runtime_open(struct runtime *runtime, struct problem *problem)
{
    const OrtApi *api = runtime->api = OrtGetApiBase()->GetApi(API_VERSION);
    if (!api)
        return problem_set(problem, "ONNX Runtime %s is too old; 1.14 or later is needed",
                           runtime_version());
    return succeeded(api,
                     api->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "onnxpare", &runtime->environment),
                     problem) &&
           succeeded(api, api->DisableTelemetryEvents(runtime->environment), problem);
}

static void unload(struct runtime *runtime)
{
    if (runtime->session)
        runtime->api->ReleaseSession(runtime->session);
    runtime->session = NULL;
}

void runtime_close(struct runtime *runtime)
{
    unload(runtime);
    if (runtime->environment)
        runtime->api->ReleaseEnv(runtime->environment);
}

static bool create_session(struct runtime *runtime, const char *path, struct problem *problem)
{
    const OrtApi *api = runtime->api;
    OrtSessionOptions *options;
    if (!succeeded(api, api->CreateSessionOptions(&options), problem))
        return false;
    bool is_created =
        succeeded(api, api->SetSessionGraphOptimizationLevel(options, ORT_DISABLE_ALL), problem) &&
        succeeded(api, api->SetSessionLogSeverityLevel(options, ORT_LOGGING_LEVEL_FATAL),
                  problem) &&
        succeeded(api, api->AddSessionConfigEntry(options, "session.intra_op.allow_spinning", "0"),
                  problem) &&
        succeeded(api, api->CreateSession(runtime->environment, path, options, &runtime->session),
                  problem);
    api->ReleaseSessionOptions(options);
    return is_created;
}

static pare_status load_through(struct runtime *runtime, pare_model *model, const char *folder,
                                struct problem *problem)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/model.onnx", folder);

    pare_error *error = NULL;
    pare_status status = pare_model_save(model, path, 0, &error);
    if (status != PARE_OK)
        problem_set(problem, "%s", pare_error_message(error));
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
pare_status runtime_load(struct runtime *runtime, pare_model *model, struct problem *problem)
{
    unload(runtime);
    runtime->graph = pare_model_graph(model);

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
        status = load_through(runtime, model, folder, problem);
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
        names[feeds->count + i] = outputs->items[i].name =
            pool_text(exchange->pool, pare_value_name(pare_graph_output(runtime->graph, i)));

    OrtValue **results = values + feeds->count;
    OrtStatus *status =
        runtime->api->Run(runtime->session, NULL, names, (const OrtValue *const *)values,
                          feeds->count, names + feeds->count, outputs->count, results);
    bool has_run = succeeded(runtime->api, status, exchange->problem);
    for (size_t i = 0; has_run && i < outputs->count; i++)
        has_run = exchange_receive(exchange, results[i], &outputs->items[i]);
    return has_run;
}

bool runtime_run(struct runtime *runtime, struct pool *pool, const struct data *feeds,
                 struct data *outputs, struct problem *problem)
{
    const OrtApi *api = runtime->api;
    struct exchange exchange = {.api = api, .pool = pool, .problem = problem};
    outputs->count = pare_graph_output_count(runtime->graph);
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
