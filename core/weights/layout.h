/* A transposition, and how to compute a part of it straight from its source. */
#ifndef CORE_WEIGHTS_LAYOUT_H
#define CORE_WEIGHTS_LAYOUT_H

#include "ir/ir.h"

/* One read costs about as much as copying this many bytes. */
enum { READ_COST_BYTES = 2048 };

/* All in the order of the source's axes, but for `perm`. */
struct layout {
    const pare_tensor *source;
    size_t width; /* of an element, in bytes */
    int rank;
    int perm[PARE_MAX_RANK];
    size_t dims[PARE_MAX_RANK];
    size_t source_strides[PARE_MAX_RANK];
    size_t result_strides[PARE_MAX_RANK];
};

/* A run of indices on every axis. */
struct box {
    size_t source_start;
    size_t result_start;
    size_t extents[PARE_MAX_RANK];
};

/* Leaves out the axes of size 1, and joins those that stay neighbours. So the rank is below 2 if
 * no element moves. */
struct layout layout_of(const pare_tensor *source, const int64_t *perm);

/* False from these has made the model fail. */

/* Computes a range of the result. */
bool layout_fill_range(const struct layout *layout, size_t first, size_t count, void *out);
/* Computes a box as if it were the whole result. */
bool layout_fill_box(const struct layout *layout, const struct box *box, void *out);

#endif
