/* What the core needs of tensors beyond the public API: making them, and their lifetime. */
#ifndef CORE_IR_TENSOR_H
#define CORE_IR_TENSOR_H

#include <onnxpare/tensor.h>

/* A tensor of at most this size is computed at once, and always stays in memory. */
enum { SMALL_TENSOR_BYTES = 4096 };

struct byte_string {
    const char *bytes;
    size_t length;
};

/* How a tensor that is not in memory gets its elements. One on disk has a recipe too. */
struct recipe {
    pare_fill_fn *fill;
    const pare_tensor *const *sources;
    size_t source_count;
    const void *context;
    size_t context_size;
    void (*release)(void *context); /* frees what the tensor's copy of the context holds; or NULL */
};

/* Lives in the model's arena. It has `data` or a `recipe`, or neither once it is released. */
struct pare_tensor {
    pare_model *model;
    const int64_t *dims;
    size_t count;
    size_t size; /* of the data, in bytes */
    pare_dtype dtype;
    uint8_t rank;
    uint8_t bits;   /* of an element; a string is a struct byte_string; 0 for an unknown type */
    uint8_t depth;  /* the longest chain of recipes that a read follows */
    bool is_listed; /* among those that the model frees */

    const void *data;
    const struct recipe *recipe;
    void *allocation; /* what the last release frees */
    uint32_t references;
    float work; /* how many times a recipe runs for an element, on average */
    pare_tensor *next_allocated;
    void *origin;
};

/* tensor.c. Each new tensor has one reference, which the caller holds. NULL means that the model
 * has failed. */

/* False when a dim is negative, or the elements could not be counted in bits. */
bool count_elements(int rank, const int64_t *dims, size_t *count);
/* A tensor with no elements yet. Give it `data` that outlives it, or call one of the next two. */
pare_tensor *tensor_new(pare_model *model, pare_dtype dtype, int rank, const int64_t *dims);
/* Gives the tensor zeroed data. */
void *tensor_allocate(pare_tensor *tensor);
/* Gives the tensor a copy of the recipe, which holds a reference to each source. */
bool tensor_set_recipe(pare_tensor *tensor, const struct recipe *recipe);

const pare_tensor *tensor_from_bytes(pare_model *model, pare_dtype dtype, int rank,
                                     const int64_t *dims, const void *bytes);
/* The strings are not copied: they must live as long as the model. */
const pare_tensor *tensor_from_strings(pare_model *model, int rank, const int64_t *dims,
                                       const struct byte_string *strings);
/* A tensor that follows the recipe when it is read; or now, if it is small or costly to read. */
const pare_tensor *tensor_derive(pare_model *model, pare_dtype dtype, int rank, const int64_t *dims,
                                 const struct recipe *recipe);
/* The same elements in memory. */
const pare_tensor *tensor_in_memory(const pare_tensor *tensor);

/* The last release frees the data early; the model frees whatever is left. Both take NULL. */
void tensor_retain(const pare_tensor *tensor);
void tensor_release(const pare_tensor *tensor);
void tensor_free_all(pare_model *model);
/* Frees the data or the recipe, whatever holds the tensor. */
void tensor_clear(pare_tensor *tensor);

/* tensor-spill.c */

/* Moves the tensor's data to the scratch file, if the model has too much in memory. Nothing may
 * point to the data. */
void tensor_keep_to_budget(const pare_tensor *tensor);
/* The elements of a lazy tensor, in memory or in the scratch file. Takes over the reference. */
const pare_tensor *tensor_compute(pare_tensor *lazy);

/* tensor-read.c */

/* Like pare_tensor_read, but for strings too. */
bool tensor_copy(const pare_tensor *tensor, size_t first, size_t count, void *out);
/* The bytes that this many of the tensor's elements take. */
size_t tensor_size_of(const pare_tensor *tensor, size_t count);
/* The fewest elements that fill whole bytes. A read starts at a multiple of this. */
size_t tensor_group(const pare_tensor *tensor);
/* Room for this many elements, which the caller frees. NULL has made the model fail. */
void *tensor_buffer(const pare_tensor *tensor, size_t count);

/* Gets the next `count` elements, which start at `first`. False ends the walk. */
typedef bool tensor_visit_fn(const void *elements, size_t first, size_t count, void *data);
/* Goes through a range in bounded memory. False when a read or a visit was. */
bool tensor_walk(const pare_tensor *tensor, size_t first, size_t count, tensor_visit_fn *visit,
                 void *data);

static inline size_t smaller_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

#endif
