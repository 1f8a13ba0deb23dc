/* Reading a transposed tensor in any order, in time that is in proportion to what is read.
 *
 * A range of the result takes a few bytes from all over the source. Once such reads have cost as
 * much as computing the whole tensor, it is computed and kept: in memory if the model's cache has
 * room, and else in the scratch file. It is dropped only when as many elements have been read as it
 * has, so every computation is paid for by the reads that it serves.
 */
#ifndef CORE_WEIGHTS_CACHE_H
#define CORE_WEIGHTS_CACHE_H

#include "weights/tiles.h"

/* All but the layout starts as zeros, and belongs to the lock of the model's store. */
struct cached {
    struct layout layout;
    enum { NOT_KEPT, BEING_COMPUTED, IN_MEMORY, IN_TILES } state;
    size_t read_count; /* elements, since the state last changed */
    char *memory;
    size_t capacity;
    struct tiles tiles;

    /* In the store's list, which has those that hold memory and those that may be dropped. */
    struct cached *next;
    struct cached **link; /* what points here; NULL outside the list */
};

/* False has made the model fail. */
bool cache_read(struct cached *cached, size_t first, size_t count, void *out);
/* Frees what is kept of the tensor. */
void cache_release(struct cached *cached);

#endif
