/* A file that is written under a temporary name and then renamed, so that whatever goes wrong, the
 * file that was there stays whole. A pipe or a device is written to as it is. */
#ifndef CORE_IO_TARGET_H
#define CORE_IO_TARGET_H

#include "base/arena.h"

#include <sys/stat.h>

struct target {
    struct arena *arena;
    const char *path;
    bool exists;
    struct stat status; /* of what the path leads to, if it exists */
    int descriptor;
    const char *temporary; /* holds the new content */
    const char *backup;    /* holds the old content, while the rename can still be undone */
};

/* Looks at the path, and changes nothing. */
struct target target_at(struct arena *arena, const char *path);
bool target_is_stream(const struct target *target);

/* These return 0 or an errno. */

int target_open(struct target *target, uint64_t size);
/* With `is_precious`, waits until the content is on the disk. */
int target_close(struct target *target, bool is_precious);
/* Renames the model and its data file, which may be NULL: both, or neither. */
int target_commit(struct target *model, struct target *data);

/* Removes what is left of the attempt. */
void target_discard(struct target *target);

#endif
