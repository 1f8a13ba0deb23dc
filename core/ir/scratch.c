/* The scratch file. */
#include "ir/tensor-store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Not /tmp, which many systems keep in memory. */
static const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

static void open_scratch(struct scratch_file *file)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/onnxpare-XXXXXX", scratch_folder());
    file->descriptor = length < PATH_MAX ? mkostemp(path, O_CLOEXEC) : -1;
    file->state = file->descriptor < 0 ? SCRATCH_IMPOSSIBLE : SCRATCH_OPEN;
    if (file->state == SCRATCH_OPEN)
        unlink(path);
}

static void remove_gap(struct scratch_file *file, size_t index)
{
    file->gaps[index] = file->gaps[--file->gap_count];
}

static uint64_t take_room(struct scratch_file *file, uint64_t size)
{
    for (size_t i = 0; i < file->gap_count; i++) {
        struct scratch_span gap = file->gaps[i];
        if (gap.size < size)
            continue;
        file->gaps[i] = (struct scratch_span){gap.offset + size, gap.size - size};
        if (gap.size == size)
            remove_gap(file, i);
        return gap.offset;
    }
    file->size += size;
    return file->size - size;
}

bool scratch_reserve(pare_model *model, uint64_t size, struct scratch_span *span)
{
    struct scratch_file *file = &model->tensors->scratch;
    pthread_mutex_lock(&model->tensors->lock);
    if (file->state == SCRATCH_UNTRIED)
        open_scratch(file);
    bool is_open = file->state == SCRATCH_OPEN;
    if (is_open)
        *span = (struct scratch_span){take_room(file, size), size};
    pthread_mutex_unlock(&model->tensors->lock);
    return is_open;
}

/* Takes the gaps that touch the span off the list, and returns all of them as one. */
static struct scratch_span join_gaps(struct scratch_file *file, struct scratch_span span)
{
    for (size_t i = file->gap_count; i-- > 0;) {
        struct scratch_span gap = file->gaps[i];
        if (gap.offset + gap.size == span.offset)
            span.offset = gap.offset;
        else if (gap.offset != span.offset + span.size)
            continue;
        span.size += gap.size;
        remove_gap(file, i);
    }
    return span;
}

/* A gap for which the list has no room is not used again. */
void scratch_give_back(pare_model *model, struct scratch_span span)
{
    struct scratch_file *file = &model->tensors->scratch;
    pthread_mutex_lock(&model->tensors->lock);
    span = join_gaps(file, span);
    if (span.offset + span.size == file->size)
        file->size = span.offset;
    else if (file->gap_count < MAX_GAPS)
        file->gaps[file->gap_count++] = span;
    pthread_mutex_unlock(&model->tensors->lock);
}

/* Counts what a read or a write has moved. False if it has failed. */
static bool advance(pare_model *model, const char *verb, ssize_t moved, size_t *done)
{
    if (moved > 0)
        *done += (size_t)moved;
    if (moved > 0 || (moved < 0 && errno == EINTR))
        return true;
    model_fail(model, "cannot %s the scratch file in %s: %s; set TMPDIR to another folder", verb,
               scratch_folder(), strerror(moved < 0 ? errno : EIO));
    return false;
}

bool scratch_write(pare_model *model, uint64_t offset, size_t size, const void *bytes)
{
    int descriptor = model->tensors->scratch.descriptor;
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (!advance(model, "write", written, &done))
            return false;
    }
    return true;
}

bool scratch_read(pare_model *model, uint64_t offset, size_t size, void *out)
{
    int descriptor = model->tensors->scratch.descriptor;
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, (char *)out + done, size - done, (off_t)(offset + done));
        if (!advance(model, "read", got, &done))
            return false;
    }
    return true;
}

void scratch_close(struct scratch_file *file)
{
    if (file->state == SCRATCH_OPEN)
        close(file->descriptor);
}
