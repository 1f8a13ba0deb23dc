/* The inputs and outputs of a run, in plain memory. */
#ifndef PLUGINS_ONNXRUNTIME_CHECK_ARRAY_H
#define PLUGINS_ONNXRUNTIME_CHECK_ARRAY_H

#include "support/arguments/problem.h"

#include <onnxpare/plugin.h>

/* Memory that is freed all at once. Starts as zeros. */
struct pool {
    struct block *blocks;
    bool has_failed; /* what is reported after this says nothing about the model */
};

/* Zeroed memory, or NULL. */
void *pool_alloc(struct pool *pool, size_t count, size_t size);
const char *pool_text(struct pool *pool, const char *text);
void pool_free(struct pool *pool);

struct array {
    pare_dtype dtype;
    int rank;
    int64_t dims[PARE_MAX_RANK];
    size_t count;
    void *data; /* for strings, pointers to C strings */
    struct array *next;
};

/* An array of zeros; NULL when it is too large. */
struct array *array_new(struct pool *pool, pare_dtype dtype, int rank, const int64_t *dims);
/* A copy with other ordinary elements; the array itself when it has those. */
const struct array *array_as(struct pool *pool, const struct array *array, pare_dtype dtype);
size_t array_bytes(const struct array *array);
/* An element of an ordinary array. */
double array_number(const struct array *array, size_t index);
void array_set_number(struct array *array, size_t index, double number);
/* Appends "1,3,224,224". */
void array_append_dims(const struct array *array, struct problem *text);

/* An input or an output. A sequence has the arrays of its elements, a map those of its keys and
 * its values, and an optional that is empty has none. */
struct datum {
    const char *name;
    pare_kind kind;
    struct array *arrays;
};

struct data {
    struct datum *items;
    size_t count;
};

#endif
