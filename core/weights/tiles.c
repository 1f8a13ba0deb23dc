#include "weights/tiles.h"

#include <stdlib.h>
#include <string.h>

enum { TILE_BYTES = 16 << 20 };

/* The elements that follow each other in one order of the axes, and the axis where that ends. */
struct run {
    size_t length;
    int axis; /* -1 when the run is the whole tensor */
};

/* `perm` is the order of the axes, or NULL for the source's. */
static struct run run_of(const struct layout *layout, const int *perm, const size_t *extents)
{
    size_t length = 1;
    for (int i = layout->rank - 1; i >= 0; i--) {
        int axis = perm ? perm[i] : i;
        length *= extents[axis];
        if (extents[axis] < layout->dims[axis])
            return (struct run){length, axis};
    }
    return (struct run){length, -1};
}

/* Doubles the shorter of the tile's two runs for as long as the tile fits. Returns its length. */
static size_t choose_extents(const struct layout *layout, size_t *extents)
{
    for (int axis = 0; axis < layout->rank; axis++)
        extents[axis] = 1;

    for (size_t length = 1;;) {
        struct run in_source = run_of(layout, NULL, extents);
        struct run in_result = run_of(layout, layout->perm, extents);
        int axis = in_source.length <= in_result.length ? in_source.axis : in_result.axis;
        if (axis < 0 || 2 * length * layout->width > TILE_BYTES)
            return length;
        size_t longer = smaller_size(2 * extents[axis], layout->dims[axis]);
        length = length / extents[axis] * longer;
        extents[axis] = longer;
    }
}

/* Where an element of the result lies. Tiles follow each other in the order of the result's axes,
 * and so do the elements of each. */
struct place {
    struct box tile;
    size_t tile_start; /* in the span, in elements */
    size_t tile_length;
    size_t in_tile;
};

static struct place place_of(const struct tiles *tiles, const struct layout *layout, size_t element)
{
    struct place place = {.tile_length = 1};
    for (int i = 0; i < layout->rank; i++) {
        int axis = layout->perm[i];
        size_t index = element / layout->result_strides[axis] % layout->dims[axis];
        size_t corner = index - index % tiles->extents[axis];
        size_t extent = smaller_size(tiles->extents[axis], layout->dims[axis] - corner);
        place.tile.extents[axis] = extent;
        place.tile.source_start += corner * layout->source_strides[axis];
        place.tile_start += place.tile_length * corner * layout->result_strides[axis];
        place.tile_length *= extent;
        place.in_tile = place.in_tile * extent + index - corner;
    }
    return place;
}

/* Moves from the first element of a tile to that of the next. False after the last tile. */
static bool next_corner(const struct tiles *tiles, const struct layout *layout, size_t *corner)
{
    for (int i = layout->rank - 1; i >= 0; i--) {
        int axis = layout->perm[i];
        size_t stride = layout->result_strides[axis];
        size_t index = *corner / stride % layout->dims[axis];
        if (index + tiles->extents[axis] < layout->dims[axis]) {
            *corner += tiles->extents[axis] * stride;
            return true;
        }
        *corner -= index * stride;
    }
    return false;
}

static bool compute_tile(const struct tiles *tiles, const struct layout *layout, size_t corner,
                         void *buffer)
{
    pare_model *model = layout->source->model;
    if (model->is_interrupted) {
        model_fail(model, "interrupted");
        return false;
    }
    struct place place = place_of(tiles, layout, corner);
    return layout_fill_box(layout, &place.tile, buffer) &&
           scratch_write(model, tiles->span.offset + place.tile_start * layout->width,
                         place.tile_length * layout->width, buffer);
}

bool tiles_compute(struct tiles *tiles, const struct layout *layout)
{
    void *buffer = tensor_buffer(layout->source, choose_extents(layout, tiles->extents));
    size_t corner = 0;
    bool is_done = buffer && compute_tile(tiles, layout, corner, buffer);
    while (is_done && next_corner(tiles, layout, &corner))
        is_done = compute_tile(tiles, layout, corner, buffer);
    free(buffer);
    return is_done;
}

bool tiles_store(struct tiles *tiles, const struct layout *layout, const void *result)
{
    memcpy(tiles->extents, layout->dims, sizeof tiles->extents);
    return scratch_write(layout->source->model, tiles->span.offset, layout->source->size, result);
}

bool tiles_read(const struct tiles *tiles, const struct layout *layout, size_t first, size_t count,
                void *out)
{
    size_t width = layout->width;
    for (size_t done = 0; done < count;) {
        struct place place = place_of(tiles, layout, first + done);
        size_t run = run_of(layout, layout->perm, place.tile.extents).length;
        size_t length = smaller_size(run - place.in_tile % run, count - done);
        uint64_t offset = tiles->span.offset + (place.tile_start + place.in_tile) * width;
        if (!scratch_read(layout->source->model, offset, length * width,
                          (char *)out + done * width))
            return false;
        done += length;
    }
    return true;
}
