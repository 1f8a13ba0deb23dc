#include "cli/loading.h"

/* As much as a main thread usually has; other threads get far less on some systems. */
enum { STACK_BYTES = 8 << 20 };

static void *load(void *data)
{
    struct loading *loading = data;
    loading->model = pare_model_load(loading->path, &loading->error);
    return NULL;
}

void loading_start(struct loading *loading, const char *path)
{
    *loading = (struct loading){.path = path};
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;

    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    loading->has_thread = pthread_create(&loading->thread, &attributes, load, loading) == 0;
    pthread_attr_destroy(&attributes);
}

pare_model *loading_finish(struct loading *loading, pare_error **error)
{
    if (loading->has_thread)
        pthread_join(loading->thread, NULL);
    else
        load(loading);
    *error = loading->error;
    return loading->model;
}

void loading_cancel(struct loading *loading)
{
    if (loading->has_thread)
        pthread_join(loading->thread, NULL);
    pare_model_free(loading->model);
    pare_error_free(loading->error);
}
