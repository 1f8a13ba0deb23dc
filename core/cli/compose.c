/* From flags to a pipeline. A shorthand is a flag that stands for a pass or its option. */
#include "cli/commands.h"
#include "cli/terminal.h"

#include <stdlib.h>
#include <string.h>

/* A shipped file with a group of passes for each name of onnxslim's --skip flags. */
static const char onnxslim_names[] = "onnxslim-names";

typedef pare_status step_fn(pare_pipeline *pipeline, const struct arguments *arguments,
                            pare_error **error);

static pare_status read_file(pare_pipeline *pipeline, const struct arguments *arguments,
                             pare_error **error)
{
    for (size_t i = 0; i < arguments->count; i++) {
        struct argument argument = arguments->all[i];
        if (argument.flag == FLAG_PLUGIN_DIR &&
            pare_pipeline_add_plugin_dir(pipeline, argument.value, error) != PARE_OK)
            return PARE_FAILED;
    }
    const char *name = arguments->last[FLAG_PIPELINE];
    if (pare_pipeline_read(pipeline, name ? name : "default", error) != PARE_OK)
        return PARE_FAILED;
    if (arguments->last[FLAG_SKIP_OPTIMIZATIONS] || arguments->last[FLAG_SKIP_FUSION_PATTERNS])
        return pare_pipeline_read(pipeline, onnxslim_names, error);
    return PARE_OK;
}

/* Outputs cut alone take with them the inputs that they no longer need. */
static bool is_implied(const struct arguments *arguments, size_t id)
{
    return id == FLAG_DROP_UNUSED_INPUTS && arguments->last[FLAG_OUTPUTS] &&
           !arguments->last[FLAG_INPUTS];
}

static pare_status enable_shorthands(pare_pipeline *pipeline, const struct arguments *arguments,
                                     pare_error **error)
{
    for (size_t id = 0; id < FLAG_COUNT; id++) {
        if ((arguments->last[id] || is_implied(arguments, id)) && flags[id].enables &&
            pare_pipeline_enable(pipeline, flags[id].pass, error) != PARE_OK)
            return PARE_FAILED;
    }
    if (arguments->last[FLAG_NO_SHAPE_INFER])
        return pare_pipeline_disable(pipeline, "infer-shapes", error);
    return PARE_OK;
}

static pare_status switch_passes(pare_pipeline *pipeline, const struct arguments *arguments,
                                 pare_error **error)
{
    pare_status status = PARE_OK;
    for (size_t i = 0; i < arguments->count && status == PARE_OK; i++) {
        struct argument argument = arguments->all[i];
        if (argument.flag == FLAG_ENABLE)
            status = pare_pipeline_enable(pipeline, argument.value, error);
        if (argument.flag == FLAG_DISABLE || argument.flag == FLAG_SKIP_OPTIMIZATIONS ||
            argument.flag == FLAG_SKIP_FUSION_PATTERNS)
            status = pare_pipeline_disable(pipeline, argument.value, error);
    }
    return status;
}

static pare_status set_shorthands(pare_pipeline *pipeline, const struct arguments *arguments,
                                  pare_error **error)
{
    for (size_t i = 0; i < arguments->count; i++) {
        const struct flag *flag = &flags[arguments->all[i].flag];
        if (flag->option && pare_pipeline_set(pipeline, flag->pass, flag->option,
                                              arguments->all[i].value, error) != PARE_OK)
            return PARE_FAILED;

        bool distinct = flag == &flags[FLAG_DISTINCT_DIMS];
        if ((distinct || flag == &flags[FLAG_TRUST_DIM_NAMES]) &&
            pare_pipeline_set_distinct_dims(pipeline, distinct, error) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static pare_status set_target(pare_pipeline *pipeline, const struct arguments *arguments,
                              pare_error **error)
{
    for (size_t i = 0; i < arguments->count; i++) {
        struct argument argument = arguments->all[i];
        if (argument.flag == FLAG_TARGET_LACKS &&
            pare_pipeline_add_lacked(pipeline, argument.value, error) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

/* A cut or a conversion is asked for, so it keeps its own limit. */
static pare_status limit_growth(pare_pipeline *pipeline, const struct arguments *arguments,
                                pare_error **error)
{
    const char *threshold = arguments->last[FLAG_SIZE_THRESHOLD];
    for (size_t i = 0; threshold && i < pare_pipeline_pass_count(pipeline); i++) {
        const pare_pass *pass = pare_pipeline_pass(pipeline, i);
        const char *name = pare_pass_name(pass);
        if (!pare_pass_is_enabled(pass))
            continue;
        if (pare_pipeline_load_pass(pipeline, name, error) != PARE_OK)
            return PARE_FAILED;
        const char *stage = pare_pass_stage(pass);
        if (strcmp(stage, "edit") == 0 || strcmp(stage, "convert") == 0)
            continue;
        if (pare_pipeline_set(pipeline, name, "max-growth", threshold, error) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

/* The assignment has been checked to be PASS.OPTION=VALUE. */
static pare_status assign(pare_pipeline *pipeline, const char *assignment, pare_error **error)
{
    char *copy = text_format("%s", assignment);
    char *rest = copy;
    const char *pass = strsep(&rest, ".");
    const char *option = strsep(&rest, "=");
    pare_status status = pare_pipeline_set(pipeline, pass, option, rest, error);
    free(copy);
    return status;
}

static pare_status set_options(pare_pipeline *pipeline, const struct arguments *arguments,
                               pare_error **error)
{
    for (size_t i = 0; i < arguments->count; i++) {
        struct argument argument = arguments->all[i];
        if (argument.flag == FLAG_SET && assign(pipeline, argument.value, error) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static bool is_enabled(const pare_pipeline *pipeline, const char *pass)
{
    return pare_pass_is_enabled(pare_pipeline_find_pass(pipeline, pass, NULL));
}

static const struct flag *flag_that_enables(const char *pass)
{
    const struct flag *flag = flags;
    while (!flag->enables || strcmp(flag->pass, pass) != 0)
        flag++;
    return flag;
}

/* Whoever sets a tolerance must not be left to think that a check has run. */
static void warn_of_idle_flags(const pare_pipeline *pipeline, const struct arguments *arguments)
{
    for (size_t id = 0; id < FLAG_COUNT; id++) {
        if (!arguments->last[id] || !flags[id].pass || is_enabled(pipeline, flags[id].pass))
            continue;
        char *warning = text_format("--%s does nothing without --%s", flags[id].name,
                                    flag_that_enables(flags[id].pass)->name);
        print_warning(warning);
        free(warning);
    }
}

enum exit_status compose_pipeline(pare_pipeline *pipeline, const struct arguments *arguments)
{
    pare_error *error = NULL;
    if (read_file(pipeline, arguments, &error) != PARE_OK)
        return print_failure(error);

    /* Shorthands go before what --enable adds, and hold against --disable '*'. */
    step_fn *const steps[] = {enable_shorthands, switch_passes, enable_shorthands, set_shorthands,
                              set_target,        limit_growth,  set_options};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (steps[i](pipeline, arguments, &error) != PARE_OK)
            return print_failure(error);
    }
    warn_of_idle_flags(pipeline, arguments);
    return EXIT_DONE;
}
