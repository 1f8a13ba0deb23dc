/* Transposed tensors, in bounded memory.
 *
 * A range of the result is a few boxes: a run of indices on every axis. Each box is halved until
 * it fits a tile. The tile is gathered from the source in as few reads as pay, and then copied to
 * its place in small squares, so that neither side runs through the cache.
 */
#include "weights/make.h"

#include <stdlib.h>
#include <string.h>

enum {
    TILE_BYTES = 256 << 10,
    MAX_GAP_BYTES = 2048, /* reading through a gap this small is cheaper than a second read */
    SQUARE = 16
};

/* All in the order of the source's axes, but for `perm`. */
struct layout {
    int rank;
    int perm[PARE_MAX_RANK];
    size_t dims[PARE_MAX_RANK];
    size_t source_strides[PARE_MAX_RANK];
    size_t result_strides[PARE_MAX_RANK];
};

struct box {
    size_t source_start;
    size_t result_start; /* from the start of the range */
    size_t extents[PARE_MAX_RANK];
};

/* How a box lies in the tile. The axes from `first_dense` on take one read, gaps included. */
struct packing {
    int first_dense;
    size_t read_length;
    size_t length;
    size_t strides[PARE_MAX_RANK];
};

struct job {
    const struct layout *layout;
    const pare_tensor *source;
    size_t width;
    char *tile;
    size_t tile_length;
    char *out;
};

static struct packing pack_box(const struct job *job, const struct box *box)
{
    const struct layout *layout = job->layout;
    struct packing packing = {.first_dense = layout->rank, .read_length = 1};
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        size_t stride = layout->source_strides[axis];
        if (box->extents[axis] > 1 && (stride - packing.read_length) * job->width > MAX_GAP_BYTES)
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
        return tensor_copy(job->source, from, packing->read_length, job->tile + to * job->width);
    for (size_t i = 0; i < box->extents[axis]; i++)
        if (!gather(job, box, packing, axis + 1, from + i * job->layout->source_strides[axis],
                    to + i * packing->strides[axis]))
            return false;
    return true;
}

/* Rows of the tile that become columns of the result. The strides are in bytes. */
struct plane {
    size_t rows;
    size_t columns;
    size_t tile_stride;
    size_t result_stride;
};

static inline void flip_elements(struct plane plane, const char *from, char *to, size_t width)
{
    for (size_t top = 0; top < plane.rows; top += SQUARE) {
        size_t bottom = smaller_size(top + SQUARE, plane.rows);
        for (size_t column = 0; column < plane.columns; column++)
            for (size_t row = top; row < bottom; row++)
                memcpy(to + column * plane.result_stride + row * width,
                       from + row * plane.tile_stride + column * width, width);
    }
}

/* With a constant width, each copy is one instruction. */
static void flip_plane(struct plane plane, const char *from, char *to, size_t width)
{
    if (width == 1)
        flip_elements(plane, from, to, 1);
    else if (width == 2)
        flip_elements(plane, from, to, 2);
    else if (width == 4)
        flip_elements(plane, from, to, 4);
    else
        flip_elements(plane, from, to, width);
}

/* Loops over all axes but the innermost of the source and that of the result. */
static void scatter(const struct job *job, const struct box *box, const struct packing *packing,
                    int axis, const char *from, char *to)
{
    const struct layout *layout = job->layout;
    int source_inner = layout->rank - 1;
    int result_inner = layout->perm[layout->rank - 1];
    size_t width = job->width;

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

static bool fill_box(const struct job *job, struct box box)
{
    struct packing packing = pack_box(job, &box);
    if (packing.length <= job->tile_length) {
        if (!gather(job, &box, &packing, 0, box.source_start, 0))
            return false;
        scatter(job, &box, &packing, 0, job->tile, job->out + box.result_start * job->width);
        return true;
    }

    int axis = 0;
    while (box.extents[axis] == 1)
        axis++;
    size_t half = box.extents[axis] / 2;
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

static bool fill_transposed(const pare_tensor *const *sources, const void *context, size_t first,
                            size_t count, void *out)
{
    struct job job = {context, sources[0], sources[0]->bits / 8, NULL, 0, out};
    job.tile_length = smaller_size(TILE_BYTES / job.width, job.source->count);
    job.tile = tensor_buffer(job.source, job.tile_length);

    bool goes_on = job.tile != NULL;
    for (size_t done = 0; goes_on && done < count;) {
        struct box box = {.result_start = done};
        done += find_box(job.layout, first + done, count - done, &box);
        goes_on = fill_box(&job, box);
    }
    free(job.tile);
    return goes_on;
}

static bool is_permutation(const int64_t *perm, int rank)
{
    bool is_taken[PARE_MAX_RANK] = {false};
    for (int i = 0; i < rank; i++) {
        if (perm[i] < 0 || perm[i] >= rank || is_taken[perm[i]])
            return false;
        is_taken[perm[i]] = true;
    }
    return true;
}

/* Leaves out the axes of size 1, which move nothing. */
static struct layout lay_out(const pare_tensor *source, const int64_t *perm)
{
    struct layout layout = {0};
    int kept_as[PARE_MAX_RANK];
    for (int axis = 0; axis < source->rank; axis++) {
        kept_as[axis] = layout.rank;
        if (source->dims[axis] != 1)
            layout.dims[layout.rank++] = (size_t)source->dims[axis];
    }
    for (int i = 0, kept = 0; i < source->rank; i++)
        if (source->dims[perm[i]] != 1)
            layout.perm[kept++] = kept_as[perm[i]];

    size_t source_stride = 1;
    size_t result_stride = 1;
    for (int i = layout.rank - 1; i >= 0; i--) {
        layout.source_strides[i] = source_stride;
        layout.result_strides[layout.perm[i]] = result_stride;
        source_stride *= layout.dims[i];
        result_stride *= layout.dims[layout.perm[i]];
    }
    return layout;
}

static bool keeps_order(const struct layout *layout)
{
    for (int i = 0; i < layout->rank; i++)
        if (layout->perm[i] != i)
            return false;
    return true;
}

const pare_tensor *pare_tensor_transpose(pare_match *m, const pare_tensor *source,
                                         const int64_t *perm)
{
    if (!source)
        return NULL;
    if (source->bits < 8)
        return match_refuse_tensor(m, __func__, "the elements must fill whole bytes");
    if (!is_permutation(perm, source->rank))
        return match_refuse_tensor(m, __func__, "perm must name each axis once");

    int64_t dims[PARE_MAX_RANK];
    for (int i = 0; i < source->rank; i++)
        dims[i] = source->dims[perm[i]];
    struct layout layout = lay_out(source, perm);
    if (keeps_order(&layout))
        return pare_tensor_reshape(m, source, source->rank, dims);

    /* Scattered reads of a scattered source would come down to one read an element. */
    if (source->recipe && source->recipe->is_scattered)
        source = match_hold_tensor(m, tensor_in_memory(source));
    if (!source)
        return NULL;
    struct recipe recipe = {fill_transposed, &source, 1, &layout, sizeof layout, true};
    return match_derive_tensor(m, source->dtype, source->rank, dims, &recipe);
}
