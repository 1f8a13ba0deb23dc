#include "onnxruntime/check/array.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct block {
    struct block *next;
    max_align_t bytes[];
};

void *pool_alloc(struct pool *pool, size_t count, size_t size)
{
    struct block *block = NULL;
    if (count <= (PTRDIFF_MAX - sizeof *block) / size)
        block = calloc(1, sizeof *block + count * size);
    if (!block) {
        pool->has_failed = true;
        return NULL;
    }
    block->next = pool->blocks;
    pool->blocks = block;
    return block->bytes;
}

const char *pool_text(struct pool *pool, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = pool_alloc(pool, size, 1);
    return copy ? memcpy(copy, text, size) : "";
}

void pool_free(struct pool *pool)
{
    while (pool->blocks) {
        struct block *next = pool->blocks->next;
        free(pool->blocks);
        pool->blocks = next;
    }
}

static size_t bits_of(pare_dtype dtype)
{
    return dtype == PARE_STRING ? 8 * sizeof(char *) : pare_dtype_bits(dtype);
}

struct array *array_new(struct pool *pool, pare_dtype dtype, int rank, const int64_t *dims)
{
    struct array *array = pool_alloc(pool, 1, sizeof *array);
    if (!array)
        return NULL;

    *array = (struct array){.dtype = dtype, .rank = rank, .count = 1};
    for (int axis = 0; axis < rank; axis++) {
        array->dims[axis] = dims[axis];
        if (__builtin_mul_overflow(array->count, dims[axis], &array->count))
            array->count = SIZE_MAX;
    }
    size_t element_size = bits_of(dtype) < 8 ? 1 : bits_of(dtype) / 8;
    array->data = pool_alloc(pool, array->count, element_size);
    return array->data ? array : NULL;
}

const struct array *array_as(struct pool *pool, const struct array *array, pare_dtype dtype)
{
    if (!array || array->dtype == dtype)
        return array;
    struct array *copy = array_new(pool, dtype, array->rank, array->dims);
    if (copy)
        pare_convert(array->dtype, array->data, dtype, copy->data, array->count);
    return copy;
}

size_t array_bytes(const struct array *array)
{
    return (array->count * bits_of(array->dtype) + 7) / 8;
}

static void *element_of(const struct array *array, size_t index)
{
    return (char *)array->data + index * (bits_of(array->dtype) / 8);
}

double array_number(const struct array *array, size_t index)
{
    double number = 0;
    pare_convert(array->dtype, element_of(array, index), PARE_DOUBLE, &number, 1);
    return number;
}

void array_set_number(struct array *array, size_t index, double number)
{
    pare_convert(PARE_DOUBLE, &number, array->dtype, element_of(array, index), 1);
}

void array_append_dims(const struct array *array, struct problem *text)
{
    for (int axis = 0; axis < array->rank; axis++)
        problem_append(text, "%s%" PRId64, axis ? "," : "", array->dims[axis]);
}
