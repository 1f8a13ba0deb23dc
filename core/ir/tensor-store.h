/* Where a model keeps the elements that are not in its input: in memory up to a budget, and beyond
 * that in a scratch file. */
#ifndef CORE_IR_TENSOR_STORE_H
#define CORE_IR_TENSOR_STORE_H

#include "ir/ir.h"

enum { MAX_GAPS = 64 };

/* A run of bytes in the scratch file. */
struct scratch_span {
    uint64_t offset;
    uint64_t size;
};

/* It is made at its first use, and has no name, so it goes with the process however that ends. */
struct scratch_file {
    enum { SCRATCH_UNTRIED, SCRATCH_OPEN, SCRATCH_IMPOSSIBLE } state;
    int descriptor;
    uint64_t size;
    struct scratch_span gaps[MAX_GAPS]; /* that were given back */
    size_t gap_count;
};

struct tensor_store {
    pare_tensor *first_allocated;
    size_t resident_bytes; /* of the data that the tensors have allocated */

    /* Any thread may read a lazy tensor, and that changes what follows. The lock is recursive. */
    pthread_mutex_t lock;
    struct scratch_file scratch;
    struct cached *first_cached; /* see weights/cache.h */
};

/* scratch.c. False from a read or a write has made the model fail. */

/* Finds room for `size` bytes. False if no file can be made; the caller then uses memory. */
bool scratch_reserve(pare_model *model, uint64_t size, struct scratch_span *span);
void scratch_give_back(pare_model *model, struct scratch_span span);
bool scratch_write(pare_model *model, uint64_t offset, size_t size, const void *bytes);
bool scratch_read(pare_model *model, uint64_t offset, size_t size, void *out);
void scratch_close(struct scratch_file *file);

#endif
