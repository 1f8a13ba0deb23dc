/* A file that is written under a temporary name and then renamed, so that whatever goes wrong, the
 * file that was there stays whole. A pipe or a device is written to as it is. */
#ifndef CORE_IO_TARGET_H
#define CORE_IO_TARGET_H

#include "base/arena.h"

#include <sys/stat.h>

/* How the name of each temporary file starts. */
#define TEMPORARY_PREFIX ".onnxpare-"

struct target {
    struct arena *arena;
    const char *path;
    bool exists;
    struct stat status;        /* of what the path leads to, if it exists */
    const struct stat *access; /* whose permissions a file that does not exist gets; or NULL */
    bool is_borrowed;          /* it is a descriptor of the caller's */
    int descriptor;
    const char *temporary; /* holds the new content */
    const char *backup;    /* holds the old content, while the rename can still be undone */
};

/* Looks at the path, and changes nothing. */
struct target target_at(struct arena *arena, const char *path);
/* A stream that is open already, and stays so. */
struct target target_of_descriptor(struct arena *arena, int descriptor);
bool target_is_stream(const struct target *target);
/* A path beside the target that was never given before. NULL when memory has run out. */
const char *target_spare_name(const struct target *target);

/* These return 0 or an errno. */

int target_open(struct target *target, uint64_t size);
/* With `is_precious`, waits until the content is on the disk. */
int target_close(struct target *target, bool is_precious);
int target_put_in_place(struct target *target);

/* Removes what is left of the attempt. */
void target_discard(struct target *target);

#endif
