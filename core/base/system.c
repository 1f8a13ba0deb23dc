#include "base/system.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

double plain_strtod(const char *text, char **end)
{
    *end = NULL;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return 0;
    locale_t host = uselocale(plain);
    double number = strtod(text, end);
    uselocale(host);
    freelocale(plain);
    return number;
}

locale_t utf8_locale(void)
{
#ifdef __APPLE__
    const char *name = "UTF-8";
#else
    const char *name = "C.UTF-8";
#endif
    locale_t locale = newlocale(LC_CTYPE_MASK, name, (locale_t)0);
    return locale ? locale : newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

struct timespec file_modified(const struct stat *status)
{
#ifdef __APPLE__
    return status->st_mtimespec;
#else
    return status->st_mtim;
#endif
}

#ifdef __linux__

void memory_use_huge_pages(void *memory, size_t size)
{
    enum { LEAST_SIZE = 4 << 20 };
    if (size < LEAST_SIZE)
        return;
    size_t into_page = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((char *)memory - into_page, size + into_page, MADV_HUGEPAGE);
}

void file_reserve(int descriptor, uint64_t size)
{
    (void)fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, (off_t)size);
}

size_t file_copy_range(int from, uint64_t offset, int to, size_t size)
{
    off_t position = (off_t)offset;
    ssize_t copied = copy_file_range(from, &position, to, NULL, size, 0);
    return copied > 0 ? (size_t)copied : 0;
}

#else

void memory_use_huge_pages(void *memory, size_t size)
{
    (void)memory;
    (void)size;
}

void file_reserve(int descriptor, uint64_t size)
{
    (void)descriptor;
    (void)size;
}

size_t file_copy_range(int from, uint64_t offset, int to, size_t size)
{
    (void)from;
    (void)offset;
    (void)to;
    (void)size;
    return 0;
}

#endif
