#include "pipeline/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct option *find_option(const pare_options *options, const char *name)
{
    for (size_t i = 0; options && i < options->all.count; i++) {
        struct option *option = options->all.items[i];
        if (strcasecmp(option->name, name) == 0)
            return option;
    }
    return NULL;
}

static pare_status add_setting(struct arena *arena, struct option *option, const char *text,
                               struct place place, pare_error **error)
{
    struct setting setting = {.text = arena_text(arena, text), .place = place};
    if (!setting.text)
        return error_no_memory(error);
    if (setting_parse(&setting, option->kind, option->name, error) != PARE_OK)
        return PARE_FAILED;
    if (!list_push(&option->settings, arena, arena_copy(arena, &setting, sizeof setting)))
        return error_no_memory(error);
    return PARE_OK;
}

pare_status pare_add_option(pare_registry *r, const char *name, pare_option_kind kind,
                            const char *fallback, const char *help)
{
    if ((unsigned)kind > PARE_OPTION_LIST)
        return error_set(&r->error, "the option \"%s\" is of an unknown kind", name);
    struct option *option = find_option(r->options, name);
    if (option && option->kind != kind)
        return error_set(&r->error, "the option \"%s\" is added again with another kind", name);

    struct option fresh = {.name = lower_case(r->arena, name),
                           .help = arena_text(r->arena, help ? help : ""),
                           .kind = kind};
    if (!fresh.name || !fresh.help)
        return error_no_memory(&r->error);
    if (fallback && add_setting(r->arena, &fresh, fallback, (struct place){0}, &r->error))
        return PARE_FAILED;

    if (option)
        *option = fresh;
    else if (!list_push(&r->options->all, r->arena, arena_copy(r->arena, &fresh, sizeof fresh)))
        return error_no_memory(&r->error);
    return PARE_OK;
}

static pare_status refuse_option(const pare_pass *pass, const char *name, struct place place,
                                 pare_error **error)
{
    struct arena *arena = pass->registry.arena;
    struct suggestion suggestion = {.typed = name};
    const char *advice = arena_printf(arena, "%s has", pass->name);
    for (size_t i = 0; advice && i < pare_pass_option_count(pass); i++) {
        const char *known = pare_pass_option_name(pass, i);
        suggestion_consider(&suggestion, known);
        advice = arena_printf(arena, "%s%s %s", advice, i > 0 ? "," : "", known);
    }
    if (!advice)
        return error_no_memory(error);
    return suggestion_error(&suggestion, "option", advice, place, error);
}

static bool was_set_in(const struct option *option, const char *file)
{
    size_t count = option->settings.count;
    const struct setting *last = count > 0 ? option->settings.items[count - 1] : NULL;
    return file && last && last->place.file == file;
}

/* A list grows by each assignment, and an empty one clears it. */
static pare_status assign(pare_pipeline *pipeline, pare_pass *pass, const char *name,
                          const char *text, struct place place, pare_error **error)
{
    if (pass_load(pipeline, pass, error) != PARE_OK)
        return PARE_FAILED;
    struct option *option = find_option(&pass->options, name);
    if (!option)
        return refuse_option(pass, name, place, error);

    bool is_list = option->kind == PARE_OPTION_LIST;
    bool clears = is_list && text[0] == '\0';
    if (clears && was_set_in(option, place.file))
        return place_error(place, error, "an empty %s would clear the lines above it", name);
    if (!is_list || !option->is_assigned || clears)
        option->settings.count = 0;
    option->is_assigned = true;
    pass->is_customized = true;
    return clears ? PARE_OK : add_setting(&pipeline->arena, option, text, place, error);
}

static bool lacks_option(pare_pipeline *pipeline, pare_pass *pass, const char *name)
{
    return pass_load(pipeline, pass, NULL) == PARE_OK && !find_option(&pass->options, name);
}

/* A plugin that replaces one of ours may be older than an option that our pipelines now set. */
static bool is_meant_for_ours(pare_pipeline *pipeline, pare_pass *pass, const char *name,
                              struct place place)
{
    return !pass->plugin->is_standard && is_shipped_file(pipeline, place.file) &&
           lacks_option(pipeline, pass, name);
}

/* A pattern such as lower-* may have been written for a vendor's passes before ours fitted it. So
 * one of ours that is newer than the first release is passed over if it lacks the option. */
static bool is_bystander(pare_pipeline *pipeline, pare_pass *pass, const char *name)
{
    return plugin_gives_way(pass->plugin) && lacks_option(pipeline, pass, name);
}

pare_status options_assign(pare_pipeline *pipeline, const char *passes, const char *name,
                           const char *text, struct place place, pare_error **error)
{
    pare_pass *named = pass_meant_at(pipeline, passes, place);
    if (named && is_meant_for_ours(pipeline, named, name, place))
        return PARE_OK;
    if (named)
        return assign(pipeline, named, name, text, place, error);

    struct list selected = {0};
    pare_status status = passes_select(pipeline, passes, place, &selected, error);
    const pare_pass *bystander = NULL;
    bool is_taken = false;
    for (size_t i = 0; i < selected.count && status == PARE_OK; i++) {
        pare_pass *pass = selected.items[i];
        if (!pare_pass_is_enabled(pass))
            continue;
        if (is_bystander(pipeline, pass, name)) {
            bystander = pass;
        } else {
            status = assign(pipeline, pass, name, text, place, error);
            is_taken = true;
        }
    }
    return bystander && !is_taken ? refuse_option(bystander, name, place, error) : status;
}

/* Like find_option, for a plugin's own code: a name that it never added is remembered. */
static const struct option *read_option(const pare_options *options, const char *name)
{
    const struct option *option = find_option(options, name);
    if (option || !options || atomic_load(&options->unknown_name))
        return option;

    char *none = NULL;
    char *copy = strdup(name);
    if (!atomic_compare_exchange_strong(&((pare_options *)options)->unknown_name, &none, copy))
        free(copy);
    return NULL;
}

bool options_describe_misreading(const pare_pass *pass, char *text, size_t size)
{
    struct suggestion suggestion = {.typed = atomic_load(&pass->options.unknown_name)};
    if (!suggestion.typed)
        return false;

    for (size_t i = 0; i < pare_pass_option_count(pass); i++)
        suggestion_consider(&suggestion, pare_pass_option_name(pass, i));
    if (suggestion.nearest)
        (void)snprintf(
            text, size,
            "the plugin reads the option \"%s\", which it never added; did you mean \"%s\"?",
            suggestion.typed, suggestion.nearest);
    else
        (void)snprintf(text, size, "the plugin reads the option \"%s\", which it never added",
                       suggestion.typed);
    return true;
}

static const struct setting *find_setting(const pare_options *options, const char *name,
                                          size_t index)
{
    static const struct setting unset;
    const struct option *option = read_option(options, name);
    return option && index < option->settings.count ? option->settings.items[index] : &unset;
}

const char *pare_option_text(const pare_options *options, const char *name)
{
    return find_setting(options, name, 0)->text;
}

bool pare_option_flag(const pare_options *options, const char *name)
{
    return find_setting(options, name, 0)->flag;
}

int64_t pare_option_int(const pare_options *options, const char *name)
{
    return find_setting(options, name, 0)->integer;
}

size_t pare_option_size(const pare_options *options, const char *name)
{
    return find_setting(options, name, 0)->size;
}

double pare_option_number(const pare_options *options, const char *name)
{
    return find_setting(options, name, 0)->number;
}

size_t pare_option_count(const pare_options *options, const char *name)
{
    const struct option *option = read_option(options, name);
    return option ? option->settings.count : 0;
}

const char *pare_option_item(const pare_options *options, const char *name, size_t index)
{
    return find_setting(options, name, index)->text;
}

const char *options_place_of(const pare_registry *r, struct arena *arena, const char *text,
                             size_t length)
{
    for (size_t i = 0; i < r->options->all.count; i++) {
        const struct option *option = r->options->all.items[i];
        for (size_t j = 0; j < option->settings.count; j++) {
            const struct setting *setting = option->settings.items[j];
            if (setting->place.file && strlen(setting->text) == length &&
                strncmp(setting->text, text, length) == 0)
                return arena_printf(arena, "%s:%zu", setting->place.file, setting->place.line);
        }
    }
    return NULL;
}

pare_status pare_option_error(pare_registry *r, const char *name, size_t index, size_t column,
                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vprintf(r->arena, format, arguments);
    va_end(arguments);
    if (!cause)
        return error_no_memory(&r->error);

    /* It replaces an error in pattern text, which does not know where the text came from. */
    pare_error_free(r->error);
    r->error = NULL;
    r->setup->error_has_place = true;

    const struct setting *setting = find_setting(r->options, name, index);
    struct place place = setting->text ? setting->place : r->setup->place;
    if (!setting->text || (place.file && column == 0))
        return place_error(place, &r->error, "%s: %s", r->name, cause);
    if (place.file)
        return error_set(&r->error, "%s:%zu:%zu: %s: %s", place.file, place.line,
                         place.column + column - 1, r->name, cause);
    if (column == 0)
        return error_set(&r->error, "%s.%s=%s: %s", r->name, name, setting->text, cause);
    return error_set(&r->error, "%s.%s=%s: column %zu: %s", r->name, name, setting->text, column,
                     cause);
}
