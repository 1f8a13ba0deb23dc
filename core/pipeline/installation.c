/* Where this installation keeps its plugins and pipelines. It may have been moved, or be a build
 * tree, so the place of the library itself decides. */
#include "pipeline/pipeline.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct installation configured = {PARE_PLUGINDIR, PARE_SYSCONFDIR, PARE_DATADIR};

/* The length of a path without its last part. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) : 0;
}

/* NULL when there is no such entry beside the library. */
static const char *beside(struct arena *arena, const char *library, const char *name)
{
    const char *path = arena_printf(arena, "%.*s/%s", folder_length(library), library, name);
    return path && access(path, F_OK) == 0 ? path : NULL;
}

/* Also true where the configured folder holds only a link to the library, as GNU Stow makes it. */
static bool is_in_place(struct arena *arena, const char *library)
{
    char real[PATH_MAX];
    const char *path = arena_printf(arena, "%.*s%s", folder_length(configured.plugins),
                                    configured.plugins, library + folder_length(library));
    return path && realpath(path, real) && strcmp(real, library) == 0;
}

/* The prefix is the folder that holds both the plugins and the shipped pipelines. */
static size_t prefix_length(void)
{
    size_t length = 0;
    for (size_t i = 0; configured.plugins[i] && configured.plugins[i] == configured.shipped[i]; i++)
        length = configured.plugins[i] == '/' ? i : length;
    return length;
}

/* A folder outside the prefix, as /etc is for /usr, has not moved. */
static const char *under(struct arena *arena, const char *new_prefix, const char *folder)
{
    size_t length = prefix_length();
    if (strncmp(folder, configured.plugins, length + 1) != 0)
        return folder;
    return arena_printf(arena, "%s%s", new_prefix, folder + length);
}

/* `plugins` is the folder of that name beside the library. */
static struct installation moved_to(struct arena *arena, const char *plugins)
{
    const char *ending = configured.plugins + prefix_length();
    if (strlen(plugins) < strlen(ending))
        return configured;
    size_t length = strlen(plugins) - strlen(ending);
    const char *prefix = arena_text_n(arena, plugins, length);
    if (!prefix || strcmp(plugins + length, ending) != 0)
        return configured;
    return (struct installation){plugins, under(arena, prefix, configured.site),
                                 under(arena, prefix, configured.shipped)};
}

struct installation installation_find(struct arena *arena)
{
    Dl_info loaded;
    char library[PATH_MAX];
    if (!dladdr(&configured, &loaded) || !realpath(loaded.dli_fname, library))
        return configured;

    struct installation built = {.plugins = beside(arena, library, "uninstalled/plugins"),
                                 .shipped = beside(arena, library, "uninstalled/conf")};
    if (built.plugins && built.shipped)
        return built;
    const char *plugins = beside(arena, library, "onnxpare");
    return plugins && !is_in_place(arena, library) ? moved_to(arena, plugins) : configured;
}
