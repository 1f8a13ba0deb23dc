/* An arena: many small allocations that are freed together. */
#ifndef CORE_BASE_ARENA_H
#define CORE_BASE_ARENA_H

#include <onnxpare/base.h>

#include <stdarg.h>
#include <string.h>

/* An allocation of more bytes than this has a block of its own. */
enum { ARENA_LARGE = 16 << 10 };

/* Starts as zeros. */
struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
    size_t block_size;
    bool failed; /* some allocation has returned NULL */
};

static inline size_t arena_aligned(size_t size)
{
    const size_t alignment = 8;
    return (size + alignment - 1) / alignment * alignment;
}

/* The part of arena_alloc that is not worth inlining. */
void *arena_alloc_anew(struct arena *arena, size_t size);

/* These give zeroed memory, aligned to 8 bytes, or NULL. A size of 0 is no failure. */

static inline void *arena_alloc(struct arena *arena, size_t size)
{
    if (size > ARENA_LARGE || size >= arena->left)
        return arena_alloc_anew(arena, size);

    char *memory = arena->next;
    arena->next += arena_aligned(size);
    arena->left -= arena_aligned(size);
    return memset(memory, 0, size);
}

static inline void *arena_array(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    return arena_alloc(arena, __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_text(struct arena *arena, const char *text);
char *arena_text_n(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PARE_PRINTF(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PARE_PRINTF(2, 0);

/* Frees one allocation of more than ARENA_LARGE bytes. */
void arena_give_back(struct arena *arena, void *memory);
/* Frees every allocation, but keeps a block for the next ones. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#endif
