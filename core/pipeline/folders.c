/* The folders that are searched for plugins and pipelines, and the plugins in them. */
#include "pipeline/pipeline.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const char suffix[] = ".so";
static const char operator_set_prefix[] = "ops-";

/* How a folder of plugins came to be searched. */
enum origin { INSTALLED, ENVIRONMENT, ASKED_FOR };

struct plugin *plugin_find(const pare_pipeline *pipeline, const char *name)
{
    for (size_t i = 0; i < pipeline->plugins.count; i++) {
        struct plugin *plugin = pipeline->plugins.items[i];
        if (strcasecmp(plugin->name, name) == 0)
            return plugin;
    }
    return NULL;
}

static struct plugin *new_plugin(pare_pipeline *pipeline, const char *name)
{
    struct arena *arena = &pipeline->arena;
    struct plugin *plugin = arena_alloc(arena, sizeof *plugin);
    if (!list_push(&pipeline->plugins, arena, plugin))
        return NULL;
    plugin->name = name;

    if (strncmp(name, operator_set_prefix, strlen(operator_set_prefix)) != 0)
        return pass_find(pipeline, name) || pass_define(pipeline, name, plugin) ? plugin : NULL;

    pare_pass *set = arena_copy(arena, &(pare_pass){.name = name, .plugin = plugin}, sizeof *set);
    return list_push(&pipeline->operator_sets, arena, set) ? plugin : NULL;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool add_plugin(pare_pipeline *pipeline, const char *folder, const char *file,
                       enum origin origin)
{
    char *name = lower_case(&pipeline->arena, file);
    const char *path = arena_printf(&pipeline->arena, "%s/%s", folder, file);
    if (!name || !path)
        return false;
    name[strlen(name) - strlen(suffix)] = '\0';

    struct plugin *plugin = plugin_find(pipeline, name);
    if (plugin && plugin_gives_way(plugin)) {
        if (is_same_file(plugin->path, path))
            return true;
        if (!pass_give_way(pipeline, name))
            return false;
        list_discard(&pipeline->plugins, plugin);
        plugin = NULL;
    }
    if (plugin && (plugin->is_preferred || plugin->descriptor))
        return true;
    if (!plugin)
        plugin = new_plugin(pipeline, name);
    if (!plugin)
        return false;
    plugin->path = path;
    plugin->is_preferred = origin == ASKED_FOR;
    plugin->is_standard = origin == INSTALLED && is_shipped_plugin(file);
    return true;
}

static int is_plugin_file(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && dot && strcmp(dot, suffix) == 0;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Its plugins replace those of the same name, unless these are preferred or loaded.
 * Returns 0 or an errno. */
static int scan(pare_pipeline *pipeline, const char *folder, enum origin origin)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_plugin_file, by_name);
    if (count < 0)
        return errno;

    int cause = 0;
    for (int i = 0; i < count; i++) {
        if (cause == 0 && !add_plugin(pipeline, folder, entries[i]->d_name, origin))
            cause = ENOMEM;
        free(entries[i]);
    }
    free((void *)entries);
    return cause;
}

/* Returns 0 or an errno. */
static int add_folder(pare_pipeline *pipeline, const char *folder, enum origin origin)
{
    char absolute[PATH_MAX];
    if (!realpath(folder, absolute))
        return errno;
    int cause = scan(pipeline, absolute, origin);
    if (cause != 0)
        return cause;

    size_t index = origin == ASKED_FOR ? pipeline->preferred_folder_count : 0;
    char *copy = arena_text(&pipeline->arena, absolute);
    if (!list_insert(&pipeline->plugin_folders, &pipeline->arena, index, copy))
        return ENOMEM;
    pipeline->preferred_folder_count += origin == ASKED_FOR;
    return 0;
}

pare_status folders_add(pare_pipeline *pipeline, const char *folder, struct place place,
                        pare_error **error)
{
    int cause = add_folder(pipeline, folder, ASKED_FOR);
    if (cause != 0)
        return place_error(place, error, "cannot read the plugin folder \"%s\": %s", folder,
                           strerror(cause));
    return PARE_OK;
}

pare_status folders_add_pipelines(pare_pipeline *pipeline, const char *folder, pare_error **error)
{
    char absolute[PATH_MAX];
    if (!realpath(folder, absolute))
        return error_set(error, "cannot read the pipeline folder \"%s\": %s", folder,
                         strerror(errno));
    if (!list_insert(&pipeline->pipeline_folders, &pipeline->arena,
                     pipeline->added_pipeline_folder_count, arena_text(&pipeline->arena, absolute)))
        return error_no_memory(error);
    pipeline->added_pipeline_folder_count++;
    return PARE_OK;
}

/* As in PATH, the first folder wins and one that cannot be read is passed over. Unlike there,
 * an empty entry is not the current folder. */
static struct list folders_in(struct arena *arena, const char *variable)
{
    struct list folders = {0};
    char *rest = getenv(variable) ? arena_text(arena, getenv(variable)) : NULL;
    while (rest) {
        char *folder = strsep(&rest, ":");
        if (folder[0] != '\0')
            list_push(&folders, arena, folder);
    }
    return folders;
}

pare_status folders_find(pare_pipeline *pipeline, pare_error **error)
{
    struct arena *arena = &pipeline->arena;
    struct installation installation = installation_find(arena);
    struct list plugin_folders = folders_in(arena, "ONNXPARE_PLUGIN_PATH");
    pipeline->pipeline_folders = folders_in(arena, "ONNXPARE_PIPELINE_PATH");
    if (installation.site)
        list_push(&pipeline->pipeline_folders, arena, (void *)installation.site);
    list_push(&pipeline->pipeline_folders, arena, (void *)installation.shipped);
    if (arena->failed || scan(pipeline, installation.plugins, INSTALLED) == ENOMEM)
        return error_no_memory(error);

    while (plugin_folders.count > 0) {
        if (add_folder(pipeline, list_pop(&plugin_folders), ENVIRONMENT) == ENOMEM)
            return error_no_memory(error);
    }
    return PARE_OK;
}
