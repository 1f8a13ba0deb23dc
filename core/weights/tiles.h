/* A transposed tensor of any size in the scratch file.
 *
 * The tensor is cut into tiles that have long runs in the source and long runs in the result. Each
 * is transposed in memory and written in one piece. A range of the result is then read run by run.
 * So every byte is read twice and written once, thousands at a time, whatever the shape.
 */
#ifndef CORE_WEIGHTS_TILES_H
#define CORE_WEIGHTS_TILES_H

#include "ir/tensor-store.h"
#include "weights/layout.h"

struct tiles {
    struct scratch_span span;      /* as large as the tensor */
    size_t extents[PARE_MAX_RANK]; /* of a tile; those at an end of an axis may be shorter */
};

/* False from these has made the model fail. */

/* Chooses the extents, and computes the tensor into the span. */
bool tiles_compute(struct tiles *tiles, const struct layout *layout);
/* Stores a result that is in memory, as one tile. */
bool tiles_store(struct tiles *tiles, const struct layout *layout, const void *result);
bool tiles_read(const struct tiles *tiles, const struct layout *layout, size_t first, size_t count,
                void *out);

#endif
