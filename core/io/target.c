#include "io/target.h"

#include "base/system.h"
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

struct target target_at(struct arena *arena, const char *path)
{
    struct target target = {.arena = arena, .path = path, .descriptor = -1};
    target.exists = stat(path, &target.status) == 0;
    return target;
}

struct target target_of_descriptor(struct arena *arena, int descriptor)
{
    struct target target = {.arena = arena, .is_borrowed = true, .descriptor = descriptor};
    target.exists = fstat(descriptor, &target.status) == 0;
    return target;
}

bool target_is_stream(const struct target *target)
{
    mode_t mode = target->status.st_mode;
    return target->is_borrowed || (target->exists && !S_ISREG(mode) && !S_ISDIR(mode));
}

/* A model that a kill left behind may point to such a name, so none must ever come again. Process
 * numbers do, above all in containers; hence the time. */
const char *target_spare_name(const struct target *target)
{
    static atomic_uint count;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *folder = folder_of(target->arena, target->path);
    if (!folder)
        return NULL;
    return arena_printf(target->arena, "%s" TEMPORARY_PREFIX "%ld-%llx%08lx-%u", folder,
                        (long)getpid(), (unsigned long long)now.tv_sec, (unsigned long)now.tv_nsec,
                        count++);
}

/* Not every user may give a file away, and not every file system has permissions. */
static void inherit_access(const struct target *target, const struct stat *access)
{
    mode_t mode = access->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    if (fchown(target->descriptor, access->st_uid, access->st_gid) != 0 &&
        fchown(target->descriptor, (uid_t)-1, access->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3; /* another group gets no more than all */
    (void)fchmod(target->descriptor, mode);
}

int target_open(struct target *target, uint64_t size)
{
    if (target->is_borrowed)
        return 0;
    if (target_is_stream(target)) {
        target->descriptor = open(target->path, O_WRONLY | O_CLOEXEC);
        return target->descriptor < 0 ? errno : 0;
    }
    if (target->exists && S_ISDIR(target->status.st_mode))
        return EISDIR;

    const char *name = target_spare_name(target);
    if (!name)
        return ENOMEM;
    /* mkstemp would not let the umask decide the permissions. */
    const struct stat *access = target->exists ? &target->status : target->access;
    target->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, access ? 0600 : 0666);
    if (target->descriptor < 0)
        return errno;
    target->temporary = name;
    if (access)
        inherit_access(target, access);
    file_reserve(target->descriptor, size);
    return 0;
}

/* Some network and FUSE file systems have no fsync. */
static int wait_for_disk(int descriptor)
{
    if (fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP || errno == ENOSYS)
        return 0;
    return errno;
}

int target_close(struct target *target, bool is_precious)
{
    if (target->is_borrowed)
        return 0;
    int failure = is_precious && target->temporary ? wait_for_disk(target->descriptor) : 0;
    if (close(target->descriptor) != 0 && !failure)
        failure = errno;
    target->descriptor = -1;
    return failure;
}

int target_put_in_place(struct target *target)
{
    if (target->temporary && rename(target->temporary, target->path) != 0)
        return errno;
    target->temporary = NULL;
    return 0;
}

void target_discard(struct target *target)
{
    if (target->descriptor >= 0 && !target->is_borrowed)
        close(target->descriptor);
    if (target->temporary)
        unlink(target->temporary);
    if (target->backup)
        unlink(target->backup);
}
