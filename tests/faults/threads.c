/* usage: threads PIPELINE MODEL...
 *
 * Two threads each load the pipeline at once, and then optimize every model, in turns with their
 * own pipeline and with one that they share. Both must write the bytes that a single thread does.
 */
#include <onnxpare/onnxpare.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct result {
    void *bytes;
    size_t size;
};

static const char *pipeline_name;
static char **paths;
static size_t path_count;

static pthread_barrier_t loaded;
static pare_pipeline *pipelines[2];
static struct result *results[2];

static void stop_at(const pare_error *error)
{
    if (!error)
        return;
    fprintf(stderr, "%s\n", pare_error_message(error));
    exit(EXIT_FAILURE);
}

static struct result optimize(const pare_pipeline *pipeline, const char *path)
{
    struct result result = {0};
    pare_error *error = NULL;
    pare_model *model = pare_model_load(path, &error);
    pare_run *run = pare_run_new(pipeline, &error);
    if (!error && pare_run_on(run, model, &error) == PARE_OK)
        pare_model_save_memory(model, &result.bytes, &result.size, &error);
    stop_at(error);
    pare_run_free(run);
    pare_model_free(model);
    return result;
}

static void *work(void *data)
{
    size_t self = *(const size_t *)data;
    pare_error *error = NULL;
    pipelines[self] = pare_pipeline_load(pipeline_name, &error);
    stop_at(error);
    pthread_barrier_wait(&loaded);

    results[self] = calloc(path_count, sizeof(struct result));
    for (size_t i = 0; i < path_count; i++)
        results[self][i] = optimize(pipelines[i % 2 ? self : 0], paths[i]);
    return NULL;
}

static bool agree(size_t index)
{
    struct result alone = optimize(pipelines[0], paths[index]);
    bool is_same = true;
    for (size_t thread = 0; thread < 2; thread++) {
        struct result found = results[thread][index];
        if (found.size != alone.size || memcmp(found.bytes, alone.bytes, alone.size) != 0)
            is_same = false;
        free(found.bytes);
    }
    free(alone.bytes);
    if (!is_same)
        fprintf(stderr, "%s: a thread gives another result\n", paths[index]);
    return is_same;
}

int main(int count, char **arguments)
{
    if (count < 3)
        return EXIT_FAILURE;
    pipeline_name = arguments[1];
    paths = arguments + 2;
    path_count = (size_t)count - 2;

    size_t indices[] = {0, 1};
    pthread_t other;
    pthread_barrier_init(&loaded, NULL, 2);
    if (pthread_create(&other, NULL, work, &indices[1]) != 0)
        return EXIT_FAILURE;
    work(&indices[0]);
    pthread_join(other, NULL);

    size_t agreements = 0;
    for (size_t i = 0; i < path_count; i++)
        agreements += agree(i);
    for (size_t thread = 0; thread < 2; thread++) {
        free(results[thread]);
        pare_pipeline_free(pipelines[thread]);
    }
    printf("%zu\n", agreements);
    return agreements == path_count ? EXIT_SUCCESS : EXIT_FAILURE;
}
