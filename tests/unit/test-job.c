/* What a binding uses: a job, with a pass, a pipeline and a file that are the host's own. */
#include "built-in.h"
#include "sketch.h"

#include <onnxpare/onnxpare.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

struct host {
    struct arena arena;
    pare_pipeline *pipeline;
    pare_job *job;
    pare_model *model;
    size_t calls;
    bool stops;
    const char *file; /* what the pass has found under the name "given" */
};

static pare_status drop_relu(pare_match *m, void *data)
{
    struct host *host = data;
    size_t size = 0;
    const char *bytes = pare_option_file(pare_match_options(m), "given", &size);
    host->file = bytes ? arena_text_n(&host->arena, bytes, size) : NULL;
    host->calls++;
    if (host->stops)
        pare_model_stop(host->model);
    return pare_commit_as(m, pare_bound(m, "x"));
}

static pare_status init(pare_registry *r, void *host)
{
    define_sketch_operators(r);
    return pare_add_rule(r, "y = Relu(x)", drop_relu, host);
}

static int set_up(void **state)
{
    struct host *host = *state = calloc(1, sizeof *host);
    host->pipeline = pipeline_without_plugins(".");
    host->job = pare_job_new(host->pipeline, NULL);
    host->model = sketch(&host->arena, "x[4]", "a = Relu(x)\nb = Relu(a)\ny = Neg(b)", "y");
    pare_pipeline_add_pass(host->pipeline, "Mine", "Drop Relu", init, host, NULL);

    /* A job always reads a pipeline file. */
    char path[] = "/tmp/onnxpare-job-XXXXXX";
    static const char text[] = "[pipeline]\n";
    int descriptor = mkstemp(path);
    bool is_ready = write(descriptor, text, strlen(text)) > 0 &&
                    pare_job_set(host->job, "pipeline", path, NULL) == PARE_OK &&
                    pare_job_compose(host->job, NULL) == PARE_OK;
    close(descriptor);
    unlink(path);
    pare_pipeline_read_text(host->pipeline, "[pipeline]\nenable = mine", "text", NULL);
    return is_ready ? 0 : -1;
}

static int tear_down(void **state)
{
    struct host *host = *state;
    pare_model_free(host->model);
    pare_job_free(host->job);
    pare_pipeline_free(host->pipeline);
    arena_free(&host->arena);
    free(host);
    return 0;
}

static void assert_error(pare_error **error, pare_error_kind kind, const char *part)
{
    assert_non_null(strstr(pare_error_message(*error), part));
    assert_int_equal(pare_error_kind_of(*error), kind);
    pare_error_free(*error);
    *error = NULL;
}

static void the_report_counts_what_the_hosts_pass_did(void **state)
{
    struct host *host = *state;
    assert_int_equal(pare_job_run(host->job, host->model, NULL, NULL), PARE_OK);
    pare_job_tell(host->job, PARE_EVENT_NOTE, "100%");
    char *json = pare_job_report(host->job, PARE_REPORT_JSON, NULL);
    assert_non_null(strstr(json, "\"passes\": {\"mine\": 2}"));
    assert_non_null(strstr(json, "\"notes\": [\"100%\"]"));
    free(json);
}

static void a_file_in_memory_is_a_copy(void **state)
{
    struct host *host = *state;
    char bytes[] = "content";
    assert_int_equal(pare_pipeline_add_file(host->pipeline, "given", bytes, 4, NULL), PARE_OK);
    bytes[0] = '?';
    assert_int_equal(pare_job_run(host->job, host->model, NULL, NULL), PARE_OK);
    assert_string_equal(host->file, "cont");
}

static void a_stopped_run_fails_and_is_not_saved(void **state)
{
    struct host *host = *state;
    pare_error *error = NULL;
    host->stops = true;
    assert_int_equal(pare_job_run(host->job, host->model, "in.onnx", &error), PARE_FAILED);
    assert_error(&error, PARE_ERROR_OTHER, "in.onnx: interrupted");
    assert_int_equal(host->calls, 1);
    assert_int_equal(pare_job_save(host->job, host->model, "out.onnx", -1, NULL), PARE_FAILED);
    assert_null(pare_job_report(host->job, PARE_REPORT_TABLE, NULL));
}

static void a_job_takes_its_calls_only_in_their_order(void **state)
{
    struct host *host = *state;
    assert_int_equal(pare_job_set(host->job, "rename", NULL, NULL), PARE_FAILED);
    assert_null(pare_job_report(host->job, PARE_REPORT_JSON, NULL));
    assert_int_equal(pare_job_run(host->job, host->model, NULL, NULL), PARE_OK);
    assert_int_equal(pare_job_run(host->job, host->model, NULL, NULL), PARE_FAILED);
    assert_int_equal(pare_job_inspect(host->job, host->model, "Again", NULL), PARE_FAILED);
}

static void errors_have_their_kinds(void **state)
{
    struct host *host = *state;
    pare_error *error = NULL;
    pare_job *job = pare_job_new(host->pipeline, NULL);
    pare_job_set(job, "opsett", "17", &error);
    assert_error(&error, PARE_ERROR_FLAG, "did you mean --opset?");
    pare_job_set(job, "opset", NULL, &error);
    assert_error(&error, PARE_ERROR_FLAG, "needs a value");
    pare_job_set(job, "rename", "yes", &error);
    assert_error(&error, PARE_ERROR_FLAG, "takes no value");
    pare_job_free(job);

    pare_pipeline_add_pass(host->pipeline, "mine", NULL, init, host, &error);
    assert_error(&error, PARE_ERROR_PIPELINE, "already");
    pare_pipeline_read_text(host->pipeline, "", "empty", &error);
    assert_error(&error, PARE_ERROR_PIPELINE, "empty: the file has no section");
    pare_model_load("no-such-model.onnx", &error);
    assert_error(&error, PARE_ERROR_NOT_FOUND, "no-such-model.onnx");
    pare_model_load_memory("text", 4, NULL, &error);
    assert_error(&error, PARE_ERROR_MODEL, "the model in memory");
}

#define HOSTED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOSTED(the_report_counts_what_the_hosts_pass_did),
        HOSTED(a_file_in_memory_is_a_copy),
        HOSTED(a_stopped_run_fails_and_is_not_saved),
        HOSTED(a_job_takes_its_calls_only_in_their_order),
        HOSTED(errors_have_their_kinds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
