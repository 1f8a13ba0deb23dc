/* The first touch of each page is a fault, and those take a tenth of a usual run. The command owns
 * its process, so unlike the library it may set up malloc. */
#include "cli/heap.h"

#include <stdlib.h>

#if defined(__linux__) && defined(__GLIBC__)

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20, PREPARED_BYTES = 12 << 20 };

/* The heap up to its first huge page. It is never touched or freed. */
static void *volatile skipped;

void heap_prepare(void)
{
    /* So that other threads allocate from this heap too. */
    mallopt(M_ARENA_MAX, 1);
    /* So that the block below is a part of the heap, and stays one when it is given back. */
    mallopt(M_MMAP_THRESHOLD, PREPARED_BYTES + 2 * HUGE_PAGE_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * PREPARED_BYTES);

    char *block = malloc(HUGE_PAGE_BYTES + PREPARED_BYTES);
    if (!block)
        return;
    size_t gap = HUGE_PAGE_BYTES - (uintptr_t)block % HUGE_PAGE_BYTES;
    (void)madvise(block + gap, PREPARED_BYTES, MADV_HUGEPAGE);
    skipped = realloc(block, gap);
}

#else

void heap_prepare(void)
{
}

#endif
