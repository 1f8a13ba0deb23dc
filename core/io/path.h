/* Questions about paths and the files behind them. */
#ifndef CORE_IO_PATH_H
#define CORE_IO_PATH_H

#include "base/arena.h"

#include <sys/stat.h>

/* The folder that a path names a file in, with its slash; "./" for none. */
const char *folder_of(struct arena *arena, const char *path);
const char *file_name_of(const char *path);
bool same_file(const struct stat *a, const struct stat *b);
bool in_same_folder(struct arena *arena, const char *a, const char *b);

#endif
