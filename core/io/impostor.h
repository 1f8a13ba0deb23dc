/* Naming the files that people get in place of a model or its data. */
#ifndef CORE_IO_IMPOSTOR_H
#define CORE_IO_IMPOSTOR_H

#include "io/input.h"

/* What the file is and what to do, or NULL. It goes by a few bytes, which a model could hold by
 * chance, so believe it only of a file that does not read as one. */
const char *impostor_message(const struct input *file);
bool is_lfs_pointer(const struct input *file);

#endif
