/* The functions here take the place of the C library's. Each goes on to a twin of another name
 * where there is one, since the library's own names depend on the size of off_t. */
#undef _FORTIFY_SOURCE
#include "fault.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/uio.h>
#include <unistd.h>

/* A sanitizer allocates before it is ready to check anything. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#define EXPORTED __attribute__((visibility("default")))
#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* AddressSanitizer's own, which must see these calls. */
EXPORTED __attribute__((weak)) void *__interceptor_malloc(size_t size);
EXPORTED __attribute__((weak)) void *__interceptor_calloc(size_t count, size_t size);
EXPORTED __attribute__((weak)) void *__interceptor_realloc(void *memory, size_t size);
EXPORTED __attribute__((weak)) __typeof__(pthread_create) __interceptor_pthread_create;

enum { LARGE_WRITE = 1 << 20 };

static atomic_uint armed_kinds;
static atomic_long calls_left;
static void (*disturb)(void);

void fault_arm(unsigned kinds, size_t skipped, void (*disturbance)(void))
{
    calls_left = (long)skipped;
    disturb = disturbance;
    armed_kinds = kinds;
}

bool fault_disarm(void)
{
    armed_kinds = CALL_NONE;
    return calls_left < 0;
}

UNCHECKED static bool fails(unsigned kinds, int cause)
{
    if (!(armed_kinds & kinds) || calls_left-- != 0)
        return false;
    if (disturb)
        disturb();
    errno = cause;
    return !disturb;
}

UNCHECKED EXPORTED void *malloc(size_t size)
{
    static void *(*next)(size_t);
    if (!next)
        next = __interceptor_malloc ? __interceptor_malloc : NEXT(malloc);
    return fails(CALL_ALLOCATE, ENOMEM) ? NULL : next(size);
}

UNCHECKED EXPORTED void *calloc(size_t count, size_t size)
{
    static void *(*next)(size_t, size_t);
    if (!next)
        next = __interceptor_calloc ? __interceptor_calloc : NEXT(calloc);
    return fails(CALL_ALLOCATE, ENOMEM) ? NULL : next(count, size);
}

UNCHECKED EXPORTED void *realloc(void *memory, size_t size)
{
    static void *(*next)(void *, size_t);
    if (!next)
        next = __interceptor_realloc ? __interceptor_realloc : NEXT(realloc);
    return fails(CALL_ALLOCATE, ENOMEM) ? NULL : next(memory, size);
}

EXPORTED ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset)
{
    return fails(CALL_READ, EIO) ? -1 : preadv(descriptor, &(struct iovec){bytes, size}, 1, offset);
}

/* It takes only a part, as a write may, so that a failure also comes in the middle. */
EXPORTED ssize_t write(int descriptor, const void *bytes, size_t size)
{
    struct iovec part = {(void *)bytes, size > BUFSIZ ? size / 2 : size};
    return fails(CALL_WRITE, ENOSPC) ? -1 : writev(descriptor, &part, 1);
}

EXPORTED ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset)
{
    struct iovec part = {(void *)bytes, size > LARGE_WRITE ? size / 2 : size};
    return fails(CALL_WRITE, ENOSPC) ? -1 : pwritev(descriptor, &part, 1, offset);
}

EXPORTED int mkostemp(char *name, int flags)
{
    return fails(CALL_OTHER, ENOSPC) ? -1 : mkostemps(name, 0, flags);
}

EXPORTED ssize_t copy_file_range(int source, off64_t *source_offset, int target,
                                 off64_t *target_offset, size_t size, unsigned flags)
{
    if (fails(CALL_READ | CALL_WRITE, ENOSPC))
        return -1;
    return NEXT(copy_file_range)(source, source_offset, target, target_offset,
                                 size > BUFSIZ ? size / 2 : size, flags);
}

EXPORTED int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return fails(CALL_OTHER, ENOSPC) ? -1 : openat(AT_FDCWD, path, flags, mode);
}

EXPORTED int fsync(int descriptor)
{
    return fails(CALL_OTHER, ENOSPC) || fails(CALL_OPTIONAL, EINVAL) ? -1 : fdatasync(descriptor);
}

/* As on Linux, the descriptor is gone even when this fails. */
EXPORTED int close(int descriptor)
{
    int result = NEXT(close)(descriptor);
    return fails(CALL_OTHER, ENOSPC) ? -1 : result;
}

EXPORTED int rename(const char *from, const char *to)
{
    return fails(CALL_OTHER, ENOSPC) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

EXPORTED int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return fails(CALL_OPTIONAL, EPERM) ? -1 : NEXT(linkat)(from_folder, from, to_folder, to, flags);
}

EXPORTED int flock(int descriptor, int operation)
{
    return fails(CALL_OPTIONAL, ENOLCK) ? -1 : NEXT(flock)(descriptor, operation);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*start)(void *), void *data)
{
    if (fails(CALL_OPTIONAL, EAGAIN))
        return EAGAIN;
    if (__interceptor_pthread_create)
        return __interceptor_pthread_create(thread, attributes, start, data);
    return NEXT(pthread_create)(thread, attributes, start, data);
}

EXPORTED int unlink(const char *path)
{
    return fails(CALL_REMOVE, EIO) ? -1 : unlinkat(AT_FDCWD, path, 0);
}
