/* An extent is a shape whose dims are all numbers. A place has an index on each of its axes. */
#ifndef PLUGINS_OPS_EVALUATE_EXTENT_H
#define PLUGINS_OPS_EVALUATE_EXTENT_H

#include <onnxpare/plugin.h>

struct extent {
    int rank;
    int64_t dims[PARE_MAX_RANK];
};

struct extent extent_of(const pare_tensor *tensor);
/* The axes [first, end). */
struct extent extent_part(const struct extent *shape, int first, int end);
size_t extent_count(const struct extent *shape);
/* The product of the dims [first, end). */
size_t extent_span(const struct extent *shape, int first, int end);
bool extents_equal(const struct extent *a, const struct extent *b);
/* Whether no product of some of the dims can overflow. */
bool extent_is_moderate(const struct extent *shape);

/* Steps `place`, which starts as zeros, in row-major order. False after the last one. */
bool next_place(const struct extent *shape, int64_t *place);
size_t place_offset(const struct extent *shape, const int64_t *place);
/* Makes a negative index count from the front. False when it is out of range. */
bool normalize_index(int64_t *index, int64_t size);

/* A tensor seen as `count` lanes of `length` elements that lie `stride` apart. */
struct lanes {
    size_t count;
    size_t length;
    size_t stride;
};

/* The lanes that run along the axes [first, end). */
struct lanes lanes_along(const struct extent *shape, int first, int end);
size_t lane_start(const struct lanes *lanes, size_t lane);

#endif
