/* What the sections and keys of a pipeline file mean.
 *
 * A file is applied in phases, so that a name may be used above the lines that define it.
 */
#include "pipeline/entries.h"
#include "pipeline/options.h"

#include <string.h>

/* What follows the dot in "stage.simplify"; "" when there is no dot. */
static const char *section_name(const struct entry *entry)
{
    const char *dot = strchr(entry->section, '.');
    return dot ? dot + 1 : "";
}

static pare_status read_flag(const struct entry *entry, bool *flag, pare_error **error)
{
    struct setting setting = {.text = entry->value, .place = entry->place};
    pare_status status = setting_parse(&setting, PARE_OPTION_FLAG, entry->key, error);
    *flag = setting.flag;
    return status;
}

/* [pipeline] */

static pare_status add_folder(pare_pipeline *pipeline, const struct entry *entry,
                              pare_error **error)
{
    const char *folder = path_from(&pipeline->arena, entry->place, entry->value);
    return folder ? folders_add(pipeline, folder, entry->place, error) : error_no_memory(error);
}

static pare_status include(pare_pipeline *pipeline, const struct entry *entry, pare_error **error)
{
    return pipeline_include(pipeline, entry->value, entry->place, error);
}

static pare_status enable(pare_pipeline *pipeline, const struct entry *entry, pare_error **error)
{
    return passes_enable(pipeline, entry->value, entry->place, error);
}

static pare_status disable(pare_pipeline *pipeline, const struct entry *entry, pare_error **error)
{
    return passes_disable(pipeline, entry->value, entry->place, error);
}

static pare_status set_distinct_dims(pare_pipeline *pipeline, const struct entry *entry,
                                     pare_error **error)
{
    return read_flag(entry, &pipeline->distinct_dims, error);
}

/* [target] */

static pare_status add_lack(pare_pipeline *pipeline, const struct entry *entry, pare_error **error)
{
    return target_add_lack(pipeline, entry->value, entry->place, error);
}

static pare_status set_strict(pare_pipeline *pipeline, const struct entry *entry,
                              pare_error **error)
{
    return read_flag(entry, &pipeline->is_strict, error);
}

/* [stage.NAME] */

static struct stage *stage_of(pare_pipeline *pipeline, const struct entry *entry)
{
    return stage_define(pipeline, section_name(entry), entry->place.file);
}

/* A heading comes before its keys, so stage_of cannot fail for those. */
static pare_status define_stage(pare_pipeline *pipeline, const struct entry *entry,
                                pare_error **error)
{
    return stage_of(pipeline, entry) ? PARE_OK : error_no_memory(error);
}

static pare_status add_to_stage(pare_pipeline *pipeline, const struct entry *entry,
                                pare_error **error)
{
    struct list selected = {0};
    pare_status status = passes_select(pipeline, entry->value, entry->place, &selected, error);
    for (size_t i = 0; i < selected.count && status == PARE_OK; i++) {
        pare_pass *pass = selected.items[i];
        if (!pass->place.file)
            pass->place = entry->place;
        status = stage_add(pipeline, stage_of(pipeline, entry), pass, error);
    }
    return status;
}

static pare_status move_stage(pare_pipeline *pipeline, const struct entry *entry,
                              pare_error **error)
{
    bool after = strcmp(entry->key, "after") == 0;
    return stage_move(pipeline, stage_of(pipeline, entry), entry->value, after, entry->place,
                      error);
}

static pare_status set_repeat(pare_pipeline *pipeline, const struct entry *entry,
                              pare_error **error)
{
    return read_flag(entry, &stage_of(pipeline, entry)->repeats, error);
}

/* [group.NAME] */

static pare_status define_group(pare_pipeline *pipeline, const struct entry *entry,
                                pare_error **error)
{
    struct group group = {.name = section_name(entry)};
    if (!pass_give_way(pipeline, group.name))
        return error_no_memory(error);
    if (pass_find(pipeline, group.name))
        return place_error(entry->place, error, "\"%s\" is the name of a pass", group.name);
    if (group_find(pipeline, group.name))
        return PARE_OK;
    struct group *copy = arena_copy(&pipeline->arena, &group, sizeof group);
    return list_push(&pipeline->groups, &pipeline->arena, copy) ? PARE_OK : error_no_memory(error);
}

static pare_status add_to_group(pare_pipeline *pipeline, const struct entry *entry,
                                pare_error **error)
{
    struct group *group = group_find(pipeline, section_name(entry));
    return passes_select(pipeline, entry->value, entry->place, &group->passes, error);
}

static pare_status take_from_group(pare_pipeline *pipeline, const struct entry *entry,
                                   pare_error **error)
{
    struct group *group = group_find(pipeline, section_name(entry));
    struct list selected = {0};
    if (passes_select(pipeline, entry->value, entry->place, &selected, error) != PARE_OK)
        return PARE_FAILED;
    for (size_t i = 0; i < selected.count; i++)
        list_discard(&group->passes, selected.items[i]);
    return PARE_OK;
}

/* [pass.NAME] */

static pare_status refuse_plugin(const pare_pipeline *pipeline, const struct entry *entry,
                                 pare_error **error)
{
    struct suggestion suggestion = {.typed = entry->value};
    for (size_t i = 0; i < pipeline->plugins.count; i++) {
        const struct plugin *plugin = pipeline->plugins.items[i];
        suggestion_consider(&suggestion, plugin->name);
    }
    return suggestion_error(&suggestion, "plugin", "plugin-dir adds a folder to search",
                            entry->place, error);
}

static pare_status choose_plugin(pare_pipeline *pipeline, const struct entry *entry,
                                 pare_error **error)
{
    const char *name = section_name(entry);
    if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")] != '\0')
        return place_error(entry->place, error,
                           "the name of a pass has only letters, digits, - and _");
    if (group_find(pipeline, name))
        return place_error(entry->place, error, "\"%s\" is the name of a group", name);
    struct plugin *plugin = plugin_find(pipeline, entry->value);
    if (!plugin)
        return refuse_plugin(pipeline, entry, error);
    if (strcmp(name, plugin->name) != 0 && !pass_give_way(pipeline, name))
        return error_no_memory(error);

    pare_pass *pass = pass_find(pipeline, name);
    if (pass && pass->plugin != plugin)
        return place_error(entry->place, error,
                           "\"%s\" is already a pass of the plugin %s; choose another name", name,
                           pass->plugin->name);
    if (!pass)
        pass = pass_define(pipeline, name, plugin);
    if (!pass)
        return error_no_memory(error);
    pass->place = entry->place;
    pass->is_customized = true;
    return PARE_OK;
}

static pare_status check_passes(pare_pipeline *pipeline, const struct entry *entry,
                                pare_error **error)
{
    struct list selected = {0};
    pare_pass *pass = pass_meant_at(pipeline, section_name(entry), entry->place);
    if (!pass)
        return passes_select(pipeline, section_name(entry), entry->place, &selected, error);
    pass->place = entry->place;
    return PARE_OK;
}

static pare_status set_option(pare_pipeline *pipeline, const struct entry *entry,
                              pare_error **error)
{
    return options_assign(pipeline, section_name(entry), entry->key, entry->value, entry->place,
                          error);
}

enum phase { FOLDERS, INCLUDES, PASSES, GROUPS, STAGES, SWITCHES, OPTIONS, PHASE_COUNT };

static const char heading[] = "[]";
static const char any_key[] = "*";

/* A section that ends in a dot takes a name. */
static const struct key {
    const char *section;
    const char *name;
    enum phase phase;
    pare_status (*apply)(pare_pipeline *pipeline, const struct entry *entry, pare_error **error);
} keys[] = {
    {"pipeline", heading, FOLDERS, NULL},
    {"pipeline", "include", INCLUDES, include},
    {"pipeline", "plugin-dir", FOLDERS, add_folder},
    {"pipeline", "enable", SWITCHES, enable},
    {"pipeline", "disable", SWITCHES, disable},
    {"pipeline", "distinct-dims", OPTIONS, set_distinct_dims},
    {"target", heading, OPTIONS, NULL},
    {"target", "lacks", OPTIONS, add_lack},
    {"target", "strict", OPTIONS, set_strict},
    {"stage.", heading, STAGES, define_stage},
    {"stage.", "pass", STAGES, add_to_stage},
    {"stage.", "after", STAGES, move_stage},
    {"stage.", "before", STAGES, move_stage},
    {"stage.", "repeat", STAGES, set_repeat},
    {"group.", heading, GROUPS, define_group},
    {"group.", "pass", GROUPS, add_to_group},
    {"group.", "except", GROUPS, take_from_group},
    {"pass.", heading, OPTIONS, check_passes},
    {"pass.", "plugin", PASSES, choose_plugin},
    {"pass.", any_key, OPTIONS, set_option},
};

enum { KEY_COUNT = sizeof keys / sizeof *keys };

static bool is_of_section(const struct key *key, const struct entry *entry)
{
    if (key->section[0] != entry->section[0])
        return false;
    size_t length = strlen(entry->section) - strlen(section_name(entry));
    bool has_name = section_name(entry)[0] != '\0';
    if (strlen(key->section) != length || strncmp(key->section, entry->section, length) != 0)
        return false;
    return has_name == (key->section[length - 1] == '.');
}

static const struct key *find_key(const struct entry *entry)
{
    for (const struct key *key = keys; key < keys + KEY_COUNT; key++) {
        if (!is_of_section(key, entry) || (key->name == heading) != (entry->key == NULL))
            continue;
        if (!entry->key || key->name == any_key || strcmp(key->name, entry->key) == 0)
            return key;
    }
    return NULL;
}

static pare_status refuse_heading(struct arena *arena, const struct entry *entry,
                                  pare_error **error)
{
    struct suggestion suggestion = {.typed = entry->section};
    const char *name = entry->section + strcspn(entry->section, ".: ");
    suggestion_consider(&suggestion, "pipeline");
    suggestion_consider(&suggestion, "target");
    for (const struct key *key = keys; key < keys + KEY_COUNT && name[0] && name[1]; key++) {
        if (key->name != heading || !strchr(key->section, '.'))
            continue;
        const char *candidate = arena_printf(arena, "%s%s", key->section, name + 1);
        if (candidate)
            suggestion_consider(&suggestion, candidate);
    }
    return suggestion_error(&suggestion, "section",
                            "use [pipeline], [target], [stage.NAME], [pass.NAME] or [group.NAME]",
                            entry->place, error);
}

static pare_status refuse_key(struct arena *arena, const struct entry *entry, pare_error **error)
{
    struct suggestion suggestion = {.typed = entry->key};
    const char *advice = arena_printf(arena, "[%s] takes", entry->section);
    const char *separator = "";
    for (const struct key *key = keys; key < keys + KEY_COUNT && advice; key++) {
        if (key->name == heading || !is_of_section(key, entry))
            continue;
        suggestion_consider(&suggestion, key->name);
        advice = arena_printf(arena, "%s%s %s", advice, separator, key->name);
        separator = ",";
    }
    if (!advice)
        return error_no_memory(error);
    return suggestion_error(&suggestion, "key", advice, entry->place, error);
}

static pare_status check_entry(struct arena *arena, const struct entry *entry, pare_error **error)
{
    const struct key *key = find_key(entry);
    if (!key)
        return entry->key ? refuse_key(arena, entry, error) : refuse_heading(arena, entry, error);
    bool may_be_empty = key->name == any_key || key->apply == add_lack;
    if (entry->key && !may_be_empty && entry->value[0] == '\0')
        return place_error(entry->place, error, "%s needs a value", entry->key);
    return PARE_OK;
}

pare_status sections_apply(pare_pipeline *pipeline, const struct list *entries, pare_error **error)
{
    for (size_t i = 0; i < entries->count; i++) {
        if (check_entry(&pipeline->arena, entries->items[i], error) != PARE_OK)
            return PARE_FAILED;
    }
    for (enum phase phase = FOLDERS; phase < PHASE_COUNT; phase++) {
        for (size_t i = 0; i < entries->count; i++) {
            const struct entry *entry = entries->items[i];
            const struct key *key = find_key(entry);
            if (key->phase == phase && key->apply && key->apply(pipeline, entry, error) != PARE_OK)
                return PARE_FAILED;
        }
    }
    return PARE_OK;
}
