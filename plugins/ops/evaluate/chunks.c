#include "ops/evaluate/chunks.h"

#include <stdlib.h>

enum { LARGE_BUFFER = 64 << 10 };

void buffer_open(struct buffer *buffer, size_t wanted)
{
    size_t capacity = wanted < LARGE_BUFFER ? wanted / SMALL_BUFFER * SMALL_BUFFER : LARGE_BUFFER;
    number *large = capacity > SMALL_BUFFER ? malloc(capacity * sizeof *large) : NULL;
    buffer->numbers = large ? large : buffer->small;
    buffer->capacity = large ? capacity : SMALL_BUFFER;
}

void buffer_close(struct buffer *buffer)
{
    if (buffer->numbers != buffer->small)
        free(buffer->numbers);
}

size_t chunk_size(size_t capacity, size_t done, size_t count)
{
    return count - done < capacity ? count - done : capacity;
}

bool compute_in_chunks(chunk_fn *compute, pare_dtype dtype, struct chunk whole)
{
    struct buffer buffer;
    buffer_open(&buffer, 2 * whole.count);
    size_t capacity = buffer.capacity / 2;
    struct chunk chunk = whole;
    chunk.a = buffer.numbers;
    chunk.b = buffer.numbers + capacity;

    bool computed = true;
    for (size_t done = 0; computed && done < whole.count; done += capacity) {
        chunk.first = whole.first + done;
        chunk.count = chunk_size(capacity, done, whole.count);
        chunk.out = (char *)whole.out + done / 8 * pare_dtype_bits(dtype);
        computed = compute(&chunk);
    }
    buffer_close(&buffer);
    return computed;
}

bool read_chunk(const struct chunk *chunk, size_t source, pare_dtype dtype, void *out)
{
    return pare_tensor_read_as(chunk->sources[source], chunk->first, chunk->count, dtype, out);
}
