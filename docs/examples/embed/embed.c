/* Optimizes a model inside a program of your own.
 *
 *     embed IN OUT    from file to file; weights that no pass reads never enter memory
 *     embed           from memory to memory, here filled from stdin and written to stdout
 */
#include <onnxpare/model.h>
#include <onnxpare/pipeline.h>
#include <stdio.h>
#include <stdlib.h>

static void show_warning(pare_event event, const pare_pass *pass, const char *text, void *data)
{
    (void)event;
    (void)pass;
    (void)data;
    fprintf(stderr, "embed: warning: %s\n", text);
}

/* Threads may share the pipeline; each needs its own run and model. */
static bool optimize(const pare_pipeline *pipeline, pare_model *model, pare_error **error)
{
    pare_run *run = pare_run_new(pipeline, error);
    if (!run)
        return false;

    pare_run_listen(run, PARE_EVENT_WARNING, show_warning, NULL);
    bool done = pare_run_on(run, model, error) == PARE_OK;
    if (done)
        fprintf(stderr, "embed: %zu rewrites\n", pare_run_rewrite_count(run));
    pare_run_free(run);
    return done;
}

static bool optimize_file(const pare_pipeline *pipeline, const char *source, const char *target,
                          pare_error **error)
{
    pare_model *model = pare_model_load(source, error);
    bool done = model && optimize(pipeline, model, error) &&
                pare_model_save(model, target, 0, error) == PARE_OK;
    pare_model_free(model);
    return done;
}

/* The caller frees the result. NULL, with errno set, on failure. */
static char *read_stdin(size_t *size)
{
    char *bytes = NULL;
    *size = 0;
    for (size_t capacity = 4096; !feof(stdin); capacity *= 2) {
        char *grown = ferror(stdin) ? NULL : realloc(bytes, capacity);
        if (!grown) {
            free(bytes);
            return NULL;
        }
        bytes = grown;
        *size += fread(bytes + *size, 1, capacity - *size, stdin);
    }
    return bytes;
}

static bool optimize_memory(const pare_pipeline *pipeline, pare_error **error)
{
    size_t size;
    char *input = read_stdin(&size);
    if (!input)
        return false;

    /* The model reads its weights from `input` until it is freed. */
    void *output = NULL;
    pare_model *model = pare_model_load_memory(input, size, NULL, error);
    bool done = model && optimize(pipeline, model, error) &&
                pare_model_save_memory(model, &output, &size, error) == PARE_OK &&
                fwrite(output, 1, size, stdout) == size && fflush(stdout) == 0;
    pare_model_free(model);
    free(input);
    free(output);
    return done;
}

int main(int argc, char **argv)
{
    if (argc != 1 && argc != 3) {
        fputs("usage: embed [IN OUT]\n", stderr);
        return 2;
    }

    pare_error *error = NULL;
    pare_pipeline *pipeline = pare_pipeline_load("default", &error);
    bool done = pipeline && (argc == 3 ? optimize_file(pipeline, argv[1], argv[2], &error)
                                       : optimize_memory(pipeline, &error));
    if (error)
        fprintf(stderr, "embed: %s\n", pare_error_message(error));
    else if (!done)
        perror("embed");

    pare_error_free(error);
    pare_pipeline_free(pipeline);
    return done ? 0 : 1;
}
