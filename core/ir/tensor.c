/* Making tensors, and freeing their data when nothing holds them any more. */
#include "ir/tensor-store.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ARENA_BYTES = 64, /* data this small is not worth an allocation of its own */
    MAX_DEPTH = 12,
    MAX_WORK = 32, /* where recipes share a source, the work can double at each link of a chain */
    MAX_BITS = 128
};

/* Zero dims do not hide the others, so that no product of any of the dims overflows. */
bool count_elements(int rank, const int64_t *dims, size_t *count)
{
    size_t product = 1;
    bool is_empty = false;
    for (int i = 0; i < rank; i++) {
        if (dims[i] < 0 || (uint64_t)dims[i] > SIZE_MAX / MAX_BITS / product)
            return false;
        if (dims[i] == 0)
            is_empty = true;
        else
            product *= (size_t)dims[i];
    }
    *count = is_empty ? 0 : product;
    return true;
}

pare_tensor *tensor_new(pare_model *model, pare_dtype dtype, int rank, const int64_t *dims)
{
    size_t count;
    if (rank < 0 || rank > PARE_MAX_RANK || !count_elements(rank, dims, &count)) {
        model_fail(model, "a new tensor has a negative dim, too many elements or over %d axes",
                   PARE_MAX_RANK);
        return NULL;
    }

    pare_tensor *tensor = arena_alloc(&model->arena, sizeof *tensor);
    int64_t *own_dims = arena_array(&model->arena, (size_t)rank, sizeof *dims);
    if (!tensor || !own_dims)
        return NULL;
    for (int i = 0; i < rank; i++)
        own_dims[i] = dims[i];

    size_t bits = dtype == PARE_STRING ? 8 * sizeof(struct byte_string) : pare_dtype_bits(dtype);
    *tensor = (pare_tensor){.model = model,
                            .dims = own_dims,
                            .count = count,
                            .dtype = dtype,
                            .rank = (uint8_t)rank,
                            .bits = (uint8_t)bits,
                            .references = 1};
    tensor->size = tensor_size_of(tensor, count);
    return tensor;
}

static struct tensor_store *new_store(pare_model *model)
{
    struct tensor_store *store = arena_alloc(&model->arena, sizeof *store);
    if (!store)
        return NULL;
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&store->lock, &kind);
    pthread_mutexattr_destroy(&kind);
    return store;
}

/* Zeroed memory that goes with the last reference, or with the model. */
static void *allocate_for(pare_tensor *tensor, size_t size)
{
    pare_model *model = tensor->model;
    if (!model->tensors)
        model->tensors = new_store(model);
    if (!model->tensors)
        return NULL;

    tensor->allocation = calloc(1, size);
    if (!tensor->allocation) {
        model_no_memory(model);
        return NULL;
    }
    if (!tensor->is_listed) {
        tensor->next_allocated = model->tensors->first_allocated;
        model->tensors->first_allocated = tensor;
        tensor->is_listed = true;
    }
    return tensor->allocation;
}

void *tensor_allocate(pare_tensor *tensor)
{
    if (!tensor)
        return NULL;
    void *data = tensor->size <= MAX_ARENA_BYTES ? arena_alloc(&tensor->model->arena, tensor->size)
                                                 : allocate_for(tensor, tensor->size);
    tensor->data = data;
    if (tensor->allocation)
        tensor->model->tensors->resident_bytes += tensor->size;
    return data;
}

static int depth_of(const struct recipe *recipe)
{
    int deepest = 0;
    for (size_t i = 0; i < recipe->source_count; i++)
        if (recipe->sources[i]->depth > deepest)
            deepest = recipe->sources[i]->depth;
    return deepest + 1;
}

/* A source that is smaller than the tensor is a part of it, or is read once for many elements. */
static float work_of(const struct recipe *recipe, size_t count)
{
    float work = 1;
    for (size_t i = 0; i < recipe->source_count; i++) {
        const pare_tensor *source = recipe->sources[i];
        work += source->work * (source->count < count ? (float)source->count / (float)count : 1);
    }
    return work;
}

bool tensor_set_recipe(pare_tensor *tensor, const struct recipe *recipe)
{
    struct copy {
        struct recipe recipe;
        const pare_tensor *sources[];
    };
    size_t list_end = sizeof(struct copy) + recipe->source_count * sizeof(const pare_tensor *);
    size_t context_start = list_end + -list_end % alignof(max_align_t);
    struct copy *copy = allocate_for(tensor, context_start + recipe->context_size);
    if (!copy)
        return false;

    copy->recipe = *recipe;
    copy->recipe.sources = copy->sources;
    if (recipe->context_size > 0)
        copy->recipe.context =
            memcpy((char *)copy + context_start, recipe->context, recipe->context_size);
    for (size_t i = 0; i < recipe->source_count; i++) {
        const pare_tensor *source = recipe->sources[i];
        tensor_retain(source);
        copy->sources[i] = source;
    }
    tensor->recipe = &copy->recipe;
    tensor->depth = (uint8_t)depth_of(recipe);
    tensor->work = work_of(recipe, tensor->count);
    return true;
}

const pare_tensor *tensor_from_bytes(pare_model *model, pare_dtype dtype, int rank,
                                     const int64_t *dims, const void *bytes)
{
    pare_tensor *tensor = tensor_new(model, dtype, rank, dims);
    void *data = tensor_allocate(tensor);
    if (!data)
        return NULL;
    if (tensor->size > 0)
        memcpy(data, bytes, tensor->size);
    return tensor;
}

const pare_tensor *tensor_from_strings(pare_model *model, int rank, const int64_t *dims,
                                       const struct byte_string *strings)
{
    return tensor_from_bytes(model, PARE_STRING, rank, dims, strings);
}

const pare_tensor *tensor_in_memory(const pare_tensor *tensor)
{
    if (tensor->data) {
        tensor_retain(tensor);
        return tensor;
    }
    pare_tensor *copy = tensor_new(tensor->model, tensor->dtype, tensor->rank, tensor->dims);
    void *data = tensor_allocate(copy);
    return data && tensor_copy(tensor, 0, tensor->count, data) ? copy : NULL;
}

const pare_tensor *tensor_derive(pare_model *model, pare_dtype dtype, int rank, const int64_t *dims,
                                 const struct recipe *recipe)
{
    pare_tensor *tensor = tensor_new(model, dtype, rank, dims);
    if (!tensor)
        return NULL;
    if (tensor->size > SMALL_TENSOR_BYTES && dtype != PARE_STRING) {
        if (!tensor_set_recipe(tensor, recipe))
            return NULL;
        bool is_costly = tensor->depth > MAX_DEPTH || tensor->work > MAX_WORK;
        return is_costly ? tensor_compute(tensor) : tensor;
    }

    pare_tensor lazy = *tensor;
    lazy.recipe = recipe;
    void *data = tensor_allocate(tensor);
    return data && tensor_copy(&lazy, 0, lazy.count, data) ? tensor : NULL;
}

void tensor_retain(const pare_tensor *tensor)
{
    if (tensor)
        ((pare_tensor *)tensor)->references++;
}

static void release_context(const pare_tensor *tensor)
{
    if (tensor->recipe && tensor->recipe->release)
        tensor->recipe->release((void *)tensor->recipe->context);
}

void tensor_clear(pare_tensor *tensor)
{
    release_context(tensor);
    for (size_t i = 0; tensor->recipe && i < tensor->recipe->source_count; i++)
        tensor_release(tensor->recipe->sources[i]);
    if (tensor->data)
        tensor->model->tensors->resident_bytes -= tensor->size;
    free(tensor->allocation);
    tensor->allocation = NULL;
    tensor->data = NULL;
    tensor->recipe = NULL;
}

void tensor_release(const pare_tensor *tensor)
{
    pare_tensor *held = (pare_tensor *)tensor;
    if (held && --held->references == 0 && held->allocation)
        tensor_clear(held);
}

void tensor_free_all(pare_model *model)
{
    struct tensor_store *store = model->tensors;
    if (!store)
        return;
    for (pare_tensor *next = store->first_allocated; next; next = next->next_allocated) {
        release_context(next);
        free(next->allocation);
    }
    scratch_close(&store->scratch);
    pthread_mutex_destroy(&store->lock);
    model->tensors = NULL;
}
