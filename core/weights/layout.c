/* A range of the result is a few boxes. Each is halved until it fits a block that stays in the
 * processor's cache. The block is gathered from the source in as few reads as pay, and then copied
 * to its place.
 */
#include "weights/layout.h"

#include "weights/flip.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 512 << 10,
    MIN_WRITE_BYTES = 128,
    ROUND_EXTENT = 16 /* flip_plane is fastest on multiples of this */
};

/* How a box lies in the block. The axes from `first_dense` on take one read, gaps included. */
struct packing {
    int first_dense;
    size_t read_length;
    size_t length;
    size_t strides[PARE_MAX_RANK];
};

struct job {
    const struct layout *layout;
    char *block;
    size_t block_length;
    char *out;
};

static struct packing pack_box(const struct job *job, const struct box *box)
{
    const struct layout *layout = job->layout;
    struct packing packing = {.first_dense = layout->rank, .read_length = 1};
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        size_t stride = layout->source_strides[axis];
        size_t gap = stride - packing.read_length;
        if (box->extents[axis] > 1 && gap * layout->width > READ_COST_BYTES)
            break;
        packing.first_dense = axis;
        packing.strides[axis] = stride;
        packing.read_length += (box->extents[axis] - 1) * stride;
    }
    packing.length = packing.read_length;
    for (int axis = packing.first_dense - 1; axis >= 0; axis--) {
        packing.strides[axis] = packing.length;
        packing.length *= box->extents[axis];
    }
    return packing;
}

static bool gather(const struct job *job, const struct box *box, const struct packing *packing,
                   int axis, size_t from, size_t to)
{
    if (axis == packing->first_dense)
        return tensor_copy(job->layout->source, from, packing->read_length,
                           job->block + to * job->layout->width);
    for (size_t i = 0; i < box->extents[axis]; i++)
        if (!gather(job, box, packing, axis + 1, from + i * job->layout->source_strides[axis],
                    to + i * packing->strides[axis]))
            return false;
    return true;
}

/* Loops over all axes but the innermost of the source and that of the result. */
static void scatter(const struct job *job, const struct box *box, const struct packing *packing,
                    int axis, const char *from, char *to)
{
    const struct layout *layout = job->layout;
    int source_inner = layout->rank - 1;
    int result_inner = layout->perm[layout->rank - 1];
    size_t width = job->layout->width;

    if (axis == source_inner && axis == result_inner) {
        memcpy(to, from, box->extents[axis] * width);
    } else if (axis == source_inner) {
        struct plane plane = {box->extents[result_inner], box->extents[source_inner],
                              packing->strides[result_inner] * width,
                              layout->result_strides[source_inner] * width};
        flip_plane(plane, from, to, width);
    } else {
        size_t count = axis == result_inner ? 1 : box->extents[axis];
        for (size_t i = 0; i < count; i++)
            scatter(job, box, packing, axis + 1, from + i * packing->strides[axis] * width,
                    to + i * layout->result_strides[axis] * width);
    }
}

/* The outermost of the source, so that reads stay long. But the result's innermost axis keeps a few
 * cache lines, or each line of the result would be fetched for a few bytes. */
static int axis_to_halve(const struct layout *layout, const struct box *box)
{
    int result_inner = layout->perm[layout->rank - 1];
    for (int axis = 0; axis < layout->rank; axis++) {
        size_t least = axis == result_inner ? MIN_WRITE_BYTES / layout->width : 1;
        if (box->extents[axis] > least)
            return axis;
    }
    return result_inner;
}

static bool fill_box(const struct job *job, struct box box)
{
    struct packing packing = pack_box(job, &box);
    if (packing.length <= job->block_length) {
        if (!gather(job, &box, &packing, 0, box.source_start, 0))
            return false;
        scatter(job, &box, &packing, 0, job->block,
                job->out + box.result_start * job->layout->width);
        return true;
    }

    int axis = axis_to_halve(job->layout, &box);
    size_t half = box.extents[axis] / 2;
    if (half > ROUND_EXTENT)
        half -= half % ROUND_EXTENT;
    struct box rest = box;
    box.extents[axis] = half;
    rest.extents[axis] -= half;
    rest.source_start += half * job->layout->source_strides[axis];
    rest.result_start += half * job->layout->result_strides[axis];
    return fill_box(job, box) && fill_box(job, rest);
}

/* Finds the largest box that starts at this element of the result, and returns its size. */
static size_t find_box(const struct layout *layout, size_t first, size_t limit, struct box *box)
{
    size_t size = 1;
    bool can_grow = true;
    for (int i = layout->rank - 1; i >= 0; i--) {
        int axis = layout->perm[i];
        size_t index = first / layout->result_strides[axis] % layout->dims[axis];
        size_t extent = can_grow ? smaller_size(layout->dims[axis] - index, limit / size) : 1;
        box->source_start += index * layout->source_strides[axis];
        box->extents[axis] = extent;
        size *= extent;
        can_grow = can_grow && extent == layout->dims[axis];
    }
    return size;
}

static struct job start_job(const struct layout *layout, void *out)
{
    size_t length = smaller_size(BLOCK_BYTES / layout->width, layout->source->count);
    return (struct job){layout, tensor_buffer(layout->source, length), length, out};
}

bool layout_fill_range(const struct layout *layout, size_t first, size_t count, void *out)
{
    struct job job = start_job(layout, out);
    bool goes_on = job.block != NULL;
    for (size_t done = 0; goes_on && done < count;) {
        struct box box = {.result_start = done};
        done += find_box(layout, first + done, count - done, &box);
        goes_on = fill_box(&job, box);
    }
    free(job.block);
    return goes_on;
}

static void set_result_strides(struct layout *layout, const size_t *extents)
{
    size_t stride = 1;
    for (int i = layout->rank - 1; i >= 0; i--) {
        layout->result_strides[layout->perm[i]] = stride;
        stride *= extents[layout->perm[i]];
    }
}

bool layout_fill_box(const struct layout *layout, const struct box *box, void *out)
{
    struct layout alone = *layout;
    set_result_strides(&alone, box->extents);
    struct job job = start_job(&alone, out);
    bool is_filled = job.block && fill_box(&job, *box);
    free(job.block);
    return is_filled;
}

/* Sets, for each axis of the source, the one that comes before it in the result, or -1. Axes of
 * size 1 do not count. */
static void find_predecessors(const pare_tensor *source, const int64_t *perm, int *predecessors)
{
    int previous = -1;
    for (int i = 0; i < source->rank; i++) {
        predecessors[perm[i]] = previous;
        if (source->dims[perm[i]] != 1)
            previous = (int)perm[i];
    }
}

struct layout layout_of(const pare_tensor *source, const int64_t *perm)
{
    int predecessors[PARE_MAX_RANK] = {0};
    find_predecessors(source, perm, predecessors);

    struct layout layout = {.source = source, .width = source->bits / 8};
    int kept_as[PARE_MAX_RANK]; /* -1 for an axis that is left out, or joined to the one before */
    for (int axis = 0, previous = -1; axis < source->rank; axis++) {
        kept_as[axis] = -1;
        if (source->dims[axis] == 1)
            continue;
        if (previous < 0 || predecessors[axis] != previous) {
            kept_as[axis] = layout.rank;
            layout.dims[layout.rank++] = 1;
        }
        layout.dims[layout.rank - 1] *= (size_t)source->dims[axis];
        previous = axis;
    }
    for (int i = 0, kept = 0; i < source->rank; i++)
        if (kept_as[perm[i]] >= 0)
            layout.perm[kept++] = kept_as[perm[i]];

    size_t stride = 1;
    for (int axis = layout.rank - 1; axis >= 0; axis--) {
        layout.source_strides[axis] = stride;
        stride *= layout.dims[axis];
    }
    set_result_strides(&layout, layout.dims);
    return layout;
}
