/* What the reference model gives, on the inputs that it turns out to run on. */
#ifndef PLUGINS_ONNXRUNTIME_CHECK_REFERENCE_H
#define PLUGINS_ONNXRUNTIME_CHECK_REFERENCE_H

#include "onnxruntime/check/compare.h"
#include "onnxruntime/check/runtime.h"

enum { MAX_TRIALS = 3 };

struct trial {
    struct pool pool;
    struct problem sizes; /* of the dynamic dims; empty when there are none */
    struct data feeds;
    struct data expected;
    bool *is_random; /* for each output: it changes from run to run */
};

/* Starts as zeros. */
struct reference {
    enum precision precision;
    size_t half_count; /* of its float16 values */
    struct trial trials[MAX_TRIALS];
    size_t trial_count;
    const char *random_output; /* the name of one, or NULL */
};

/* Fails the check unless there is at least one trial. */
pare_status reference_record(struct reference *reference, pare_check *check,
                             struct runtime *runtime);
void reference_free(struct reference *reference);

#endif
