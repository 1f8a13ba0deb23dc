/* Transposing a matrix in memory. */
#ifndef CORE_WEIGHTS_FLIP_H
#define CORE_WEIGHTS_FLIP_H

#include <stddef.h>

/* Rows of the source that become columns of the target. The strides are in bytes. */
struct plane {
    size_t rows;
    size_t columns;
    size_t source_stride;
    size_t target_stride;
};

/* `width` is the size of an element. */
void flip_plane(struct plane plane, const char *source, char *target, size_t width);

#endif
