/* Finding and opening pipeline files. Each is read once, however often it is included. */
#include "pipeline/entries.h"
#include "pipeline/pipeline.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { MAX_INCLUDE_DEPTH = 64 };

struct pipeline_file {
    dev_t device;
    ino_t inode;
    bool is_open; /* it is being applied, so including it would be a cycle */
};

const char *path_from(struct arena *arena, struct place place, const char *path)
{
    const char *slash = place.file && path[0] != '/' ? strrchr(place.file, '/') : NULL;
    if (!slash)
        return arena_text(arena, path);
    return arena_printf(arena, "%.*s/%s", (int)(slash - place.file), place.file, path);
}

static bool has_suffix(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, ".ini") == 0;
}

static struct pipeline_file *find_file(const pare_pipeline *pipeline, const struct stat *status)
{
    for (size_t i = 0; i < pipeline->files.count; i++) {
        struct pipeline_file *file = pipeline->files.items[i];
        if (file->device == status->st_dev && file->inode == status->st_ino)
            return file;
    }
    return NULL;
}

static size_t include_depth(const pare_pipeline *pipeline)
{
    size_t depth = 0;
    for (size_t i = 0; i < pipeline->files.count; i++) {
        const struct pipeline_file *file = pipeline->files.items[i];
        depth += file->is_open;
    }
    return depth;
}

static void consider_folder(struct arena *arena, const char *folder, struct suggestion *suggestion)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (!has_suffix(entry->d_name))
            continue;
        const char *name =
            arena_text_n(arena, entry->d_name, strlen(entry->d_name) - strlen(".ini"));
        if (name)
            suggestion_consider(suggestion, name);
    }
    closedir(listing);
}

static pare_status refuse_name(pare_pipeline *pipeline, const char *name, struct place place,
                               pare_error **error)
{
    struct suggestion suggestion = {.typed = name};
    const char *last = NULL;
    for (size_t i = 0; i < pipeline->pipeline_folders.count; i++) {
        last = pipeline->pipeline_folders.items[i];
        consider_folder(&pipeline->arena, last, &suggestion);
    }
    const char *advice =
        arena_printf(&pipeline->arena,
                     "the installed ones are in %s, and a file's path needs a / or .ini", last);
    if (pipeline->arena.failed)
        return error_no_memory(error);
    return suggestion_error(&suggestion, "pipeline", advice, place, error);
}

/* An open file gives way to the next of its name, so that an administrator's default.ini can
 * include the shipped one. */
static const char *find_installed(pare_pipeline *pipeline, const char *name)
{
    const char *found = NULL;
    for (size_t i = 0; i < pipeline->pipeline_folders.count; i++) {
        const char *folder = pipeline->pipeline_folders.items[i];
        const char *path = arena_printf(&pipeline->arena, "%s/%s.ini", folder, name);
        struct stat status;
        if (!path || stat(path, &status) != 0)
            continue;
        found = path;
        const struct pipeline_file *file = find_file(pipeline, &status);
        if (!file || !file->is_open)
            break;
    }
    return found;
}

static const char *resolve(pare_pipeline *pipeline, const char *name, struct place place)
{
    if (strchr(name, '/') || has_suffix(name))
        return path_from(&pipeline->arena, place, name);
    const char *path = find_installed(pipeline, name);
    const char *lowered = path ? NULL : lower_case(&pipeline->arena, name);
    return lowered ? find_installed(pipeline, lowered) : path;
}

static pare_status apply_stream(pare_pipeline *pipeline, FILE *stream, const char *path,
                                pare_error **error)
{
    struct list entries = {0};
    if (entries_read(stream, path, &pipeline->arena, &entries, error) != PARE_OK)
        return PARE_FAILED;
    return sections_apply(pipeline, &entries, error);
}

static pare_status apply_file(pare_pipeline *pipeline, FILE *stream, const char *path,
                              struct place place, pare_error **error)
{
    struct stat status;
    if (fstat(fileno(stream), &status) != 0)
        return place_error(place, error, "cannot read %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return place_error(place, error, "%s is a folder, not a pipeline file", path);

    struct pipeline_file *file = find_file(pipeline, &status);
    if (file && file->is_open)
        return place_error(place, error, "including %s makes a cycle", path);
    if (file)
        return PARE_OK;
    if (include_depth(pipeline) >= MAX_INCLUDE_DEPTH)
        return place_error(place, error, "includes nest more than %d deep", MAX_INCLUDE_DEPTH);

    struct pipeline_file opened = {status.st_dev, status.st_ino, true};
    file = arena_copy(&pipeline->arena, &opened, sizeof opened);
    if (!list_push(&pipeline->files, &pipeline->arena, file))
        return error_no_memory(error);

    pare_status result = apply_stream(pipeline, stream, path, error);
    file->is_open = false;
    if (result != PARE_OK)
        list_discard(&pipeline->files, file);
    return result;
}

pare_status pipeline_include(pare_pipeline *pipeline, const char *name, struct place place,
                             pare_error **error)
{
    const char *path = resolve(pipeline, name, place);
    if (pipeline->arena.failed)
        return error_no_memory(error);
    if (!path)
        return refuse_name(pipeline, name, place, error);

    FILE *stream = fopen(path, "re");
    if (!stream) {
        int cause = errno;
        place_error(place, error, "cannot read %s: %s", path, strerror(cause));
        return error_classify(error, cause == ENOENT ? PARE_ERROR_NOT_FOUND : PARE_ERROR_PIPELINE);
    }
    pare_status status = apply_file(pipeline, stream, path, place, error);
    (void)fclose(stream);
    return status;
}

pare_status pipeline_include_text(pare_pipeline *pipeline, const char *text, const char *name,
                                  pare_error **error)
{
    /* Not every C library opens a stream of no bytes. */
    char *lines = arena_printf(&pipeline->arena, "%s\n", text);
    const char *path = arena_text(&pipeline->arena, name);
    FILE *stream = lines && path ? fmemopen(lines, strlen(lines), "r") : NULL;
    if (!stream)
        return error_no_memory(error);
    pare_status status = apply_stream(pipeline, stream, path, error);
    (void)fclose(stream);
    return status;
}
