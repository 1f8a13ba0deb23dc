#include "io/output.h"

#include "base/system.h"
#include "io/source.h"
#include "io/write-queue.h"

#include <errno.h>
#include <string.h>

enum {
    MAX_CALL_BYTES = 16 << 20, /* bounds how long an interrupt waits */
    WORTH_A_THREAD_BYTES = 2 << 20
};

struct output output_to_file(pare_model *model, const struct target *target, uint64_t size)
{
    bool wants_thread = size >= WORTH_A_THREAD_BYTES && !target_is_stream(target);
    struct write_queue *queue =
        write_queue_new(target->descriptor, wants_thread, &model->is_interrupted);
    uint8_t *block = queue ? write_queue_block(queue) : NULL;

    struct output output = output_to_memory(model, block, BLOCK_BYTES);
    output.descriptor = target->descriptor;
    output.queue = queue;
    output.can_copy_range = true;
    return output;
}

struct output output_to_memory(pare_model *model, void *memory, size_t size)
{
    return (struct output){
        .model = model, .buffer = memory, .capacity = size, .failure = memory ? 0 : ENOMEM};
}

static bool goes_on(struct output *output)
{
    if (!output->failure && output->model->is_interrupted)
        output->failure = EINTR;
    if (!output->failure && output->model->has_failed)
        output->failure = EIO;
    return !output->failure;
}

/* The buffer then takes no more than reaches the end of a block of the file. */
static void count_written(struct output *output, size_t size)
{
    output->written += size;
    output->capacity = BLOCK_BYTES - (size_t)(output->written % BLOCK_BYTES);

    struct save_watcher *watcher = &output->model->source->watcher;
    watcher->written += size;
    if (watcher->hear && watcher->written <= watcher->total)
        watcher->hear(watcher->written, watcher->total, watcher->data);
}

static void flush_buffer(struct output *output)
{
    if (!output->queue)
        return;
    if (output->used > 0 && goes_on(output)) {
        output->failure = write_queue_add(output->queue, output->used);
        output->buffer = write_queue_block(output->queue);
        count_written(output, output->used);
    }
    output->used = 0;
}

static void wait_for_file(struct output *output)
{
    flush_buffer(output);
    if (output->queue && goes_on(output))
        output->failure = write_queue_drain(output->queue);
}

/* How many of `size` bytes fit in the buffer, which is flushed if it is full. */
static size_t make_room(struct output *output, uint64_t size)
{
    if (output->used == output->capacity)
        flush_buffer(output);
    size_t room = output->capacity - output->used;
    if (room == 0)
        output->failure = ENOSPC;
    return size < room ? (size_t)size : room;
}

static void advance(struct span *span, size_t size)
{
    span->offset += size;
    span->size -= size;
}

/* Has the kernel copy as much as it will. Whatever stops it, such as another file system or a
 * full disk, leaves the rest to plain reads and writes, which succeed or say what is wrong. */
static void copy_range(struct output *output, struct span *span)
{
    wait_for_file(output);
    int descriptor = input_borrow(span->input);
    if (descriptor < 0)
        return;
    while (span->size > 0 && output->can_copy_range && goes_on(output)) {
        size_t length = span->size < MAX_CALL_BYTES ? (size_t)span->size : MAX_CALL_BYTES;
        size_t copied = file_copy_range(descriptor, span->offset, output->descriptor, length);
        if (copied > 0)
            advance(span, copied);
        else
            output->can_copy_range = false;
        count_written(output, copied);
    }
    input_hand_back(span->input, descriptor);
}

/* A file system can share whole pages between two files. Where it cannot, or the pages do not line
 * up, the kernel copies in small pieces, which is no faster than going through the buffer. */
static bool may_share_pages(const struct output *output, const struct span *span)
{
    return output->can_copy_range && span->size >= BLOCK_BYTES && !span->input->memory &&
           span->offset % PAGE_BYTES == 0 && (output->written + output->used) % PAGE_BYTES == 0;
}

static void flush_pending(struct output *output)
{
    struct span *span = &output->pending;
    if (may_share_pages(output, span))
        copy_range(output, span);

    while (span->size > 0 && goes_on(output)) {
        size_t length = make_room(output, span->size);
        if (input_read(span->input, span->offset, length, output->buffer + output->used))
            output->used += length;
        advance(span, length);
    }
}

void output_bytes(struct output *output, const void *bytes, size_t size)
{
    if (size > 0 && output->pending.size > 0)
        flush_pending(output);

    for (size_t done = 0; done < size && !output->failure;) {
        size_t length = make_room(output, size - done);
        memcpy(output->buffer + output->used, (const uint8_t *)bytes + done, length);
        output->used += length;
        done += length;
    }
}

void output_span(struct output *output, struct span span)
{
    struct span *pending = &output->pending;
    if (pending->input == span.input && pending->offset + pending->size == span.offset) {
        pending->size += span.size;
        return;
    }
    flush_pending(output);
    *pending = span;
}

struct streaming {
    struct output *output;
    const pare_tensor *tensor;
};

static bool stream_elements(const void *elements, size_t first, size_t count, void *data)
{
    (void)first;
    const struct streaming *streaming = data;
    output_bytes(streaming->output, elements, tensor_size_of(streaming->tensor, count));
    return goes_on(streaming->output);
}

void output_tensor(struct output *output, const pare_tensor *tensor)
{
    struct streaming streaming = {output, tensor};
    if (goes_on(output))
        tensor_walk(tensor, 0, tensor->count, stream_elements, &streaming);
}

int output_finish(struct output *output)
{
    flush_pending(output);
    wait_for_file(output);
    if (output->queue)
        write_queue_free(output->queue);
    return goes_on(output) ? 0 : output->failure;
}
