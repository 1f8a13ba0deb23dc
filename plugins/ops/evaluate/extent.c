#include "ops/evaluate/extent.h"

#include "support/graph/moderate.h"

#include <string.h>

struct extent extent_of(const pare_tensor *tensor)
{
    struct extent shape = {.rank = pare_tensor_rank(tensor)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = pare_tensor_dims(tensor)[axis];
    return shape;
}

struct extent extent_part(const struct extent *shape, int first, int end)
{
    struct extent part = {0};
    for (int axis = first; axis < end; axis++)
        part.dims[part.rank++] = shape->dims[axis];
    return part;
}

size_t extent_count(const struct extent *shape)
{
    return extent_span(shape, 0, shape->rank);
}

size_t extent_span(const struct extent *shape, int first, int end)
{
    size_t span = 1;
    for (int axis = first; axis < end; axis++)
        span *= (size_t)shape->dims[axis];
    return span;
}

bool extents_equal(const struct extent *a, const struct extent *b)
{
    return a->rank == b->rank && memcmp(a->dims, b->dims, a->rank * sizeof *a->dims) == 0;
}

bool extent_is_moderate(const struct extent *shape)
{
    return dims_are_moderate(shape->rank, shape->dims);
}

bool next_place(const struct extent *shape, int64_t *place)
{
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (++place[axis] < shape->dims[axis])
            return true;
        place[axis] = 0;
    }
    return false;
}

size_t place_offset(const struct extent *shape, const int64_t *place)
{
    size_t offset = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        offset = offset * (size_t)shape->dims[axis] + (size_t)place[axis];
    return offset;
}

bool normalize_index(int64_t *index, int64_t size)
{
    if (*index < -size || *index >= size)
        return false;
    if (*index < 0)
        *index += size;
    return true;
}

struct lanes lanes_along(const struct extent *shape, int first, int end)
{
    size_t stride = extent_span(shape, end, shape->rank);
    return (struct lanes){.count = extent_span(shape, 0, first) * stride,
                          .length = extent_span(shape, first, end),
                          .stride = stride};
}

size_t lane_start(const struct lanes *lanes, size_t lane)
{
    return lane / lanes->stride * lanes->stride * lanes->length + lane % lanes->stride;
}
