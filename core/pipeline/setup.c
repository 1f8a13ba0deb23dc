/* Bringing a pass to life: its plugin's `init`, and then its configuration. */
#include "pipeline/options.h"

static pare_status add_hook(pare_registry *r, struct hook hook)
{
    if (!hook.configure && !hook.checker)
        return error_set(&r->error, "a callback is NULL");
    if (!list_push(&r->setup->hooks, r->arena, arena_copy(r->arena, &hook, sizeof hook)))
        return error_no_memory(&r->error);
    return PARE_OK;
}

pare_status pare_on_configure(pare_registry *r, pare_configure_fn *configure, void *data)
{
    return add_hook(r, (struct hook){.configure = configure, .data = data});
}

pare_status pare_add_checker(pare_registry *r, pare_check_fn *checker, void *data)
{
    return add_hook(r, (struct hook){.checker = checker, .data = data});
}

pare_status pare_set_stage(pare_registry *r, const char *stage)
{
    const char *standard = standard_stage(stage);
    if (!standard)
        return error_set(&r->error, "\"%s\" is not a standard stage, such as \"simplify\"", stage);
    r->setup->stage = standard;
    return PARE_OK;
}

/* Turns what a plugin's callback has returned and left in its registry into an error. */
static pare_status outcome(pare_pass *pass, pare_status status, pare_error **error)
{
    pare_registry *r = &pass->registry;
    if (r->arena->failed)
        return error_no_memory(error);
    if (status != PARE_OK)
        error_set(&r->error, "its plugin failed without giving a reason");
    if (!r->error)
        return PARE_OK;
    if (pass->error_has_place)
        return error_set(error, "%s", pare_error_message(r->error));
    return place_error(pass->place, error, "%s: %s", pass->name, pare_error_message(r->error));
}

static pare_status initialize(pare_pipeline *pipeline, pare_pass *pass, pare_error **error)
{
    if (pass->is_loaded)
        return outcome(pass, PARE_OK, error);
    if (plugin_open(pass->plugin, pass->place, error) != PARE_OK)
        return PARE_FAILED;

    pass->is_loaded = true;
    pass->summary = pass->plugin->descriptor->summary;
    pass->stage = "simplify";
    pass->options.memory_files = &pipeline->memory_files;
    pass->registry = (pare_registry){.arena = &pipeline->arena,
                                     .catalogue = &pipeline->catalogue,
                                     .name = pass->name,
                                     .index = pipeline->loaded_count++,
                                     .options = &pass->options,
                                     .setup = pass,
                                     .is_standard = has_standard_rules(pass->plugin),
                                     .place_of = options_place_of};
    pare_add_option(&pass->registry, "max-growth", PARE_OPTION_SIZE, "1MiB",
                    "the most that one rewrite may add to the constants; 0 is no limit");
    pare_add_option(&pass->registry, "as-function", PARE_OPTION_FLAG, "no",
                    "keep the matched nodes as a model-local function");

    const struct plugin *plugin = pass->plugin;
    pare_status status = plugin->host_init ? plugin->host_init(&pass->registry, plugin->host_data)
                                           : plugin->descriptor->init(&pass->registry);
    return outcome(pass, status, error);
}

pare_status pass_configure(pare_pass *pass, pare_error **error)
{
    if (pass->is_configured)
        return outcome(pass, PARE_OK, error);
    pass->is_configured = true;

    pare_registry *r = &pass->registry;
    size_t max_growth = pare_option_size(r->options, "max-growth");
    r->max_growth = max_growth > 0 ? max_growth : SIZE_MAX;
    r->as_function = pare_option_flag(r->options, "as-function");

    pare_status status = PARE_OK;
    for (size_t i = 0; i < pass->hooks.count && status == PARE_OK && !r->error; i++) {
        const struct hook *hook = pass->hooks.items[i];
        if (hook->configure)
            status = hook->configure(r, r->options, hook->data);
    }
    return outcome(pass, status, error);
}

pare_status operator_sets_load(pare_pipeline *pipeline, pare_error **error)
{
    for (size_t i = 0; i < pipeline->operator_sets.count; i++) {
        pare_pass *set = pipeline->operator_sets.items[i];
        if (initialize(pipeline, set, error) != PARE_OK || pass_configure(set, error) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

pare_status pass_load(pare_pipeline *pipeline, pare_pass *pass, pare_error **error)
{
    if (operator_sets_load(pipeline, error) != PARE_OK)
        return PARE_FAILED;
    return initialize(pipeline, pass, error);
}
