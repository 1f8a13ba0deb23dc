/* Shapes whose dims are all numbers, and places in them. */
#ifndef PLUGINS_OPS_EVALUATE_SHAPE_H
#define PLUGINS_OPS_EVALUATE_SHAPE_H

#include <onnxpare/plugin.h>

struct shape {
    int rank;
    int64_t dims[PARE_MAX_RANK];
};

struct shape shape_of(const pare_tensor *tensor);
/* The axes [first, end). */
struct shape shape_part(const struct shape *shape, int first, int end);
size_t shape_count(const struct shape *shape);
/* The product of the dims [first, end). */
size_t shape_span(const struct shape *shape, int first, int end);
bool shapes_equal(const struct shape *a, const struct shape *b);
/* Whether no product of some of the dims can overflow. */
bool shape_is_moderate(const struct shape *shape);

/* Steps `place`, which starts as zeros, in row-major order. False after the last one. */
bool next_place(const struct shape *shape, int64_t *place);
size_t place_offset(const struct shape *shape, const int64_t *place);
/* Makes a negative index count from the front. False when it is out of range. */
bool normalize_index(int64_t *index, int64_t size);

/* A tensor seen as `count` lanes of `length` elements that lie `stride` apart. */
struct lanes {
    size_t count;
    size_t length;
    size_t stride;
};

/* The lanes that run along the axes [first, end). */
struct lanes lanes_along(const struct shape *shape, int first, int end);
size_t lane_start(const struct lanes *lanes, size_t lane);

#endif
