#include "io/path.h"

#include <string.h>

const char *folder_of(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? arena_text_n(arena, path, (size_t)(slash + 1 - path)) : "./";
}

const char *file_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool in_same_folder(struct arena *arena, const char *a, const char *b)
{
    const char *folders[] = {folder_of(arena, a), folder_of(arena, b)};
    struct stat first;
    struct stat second;
    return folders[0] && folders[1] && stat(folders[0], &first) == 0 &&
           stat(folders[1], &second) == 0 && same_file(&first, &second);
}
