/* A model that loads on a thread of its own, while the command loads its plugins. */
#ifndef CORE_CLI_LOADING_H
#define CORE_CLI_LOADING_H

#include <onnxpare/onnxpare.h>

#include <pthread.h>

struct loading {
    const char *path;
    bool has_thread;
    pthread_t thread;
    pare_model *model;
    pare_error *error;
};

/* Each start is followed by a finish or a cancel. */
void loading_start(struct loading *loading, const char *path);
/* As pare_model_load. */
pare_model *loading_finish(struct loading *loading, pare_error **error);
void loading_cancel(struct loading *loading);

#endif
