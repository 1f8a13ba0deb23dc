/* What each flag means. */
#ifndef CORE_JOB_FLAGS_H
#define CORE_JOB_FLAGS_H

#include <onnxpare/job.h>

/* In the order of the help, which is also that in which flags enable their passes. */
enum flag_id {
    FLAG_PIPELINE,
    FLAG_TARGET_LACKS,
    FLAG_PLUGIN_DIR,
    FLAG_ENABLE,
    FLAG_DISABLE,
    FLAG_SET,
    FLAG_DISTINCT_DIMS,
    FLAG_TRUST_DIM_NAMES,
    FLAG_SIZE_THRESHOLD,
    FLAG_NO_SHAPE_INFER,
    FLAG_SKIP_OPTIMIZATIONS,
    FLAG_SKIP_FUSION_PATTERNS,

    FLAG_INPUTS,
    FLAG_OUTPUTS,
    FLAG_FREEZE_INITIALIZERS,
    FLAG_INPUT_SHAPES,
    FLAG_SET_DIM,
    FLAG_INPUT_VALUES,
    FLAG_DROP_UNUSED_INPUTS,
    FLAG_OPSET,
    FLAG_DTYPE,
    FLAG_KEEP_IO_TYPES,
    FLAG_KEEP_FP32,
    FLAG_RENAME,
    FLAG_SAVE_AS_EXTERNAL_DATA,

    FLAG_MODEL_CHECK,
    FLAG_MODEL_CHECK_INPUTS,
    FLAG_MODEL_CHECK_RTOL,
    FLAG_MODEL_CHECK_ATOL,
    FLAG_MODEL_CHECK_SEED,
    FLAG_CUSTOM_LIB,
    FLAG_BENCHMARK,
    FLAG_EXPLAIN,
    FLAG_STOP_AFTER,
    FLAG_VERIFY_EACH,
    FLAG_COUNT
};

struct flag {
    pare_flag shown;
    /* NULL when any value will do. */
    bool (*accepts)(const char *value);

    /* For a flag that has a pass: the option that it sets, and whether it enables the pass. */
    const char *option;
    bool enables;
};

extern const struct flag job_flags[FLAG_COUNT];

#endif
