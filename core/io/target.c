#include "io/target.h"

#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_NAME_TRIES = 1000 };

struct target target_at(struct arena *arena, const char *path)
{
    struct target target = {.arena = arena, .path = path, .descriptor = -1};
    target.exists = stat(path, &target.status) == 0;
    return target;
}

bool target_is_stream(const struct target *target)
{
    return target->exists && !S_ISREG(target->status.st_mode) && !S_ISDIR(target->status.st_mode);
}

/* Makes an empty file beside the target, and returns 0 or an errno. mkstemp would not let the umask
 * decide its permissions. */
static int create_beside(const struct target *target, mode_t mode, const char **path,
                         int *descriptor)
{
    const char *folder = folder_of(target->arena, target->path);
    for (int i = 0; folder && i < MAX_NAME_TRIES; i++) {
        char *name = arena_printf(target->arena, "%s.onnxpare-%ld-%d", folder, (long)getpid(), i);
        if (!name)
            break;
        *descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (*descriptor >= 0) {
            *path = name;
            return 0;
        }
        if (errno != EEXIST)
            return errno;
    }
    return target->arena->failed ? ENOMEM : EEXIST;
}

/* Not every user may give a file away, and not every file system has permissions. */
static void inherit_access(const struct target *target)
{
    mode_t mode = target->status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    if (fchown(target->descriptor, target->status.st_uid, target->status.st_gid) != 0 &&
        fchown(target->descriptor, (uid_t)-1, target->status.st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3; /* another group gets no more than all */
    (void)fchmod(target->descriptor, mode);
}

/* Only for speed: a write finds a full disk too. */
static void reserve_space(const struct target *target, uint64_t size)
{
#ifdef __linux__
    (void)fallocate(target->descriptor, FALLOC_FL_KEEP_SIZE, 0, (off_t)size);
#else
    (void)target;
    (void)size;
#endif
}

int target_open(struct target *target, uint64_t size)
{
    if (target_is_stream(target)) {
        target->descriptor = open(target->path, O_WRONLY | O_CLOEXEC);
        return target->descriptor < 0 ? errno : 0;
    }
    if (target->exists && S_ISDIR(target->status.st_mode))
        return EISDIR;

    mode_t mode = target->exists ? 0600 : 0666;
    int failure = create_beside(target, mode, &target->temporary, &target->descriptor);
    if (failure)
        return failure;
    if (target->exists)
        inherit_access(target);
    reserve_space(target, size);
    return 0;
}

int target_close(struct target *target, bool is_precious)
{
    int failure = is_precious && target->temporary && fsync(target->descriptor) != 0 ? errno : 0;
    if (close(target->descriptor) != 0 && !failure)
        failure = errno;
    target->descriptor = -1;
    return failure;
}

static int put_in_place(struct target *target)
{
    if (target->temporary && rename(target->temporary, target->path) != 0)
        return errno;
    target->temporary = NULL;
    return 0;
}

static int move_aside(struct target *target)
{
    int descriptor;
    int failure = create_beside(target, 0600, &target->backup, &descriptor);
    if (failure)
        return failure;
    close(descriptor);
    return rename(target->path, target->backup) == 0 ? 0 : errno;
}

/* If even this fails, the old content stays under its temporary name. */
static void move_back(struct target *target)
{
    if (target->backup)
        (void)rename(target->backup, target->path);
    else if (!target->temporary)
        unlink(target->path);
    target->backup = NULL;
}

int target_commit(struct target *model, struct target *data)
{
    if (!data)
        return put_in_place(model);

    int failure = data->exists ? move_aside(data) : 0;
    if (failure)
        return failure;
    failure = put_in_place(data);
    if (!failure)
        failure = put_in_place(model);
    if (failure)
        move_back(data);
    return failure;
}

void target_discard(struct target *target)
{
    if (target->descriptor >= 0)
        close(target->descriptor);
    if (target->temporary)
        unlink(target->temporary);
    if (target->backup)
        unlink(target->backup);
}
