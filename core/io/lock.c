#include "io/lock.h"

#include "base/table.h"
#include "io/path.h"
#include "io/target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

/* NFS locks only what is open for writing, which another user's file may not allow. */
static int open_lock_file(const char *path)
{
    int descriptor = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == EACCES)
        return open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    return descriptor;
}

/* The holder before us removes the file, and a lock on a removed file keeps nobody out. */
static bool was_removed(int descriptor, const char *path)
{
    struct stat held;
    struct stat named;
    if (lstat(path, &named) != 0)
        return errno == ENOENT;
    return fstat(descriptor, &held) == 0 && !same_file(&held, &named);
}

int lock_take(struct lock *lock, struct arena *arena, const char *guarded)
{
    const char *folder = folder_of(arena, guarded);
    uint64_t hash = hash_text(0, file_name_of(guarded));
    const char *path =
        folder ? arena_printf(arena, "%s" TEMPORARY_PREFIX "%" PRIx64 ".lock", folder, hash) : NULL;
    if (!path)
        return ENOMEM;

    for (;;) {
        int descriptor = open_lock_file(path);
        if (descriptor < 0)
            return errno;
        /* Any other failure is that of a file system without locks, where a save must work too. */
        if (flock(descriptor, LOCK_EX) != 0 && errno == EINTR) {
            close(descriptor);
            return EINTR;
        }
        if (!was_removed(descriptor, path)) {
            *lock = (struct lock){path, descriptor};
            return 0;
        }
        close(descriptor);
    }
}

void lock_release(struct lock *lock)
{
    if (!lock->path)
        return;
    unlink(lock->path);
    close(lock->descriptor);
    lock->path = NULL;
}
