/* Going through a tensor of any size in bounded memory, on any thread. */
#ifndef PLUGINS_OPS_EVALUATE_CHUNKS_H
#define PLUGINS_OPS_EVALUATE_CHUNKS_H

#include "ops/evaluate/number.h"

#include <onnxpare/tensor.h>

enum { SMALL_BUFFER = 512 };

/* A large buffer saves reads, and still fits the processor's cache. It only buys speed, so a buffer
 * that gets no memory stays small. */
struct buffer {
    number *numbers;
    size_t capacity; /* a multiple of SMALL_BUFFER */
    number small[SMALL_BUFFER];
};

void buffer_open(struct buffer *buffer, size_t wanted);
void buffer_close(struct buffer *buffer);
/* The size of the next chunk, when `done` of `count` elements are done. */
size_t chunk_size(size_t capacity, size_t done, size_t count);

/* The arguments of a pare_fill_fn for one chunk, and two places for `count` numbers. */
struct chunk {
    const pare_tensor *const *sources;
    const void *context;
    size_t first;
    size_t count;
    void *out;
    number *a;
    number *b;
};

typedef bool chunk_fn(const struct chunk *chunk);

/* Computes `whole`, whose elements are of this type, chunk by chunk. */
bool compute_in_chunks(chunk_fn *compute, pare_dtype dtype, struct chunk whole);
/* Reads the chunk's range of a source, converted to `dtype`. */
bool read_chunk(const struct chunk *chunk, size_t source, pare_dtype dtype, void *out);

#endif
