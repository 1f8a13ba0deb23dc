/* Finding passes by name, group or pattern, and looking at them. */
#include "pipeline/options.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char advice[] = "--list-passes shows them all, and --plugin-dir adds a folder";

static int compare_to_pass(const void *name, const void *item)
{
    const pare_pass *pass = *(void *const *)item;
    return strcasecmp(name, pass->name);
}

pare_pass *pass_find(const pare_pipeline *pipeline, const char *name)
{
    const struct list *passes = &pipeline->passes;
    if (passes->count == 0)
        return NULL;
    void *const *found = (void *const *)bsearch(name, (const void *)passes->items, passes->count,
                                                sizeof *passes->items, compare_to_pass);
    return found ? *found : NULL;
}

struct group *group_find(const pare_pipeline *pipeline, const char *name)
{
    for (size_t i = 0; i < pipeline->groups.count; i++) {
        struct group *group = pipeline->groups.items[i];
        if (strcasecmp(group->name, name) == 0)
            return group;
    }
    return NULL;
}

pare_pass *pass_define(pare_pipeline *pipeline, const char *name, struct plugin *plugin)
{
    struct list *passes = &pipeline->passes;
    size_t index = passes->count;
    while (index > 0 && strcasecmp(pare_pass_name(passes->items[index - 1]), name) > 0)
        index--;
    pare_pass blank = {.name = name, .plugin = plugin};
    pare_pass *pass = arena_copy(&pipeline->arena, &blank, sizeof blank);
    return list_insert(passes, &pipeline->arena, index, pass) ? pass : NULL;
}

static struct suggestion nearest_pass(const pare_pipeline *pipeline, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < pipeline->passes.count; i++)
        suggestion_consider(&suggestion, pare_pass_name(pipeline->passes.items[i]));
    return suggestion;
}

pare_pass *pass_require(const pare_pipeline *pipeline, const char *name, struct place place,
                        pare_error **error)
{
    pare_pass *pass = pass_find(pipeline, name);
    if (!pass) {
        struct suggestion suggestion = nearest_pass(pipeline, name);
        suggestion_error(&suggestion, "pass", advice, place, error);
    }
    return pass;
}

static pare_status refuse_selection(const pare_pipeline *pipeline, const char *name,
                                    struct place place, pare_error **error)
{
    if (place.file && strpbrk(name, ", "))
        return place_error(place, error, "no pass \"%s\"; a list repeats its key, one name a line",
                           name);

    struct suggestion suggestion = nearest_pass(pipeline, name);
    for (size_t i = 0; i < pipeline->groups.count; i++) {
        const struct group *group = pipeline->groups.items[i];
        suggestion_consider(&suggestion, group->name);
    }
    return suggestion_error(&suggestion, "pass", advice, place, error);
}

static pare_status select_pass(pare_pipeline *pipeline, pare_pass *pass, struct list *selected,
                               pare_error **error)
{
    bool is_new = list_index(selected, pass) == selected->count;
    if (is_new && !list_push(selected, &pipeline->arena, pass))
        return error_no_memory(error);
    return PARE_OK;
}

pare_status passes_select(pare_pipeline *pipeline, const char *name, struct place place,
                          struct list *selected, pare_error **error)
{
    pare_pass *named = pass_meant_at(pipeline, name, place);
    if (named)
        return select_pass(pipeline, named, selected, error);

    const struct group *group = group_find(pipeline, name);
    const struct list *candidates = group ? &group->passes : &pipeline->passes;
    bool has_matched = group != NULL;
    for (size_t i = 0; i < candidates->count; i++) {
        pare_pass *pass = candidates->items[i];
        if (!group && fnmatch(name, pass->name, FNM_CASEFOLD) != 0)
            continue;
        has_matched = true;
        if (select_pass(pipeline, pass, selected, error) != PARE_OK)
            return PARE_FAILED;
    }
    return has_matched ? PARE_OK : refuse_selection(pipeline, name, place, error);
}

size_t pare_pipeline_pass_count(const pare_pipeline *pipeline)
{
    return pipeline->passes.count;
}

const pare_pass *pare_pipeline_pass(const pare_pipeline *pipeline, size_t index)
{
    return index < pipeline->passes.count ? pipeline->passes.items[index] : NULL;
}

const pare_pass *pare_pipeline_find_pass(const pare_pipeline *pipeline, const char *name,
                                         pare_error **error)
{
    return pass_require(pipeline, name, (struct place){0}, error);
}

const char *pare_pass_name(const pare_pass *pass)
{
    return pass ? pass->name : NULL;
}

bool pare_pass_is_enabled(const pare_pass *pass)
{
    return pass && pass->is_enabled;
}

const char *pare_pass_summary(const pare_pass *pass)
{
    return pass ? pass->summary : NULL;
}

const char *pare_pass_stage(const pare_pass *pass)
{
    return pass ? pass->stage : NULL;
}

const pare_options *pare_pass_options(const pare_pass *pass)
{
    return pass && pass->is_loaded ? &pass->options : NULL;
}

size_t pare_pass_option_count(const pare_pass *pass)
{
    return pass ? pass->options.all.count : 0;
}

static const struct option *option_at(const pare_pass *pass, size_t index)
{
    static const struct option none;
    return index < pare_pass_option_count(pass) ? pass->options.all.items[index] : &none;
}

const char *pare_pass_option_name(const pare_pass *pass, size_t index)
{
    return option_at(pass, index)->name;
}

const char *pare_pass_option_help(const pare_pass *pass, size_t index)
{
    return option_at(pass, index)->help;
}

pare_option_kind pare_pass_option_kind(const pare_pass *pass, size_t index)
{
    return option_at(pass, index)->kind;
}
