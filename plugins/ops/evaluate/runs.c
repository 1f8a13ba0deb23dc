#include "ops/evaluate/runs.h"

#include <string.h>

/* One read costs about as much as copying this many bytes. */
enum { READ_COST_BYTES = 2048 };

void repeat_first(unsigned char *out, size_t size, size_t bytes)
{
    for (size_t done = size; done < bytes; done *= 2)
        memcpy(out + done, out, done < bytes - done ? done : bytes - done);
}

void copier_open(struct run_copier *copier, const pare_tensor *source, size_t count)
{
    copier->source = source;
    copier->element_size = pare_dtype_bits(pare_tensor_dtype(source)) / 8;
    copier->loaded = copier->needed = (struct window){0, 0};
    copier->waiting_count = 0;

    size_t most_runs = chunk_size(MAX_WAITING_RUNS, 0, count);
    buffer_open(&copier->buffer, most_runs * READ_COST_BYTES / sizeof(number));
}

void copier_close(struct run_copier *copier)
{
    buffer_close(&copier->buffer);
}

static size_t bytes_of(const struct run_copier *copier, struct window window)
{
    return (window.end - window.first) * copier->element_size;
}

static size_t room_of(const struct run_copier *copier)
{
    return copier->buffer.capacity * sizeof(number);
}

static bool is_loaded(const struct run_copier *copier, size_t first, size_t count)
{
    return first >= copier->loaded.first && first + count <= copier->loaded.end;
}

static bool copy_run(const struct run_copier *copier, struct run run)
{
    size_t size = copier->element_size;
    const char *loaded = (const char *)copier->buffer.numbers;
    if (is_loaded(copier, run.first, run.count))
        memcpy(run.target, loaded + (run.first - copier->loaded.first) * size, run.count * size);
    else if (!pare_tensor_read(copier->source, run.first, run.count, run.target))
        return false;
    repeat_first(run.target, run.count * size, run.bytes);
    return true;
}

static bool one_read_is_cheaper(const struct run_copier *copier)
{
    size_t cost = 0;
    for (size_t i = 0; i < copier->waiting_count; i++)
        cost += READ_COST_BYTES + copier->waiting[i].count * copier->element_size;
    return READ_COST_BYTES + bytes_of(copier, copier->needed) < cost;
}

static bool load(struct run_copier *copier, struct window window)
{
    copier->loaded = window;
    return pare_tensor_read(copier->source, window.first, window.end - window.first,
                            copier->buffer.numbers);
}

bool copier_flush(struct run_copier *copier)
{
    if (one_read_is_cheaper(copier) && !load(copier, copier->needed))
        return false;

    for (size_t i = 0; i < copier->waiting_count; i++) {
        if (!copy_run(copier, copier->waiting[i]))
            return false;
    }
    copier->waiting_count = 0;
    return true;
}

bool copier_expect(struct run_copier *copier, struct rows rows)
{
    size_t row_bytes = rows.length * copier->element_size;
    if (is_loaded(copier, rows.first, rows.length) || row_bytes > room_of(copier) ||
        row_bytes / READ_COST_BYTES >= rows.runs_in_each)
        return true;

    size_t count = chunk_size(room_of(copier) / row_bytes, 0, rows.count);
    return copier_flush(copier) &&
           load(copier, (struct window){rows.first, rows.first + count * rows.length});
}

/* What the batch would need with one more run. */
static struct window needed_with(const struct run_copier *copier, struct run run)
{
    struct window window = {run.first, run.first + run.count};
    if (copier->waiting_count == 0)
        return window;
    if (copier->needed.first < window.first)
        window.first = copier->needed.first;
    if (copier->needed.end > window.end)
        window.end = copier->needed.end;
    return window;
}

bool copier_add(struct run_copier *copier, struct run run)
{
    if (is_loaded(copier, run.first, run.count))
        return copy_run(copier, run);

    bool fits = copier->waiting_count < MAX_WAITING_RUNS &&
                bytes_of(copier, needed_with(copier, run)) <= room_of(copier);
    if (!fits && !copier_flush(copier))
        return false;
    copier->needed = needed_with(copier, run);
    copier->waiting[copier->waiting_count++] = run;
    return true;
}
