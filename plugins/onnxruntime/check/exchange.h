/* Values on their way into ONNX Runtime, and out of it. */
#ifndef PLUGINS_ONNXRUNTIME_CHECK_EXCHANGE_H
#define PLUGINS_ONNXRUNTIME_CHECK_EXCHANGE_H

#include "onnxruntime/check/api.h"
#include "onnxruntime/check/array.h"

struct exchange {
    const struct api *api;
    OrtAllocator *allocator;
    struct pool *pool;
    struct problem *problem;
};

/* Takes over the result of a call to the runtime. */
bool succeeded(const struct api *api, OrtStatus *status, struct problem *problem);

/* Floats become `dtype`. The caller releases `*value`, also after a failure. */
bool exchange_send(const struct exchange *exchange, const struct datum *datum, pare_dtype dtype,
                   OrtValue **value);
bool exchange_receive(const struct exchange *exchange, OrtValue *value, struct datum *datum);

#endif
