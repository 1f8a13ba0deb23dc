#include "base/arena.h"

#include "base/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer sees an overrun only when each allocation has a block of its own. */
#if defined(__SANITIZE_ADDRESS__)
#define SHARES_BLOCKS false
#elif defined(__has_feature)
#define SHARES_BLOCKS (!__has_feature(address_sanitizer))
#else
#define SHARES_BLOCKS true
#endif

enum { FIRST_BLOCK = ARENA_LARGE, LARGEST_BLOCK = 8 << 20 };

struct arena_block {
    struct arena_block *next;
    size_t size;
    char bytes[];
};

static void *fail(struct arena *arena)
{
    arena->failed = true;
    return NULL;
}

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = malloc(sizeof *block + size);
    if (!block)
        return fail(arena);

    memory_use_huge_pages(block, sizeof *block + size);
    block->next = arena->blocks;
    block->size = size;
    arena->blocks = block;
    return block->bytes;
}

static char *take(struct arena *arena, size_t size)
{
    if (!SHARES_BLOCKS || size > ARENA_LARGE)
        return add_block(arena, size);

    size = arena_aligned(size);
    if (!arena->next || size > arena->left) {
        size_t block_size = arena->block_size ? 2 * arena->block_size : FIRST_BLOCK;
        if (block_size > LARGEST_BLOCK)
            block_size = LARGEST_BLOCK;
        char *block = add_block(arena, block_size);
        if (!block)
            return NULL;
        arena->next = block;
        arena->left = block_size;
        arena->block_size = block_size;
    }

    char *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

void *arena_alloc_anew(struct arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return fail(arena);

    char *memory = take(arena, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void arena_give_back(struct arena *arena, void *memory)
{
    struct arena_block **link = &arena->blocks;
    while ((*link)->bytes != memory)
        link = &(*link)->next;

    struct arena_block *block = *link;
    *link = block->next;
    free(block);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size);
    if (copy && size > 0)
        memcpy(copy, bytes, size);
    return copy;
}

char *arena_text(struct arena *arena, const char *text)
{
    return arena_text_n(arena, text, strlen(text));
}

char *arena_text_n(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    if (copy && length > 0)
        memcpy(copy, text, length);
    return copy;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    va_list counting;
    va_copy(counting, arguments);
    int length = vsnprintf(NULL, 0, format, counting);
    va_end(counting);
    if (length < 0)
        return fail(arena);

    char *text = arena_alloc(arena, (size_t)length + 1);
    if (text)
        (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

static bool is_unused(const struct arena *arena)
{
    const struct arena_block *block = arena->blocks;
    return !block || (!block->next && block->size == FIRST_BLOCK && arena->next == block->bytes);
}

void arena_reset(struct arena *arena)
{
    if (is_unused(arena))
        return;

    struct arena_block *kept = NULL;
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        if (SHARES_BLOCKS && !kept && block->size == FIRST_BLOCK)
            kept = block;
        else
            free(block);
    }

    *arena = (struct arena){.failed = arena->failed};
    if (kept) {
        kept->next = NULL;
        arena->blocks = kept;
        arena->next = kept->bytes;
        arena->left = kept->size;
        arena->block_size = kept->size;
    }
}

void arena_free(struct arena *arena)
{
    arena_reset(arena);
    free(arena->blocks);
    *arena = (struct arena){0};
}
