#include "weights/cache.h"

#include <stdlib.h>
#include <string.h>

enum {
    CACHE_BUDGET = 64 << 20,
    /* Passes tell most tensors apart by this many first bytes, and read no further. */
    HEAD_BYTES = 4 << 10
};

static pare_model *model_of(const struct cached *cached)
{
    return cached->layout.source->model;
}

static void enter_list(struct cached *cached)
{
    cached->link = &model_of(cached)->tensors->first_cached;
    cached->next = *cached->link;
    *cached->link = cached;
    if (cached->next)
        cached->next->link = &cached->next;
}

static void leave_list(struct cached *cached)
{
    if (!cached->link)
        return;
    *cached->link = cached->next;
    if (cached->next)
        cached->next->link = cached->link;
    cached->link = NULL;
}

static void free_memory(struct cached *cached)
{
    leave_list(cached);
    free(cached->memory);
    cached->memory = NULL;
    cached->capacity = 0;
}

static void drop(struct cached *cached)
{
    free_memory(cached);
    if (cached->state == IN_TILES)
        scratch_give_back(model_of(cached), cached->tiles.span);
    cached->state = NOT_KEPT;
    cached->read_count = 0;
}

static bool is_used_up(const struct cached *cached)
{
    return cached->state != BEING_COMPUTED && cached->read_count >= cached->layout.source->count;
}

/* The heir takes over memory that is large enough, since the first use of a page is slow. */
static void drop_used_up(struct cached *heir)
{
    struct cached *next = model_of(heir)->tensors->first_cached;
    while (next) {
        struct cached *other = next;
        next = other->next;
        if (!is_used_up(other))
            continue;
        if (!heir->memory && other->capacity >= heir->layout.source->size) {
            heir->memory = other->memory;
            heir->capacity = other->capacity;
            other->memory = NULL;
        }
        drop(other);
    }
}

static void move_to_scratch(struct cached *cached)
{
    if (!scratch_reserve(model_of(cached), cached->layout.source->size, &cached->tiles.span))
        return;
    tiles_store(&cached->tiles, &cached->layout, cached->memory);
    free_memory(cached);
    cached->state = IN_TILES;
}

/* Whether the tensor fits in memory, where the newest others stay for as long as there is room.
 * Those that are being computed read this one, so they stay in any case. */
static bool make_room(const struct cached *cached)
{
    struct cached *first = model_of(cached)->tensors->first_cached;
    size_t taken = cached->layout.source->size;
    for (const struct cached *other = first; other; other = other->next)
        taken += other->state == BEING_COMPUTED ? other->capacity : 0;
    if (taken > CACHE_BUDGET)
        return false;

    for (struct cached *next = first; next;) {
        struct cached *other = next;
        next = other->next;
        taken += other->state == IN_MEMORY ? other->capacity : 0;
        if (other->state == IN_MEMORY && taken > CACHE_BUDGET)
            move_to_scratch(other);
    }
    return true;
}

static bool keep_in_memory(struct cached *cached)
{
    const pare_tensor *source = cached->layout.source;
    if (!cached->memory) {
        cached->memory = tensor_buffer(source, source->count);
        cached->capacity = source->size;
    }
    enter_list(cached);
    cached->state = BEING_COMPUTED;
    bool is_computed =
        cached->memory && layout_fill_range(&cached->layout, 0, source->count, cached->memory);
    cached->state = IN_MEMORY;
    return is_computed;
}

static bool keep(struct cached *cached)
{
    pare_model *model = model_of(cached);
    cached->read_count = 0;
    drop_used_up(cached);
    if (cached->memory || make_room(cached) ||
        !scratch_reserve(model, cached->layout.source->size, &cached->tiles.span))
        return keep_in_memory(cached) && !model->has_failed;

    cached->state = IN_TILES;
    return tiles_compute(&cached->tiles, &cached->layout);
}

/* Counts a read that goes straight to the source, where each element may take a read of its own. */
static bool is_worth_keeping(struct cached *cached, size_t first, size_t count)
{
    if ((first + count) * cached->layout.width > HEAD_BYTES)
        cached->read_count += count;
    return cached->read_count > cached->layout.source->size / READ_COST_BYTES;
}

static bool read_locked(struct cached *cached, size_t first, size_t count, void *out)
{
    const struct layout *layout = &cached->layout;
    if (cached->state == NOT_KEPT && !is_worth_keeping(cached, first, count))
        return layout_fill_range(layout, first, count, out);
    if (cached->state == NOT_KEPT && !keep(cached)) {
        drop(cached);
        return false;
    }

    cached->read_count += count;
    if (is_used_up(cached) && !cached->link)
        enter_list(cached);
    if (cached->state == IN_TILES)
        return tiles_read(&cached->tiles, layout, first, count, out);
    memcpy(out, cached->memory + first * layout->width, count * layout->width);
    return true;
}

bool cache_read(struct cached *cached, size_t first, size_t count, void *out)
{
    pthread_mutex_t *lock = &model_of(cached)->tensors->lock;
    pthread_mutex_lock(lock);
    bool is_read = read_locked(cached, first, count, out);
    pthread_mutex_unlock(lock);
    return is_read;
}

void cache_release(struct cached *cached)
{
    pthread_mutex_t *lock = &model_of(cached)->tensors->lock;
    pthread_mutex_lock(lock);
    drop(cached);
    pthread_mutex_unlock(lock);
}
