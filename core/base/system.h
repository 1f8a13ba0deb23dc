/* All that differs between Linux, macOS and the C libraries. The rest of the core is POSIX, with
 * the few additions that each of them has. */
#ifndef CORE_BASE_SYSTEM_H
#define CORE_BASE_SYSTEM_H

#include <onnxpare/base.h>

#include <locale.h>
#include <sys/stat.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

/* strtod with a decimal point, whatever the host program's locale. `*end` is NULL when there is no
 * memory. */
double plain_strtod(const char *text, char **end);
/* A new locale whose text is UTF-8 or, on a system without one, ASCII. All else is as in "C".
 * NULL when there is no memory. */
locale_t utf8_locale(void);

/* Asks that a large allocation be backed by huge pages, which spares page faults and misses in
 * the processor's table of pages. Only for speed, so it may do nothing. */
void memory_use_huge_pages(void *memory, size_t size);

struct timespec file_modified(const struct stat *status);
/* Only for speed, so it may do nothing: a write finds a full disk too. */
void file_reserve(int descriptor, uint64_t size);
/* Has the kernel copy up to `size` bytes, and returns how many. 0 when it will not. */
size_t file_copy_range(int from, uint64_t offset, int to, size_t size);

/* A function marked WIDE_VECTORS is compiled for AVX2, with all that it calls in its file. Call it
 * only if has_wide_vectors(). Its results are the same to the bit. */
#ifdef __x86_64__
#define WIDE_VECTORS __attribute__((target("avx2"), flatten))
#define has_wide_vectors() __builtin_cpu_supports("avx2")
#else
#define WIDE_VECTORS
#define has_wide_vectors() false
#endif

#endif
