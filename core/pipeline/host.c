/* What the host program gives a pipeline in place of files: passes, and the data of options. */
#include "pipeline/pipeline.h"

#include <string.h>

struct memory_file {
    const char *name;
    const void *bytes;
    size_t size;
};

static bool is_pass_name(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyz0123456789-_";
    return name[0] != '\0' && name[strspn(name, allowed)] == '\0';
}

pare_status host_add_pass(pare_pipeline *pipeline, struct plugin given, const char *summary,
                          pare_error **error)
{
    struct arena *arena = &pipeline->arena;
    const char *name = lower_case(arena, given.name);
    pare_descriptor descriptor = {sizeof descriptor, PARE_ABI_VERSION, name,
                                  arena_text(arena, summary ? summary : ""), NULL};
    if (!name || !descriptor.summary || !pass_give_way(pipeline, name))
        return error_no_memory(error);
    if (!is_pass_name(name))
        return error_set(error, "\"%s\" cannot name a pass; use letters, digits, - and _", name);
    if (pass_find(pipeline, name) || group_find(pipeline, name))
        return error_set(error, "there is a pass or a group \"%s\" already", name);

    given.name = given.path = name;
    given.descriptor = arena_copy(arena, &descriptor, sizeof descriptor);
    struct plugin *plugin = given.descriptor ? arena_copy(arena, &given, sizeof given) : NULL;
    list_discard(&pipeline->plugins, plugin_find(pipeline, name));
    if (!list_push(&pipeline->plugins, arena, plugin) || !pass_define(pipeline, name, plugin))
        return error_no_memory(error);
    return PARE_OK;
}

pare_status host_add_file(pare_pipeline *pipeline, const char *name, const void *bytes, size_t size,
                          pare_error **error)
{
    struct arena *arena = &pipeline->arena;
    struct memory_file file = {arena_text(arena, name), arena_copy(arena, bytes, size), size};
    if (!file.name || !file.bytes ||
        !list_push(&pipeline->memory_files, arena, arena_copy(arena, &file, sizeof file)))
        return error_no_memory(error);
    return PARE_OK;
}

const void *pare_option_file(const pare_options *options, const char *name, size_t *size)
{
    for (size_t i = options ? options->memory_files->count : 0; i-- > 0;) {
        const struct memory_file *file = options->memory_files->items[i];
        if (strcmp(file->name, name) == 0) {
            *size = file->size;
            return file->bytes;
        }
    }
    return NULL;
}
