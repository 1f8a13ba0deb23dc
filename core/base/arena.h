/* An arena: many small allocations that are freed together. */
#ifndef CORE_BASE_ARENA_H
#define CORE_BASE_ARENA_H

#include <onnxpare/base.h>

#include <stdarg.h>

/* Starts as zeros. */
struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
    size_t block_size;
    bool failed; /* some allocation has returned NULL */
};

/* These give zeroed memory, aligned to 8 bytes, or NULL. A size of 0 is no failure. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_array(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_text(struct arena *arena, const char *text);
char *arena_text_n(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PARE_PRINTF(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PARE_PRINTF(2, 0);

/* Frees every allocation, but keeps a block for the next ones. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#endif
