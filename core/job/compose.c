/* From flags to a pipeline. A shorthand is a flag that stands for a pass or its option. */
#include "job/job.h"

#include <string.h>

/* A shipped file with a group of passes for each name of onnxslim's --skip flags. */
static const char onnxslim_names[] = "onnxslim-names";

typedef pare_status step_fn(pare_job *job, pare_error **error);

static struct given given_at(const pare_job *job, size_t index)
{
    return *(const struct given *)job->given.items[index];
}

static pare_status read_file(pare_job *job, pare_error **error)
{
    for (size_t i = 0; i < job->given.count; i++) {
        struct given given = given_at(job, i);
        if (given.flag == FLAG_PLUGIN_DIR &&
            pare_pipeline_add_plugin_dir(job->pipeline, given.value, error) != PARE_OK)
            return PARE_FAILED;
    }
    const char *name = job->last[FLAG_PIPELINE];
    if (pare_pipeline_read(job->pipeline, name ? name : "default", error) != PARE_OK)
        return PARE_FAILED;
    if (job->last[FLAG_SKIP_OPTIMIZATIONS] || job->last[FLAG_SKIP_FUSION_PATTERNS])
        return pare_pipeline_read(job->pipeline, onnxslim_names, error);
    return PARE_OK;
}

/* Outputs cut alone take with them the inputs that they no longer need. */
static bool is_implied(const pare_job *job, size_t id)
{
    return id == FLAG_DROP_UNUSED_INPUTS && job->last[FLAG_OUTPUTS] && !job->last[FLAG_INPUTS];
}

static pare_status enable_shorthands(pare_job *job, pare_error **error)
{
    for (size_t id = 0; id < FLAG_COUNT; id++) {
        if ((job->last[id] || is_implied(job, id)) && job_flags[id].enables &&
            pare_pipeline_enable(job->pipeline, job_flags[id].shown.pass, error) != PARE_OK)
            return PARE_FAILED;
    }
    if (job->last[FLAG_NO_SHAPE_INFER])
        return pare_pipeline_disable(job->pipeline, "infer-shapes", error);
    return PARE_OK;
}

static pare_status switch_passes(pare_job *job, pare_error **error)
{
    pare_status status = PARE_OK;
    for (size_t i = 0; i < job->given.count && status == PARE_OK; i++) {
        struct given given = given_at(job, i);
        if (given.flag == FLAG_ENABLE)
            status = pare_pipeline_enable(job->pipeline, given.value, error);
        if (given.flag == FLAG_DISABLE || given.flag == FLAG_SKIP_OPTIMIZATIONS ||
            given.flag == FLAG_SKIP_FUSION_PATTERNS)
            status = pare_pipeline_disable(job->pipeline, given.value, error);
    }
    return status;
}

static pare_status set_shorthands(pare_job *job, pare_error **error)
{
    for (size_t i = 0; i < job->given.count; i++) {
        const struct flag *flag = &job_flags[given_at(job, i).flag];
        if (flag->option && pare_pipeline_set(job->pipeline, flag->shown.pass, flag->option,
                                              given_at(job, i).value, error) != PARE_OK)
            return PARE_FAILED;

        bool distinct = flag == &job_flags[FLAG_DISTINCT_DIMS];
        if ((distinct || flag == &job_flags[FLAG_TRUST_DIM_NAMES]) &&
            pare_pipeline_set_distinct_dims(job->pipeline, distinct, error) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static pare_status set_target(pare_job *job, pare_error **error)
{
    for (size_t i = 0; i < job->given.count; i++) {
        struct given given = given_at(job, i);
        if (given.flag == FLAG_TARGET_LACKS &&
            pare_pipeline_add_lacked(job->pipeline, given.value, error) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

/* A cut or a conversion is asked for, so it keeps its own limit. */
static pare_status limit_growth(pare_job *job, pare_error **error)
{
    const char *threshold = job->last[FLAG_SIZE_THRESHOLD];
    for (size_t i = 0; threshold && i < pare_pipeline_pass_count(job->pipeline); i++) {
        const pare_pass *pass = pare_pipeline_pass(job->pipeline, i);
        const char *name = pare_pass_name(pass);
        if (!pare_pass_is_enabled(pass))
            continue;
        if (pare_pipeline_load_pass(job->pipeline, name, error) != PARE_OK)
            return PARE_FAILED;
        const char *stage = pare_pass_stage(pass);
        if (strcmp(stage, "edit") == 0 || strcmp(stage, "convert") == 0)
            continue;
        if (pare_pipeline_set(job->pipeline, name, "max-growth", threshold, error) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

/* The assignment has been checked to be PASS.OPTION=VALUE. */
static pare_status assign(pare_job *job, const char *assignment, pare_error **error)
{
    char *rest = arena_text(&job->arena, assignment);
    if (!rest)
        return error_no_memory(error);
    const char *pass = strsep(&rest, ".");
    const char *option = strsep(&rest, "=");
    return pare_pipeline_set(job->pipeline, pass, option, rest, error);
}

static pare_status set_options(pare_job *job, pare_error **error)
{
    for (size_t i = 0; i < job->given.count; i++) {
        struct given given = given_at(job, i);
        if (given.flag == FLAG_SET && assign(job, given.value, error) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static bool is_enabled(const pare_job *job, const char *pass)
{
    return pare_pass_is_enabled(pare_pipeline_find_pass(job->pipeline, pass, NULL));
}

static const struct flag *flag_that_enables(const char *pass)
{
    const struct flag *flag = job_flags;
    while (!flag->enables || strcmp(flag->shown.pass, pass) != 0)
        flag++;
    return flag;
}

/* Whoever sets a tolerance must not be left to think that a check has run. */
static void warn_of_idle_flags(pare_job *job)
{
    for (size_t id = 0; id < FLAG_COUNT; id++) {
        const pare_flag *flag = &job_flags[id].shown;
        if (job->last[id] && flag->pass && !is_enabled(job, flag->pass))
            job_tell(job, PARE_EVENT_WARNING, NULL, "--%s does nothing without --%s", flag->name,
                     flag_that_enables(flag->pass)->shown.name);
    }
}

pare_status pare_job_compose(pare_job *job, pare_error **error)
{
    if (job->is_composed)
        return PARE_OK;

    /* Shorthands go before what --enable adds, and hold against --disable '*'. */
    step_fn *const steps[] = {read_file,      enable_shorthands, switch_passes, enable_shorthands,
                              set_shorthands, set_target,        limit_growth,  set_options};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (steps[i](job, error) != PARE_OK)
            return PARE_FAILED;
    }
    job->is_composed = true;
    warn_of_idle_flags(job);
    return PARE_OK;
}
