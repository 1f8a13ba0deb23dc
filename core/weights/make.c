/* The plain constructors of tensors that a pass calls. */
#include "weights/make.h"

const pare_tensor *match_derive_tensor(pare_match *m, pare_dtype dtype, int rank,
                                       const int64_t *dims, const struct recipe *recipe)
{
    return match_hold_tensor(m, tensor_derive(pare_match_model(m), dtype, rank, dims, recipe));
}

const pare_tensor *match_refuse_tensor(pare_match *m, const char *function, const char *reason)
{
    model_fail(pare_match_model(m), "a pass misused %s: %s", function, reason);
    return NULL;
}

const void *pare_tensor_data(pare_match *m, const pare_tensor *tensor)
{
    if (pare_dtype_bits(pare_tensor_dtype(tensor)) == 0)
        return NULL;
    const pare_tensor *loaded = match_hold_tensor(m, tensor_in_memory(tensor));
    return loaded ? loaded->data : NULL;
}

const pare_tensor *pare_tensor_new(pare_match *m, pare_dtype dtype, int rank, const int64_t *dims,
                                   void **data)
{
    *data = NULL;
    pare_tensor *tensor = tensor_new(pare_match_model(m), dtype, rank, dims);
    bool is_empty_text = tensor && dtype == PARE_STRING && tensor->count == 0;
    if (pare_dtype_bits(dtype) == 0 && !is_empty_text)
        return match_refuse_tensor(m, __func__, "the type has no fixed width");

    void *elements = tensor_allocate(tensor);
    if (!elements || !match_hold_tensor(m, tensor))
        return NULL;
    *data = elements;
    return tensor;
}

const pare_tensor *pare_tensor_from(pare_match *m, pare_dtype dtype, int rank, const int64_t *dims,
                                    pare_dtype from, const void *elements)
{
    pare_model *model = pare_match_model(m);
    if (from == dtype && pare_dtype_bits(dtype) > 0)
        return match_hold_tensor(m, tensor_from_bytes(model, dtype, rank, dims, elements));

    void *data;
    const pare_tensor *tensor = pare_tensor_new(m, dtype, rank, dims, &data);
    if (tensor && !pare_convert(from, elements, dtype, data, tensor->count))
        return match_refuse_tensor(m, __func__, "the elements have no value of the new type");
    return tensor;
}

const pare_tensor *pare_tensor_lazy(pare_match *m, pare_dtype dtype, int rank, const int64_t *dims,
                                    pare_fill_fn *fill, const pare_tensor *const *sources,
                                    size_t source_count, const void *context, size_t context_size)
{
    for (size_t i = 0; i < source_count; i++)
        if (!sources[i])
            return NULL;
    if (pare_dtype_bits(dtype) == 0)
        return match_refuse_tensor(m, __func__, "the type has no fixed width");

    struct recipe recipe = {fill, sources, source_count, context, context_size, NULL};
    return match_derive_tensor(m, dtype, rank, dims, &recipe);
}

static bool fill_reshaped(const pare_tensor *const *sources, const void *context, size_t first,
                          size_t count, void *out)
{
    (void)context;
    return tensor_copy(sources[0], first, count, out);
}

const pare_tensor *pare_tensor_reshape(pare_match *m, const pare_tensor *source, int rank,
                                       const int64_t *dims)
{
    if (!source)
        return NULL;
    size_t count;
    if (!count_elements(rank, dims, &count) || count != source->count)
        return match_refuse_tensor(m, __func__, "the dims hold another number of elements");
    if (source->bits == 0)
        return match_refuse_tensor(m, __func__, "the element type is unknown");

    if (source->recipe && source->recipe->fill == fill_reshaped)
        source = source->recipe->sources[0];
    struct recipe recipe = {.fill = fill_reshaped, .sources = &source, .source_count = 1};
    return match_derive_tensor(m, source->dtype, rank, dims, &recipe);
}

static bool fill_cast(const pare_tensor *const *sources, const void *context, size_t first,
                      size_t count, void *out)
{
    return pare_tensor_read_as(sources[0], first, count, *(const pare_dtype *)context, out);
}

const pare_tensor *pare_tensor_cast(pare_match *m, const pare_tensor *source, pare_dtype dtype)
{
    if (!source || source->dtype == dtype)
        return source;
    if (!pare_dtype_is_ordinary(source->dtype) || !pare_dtype_is_ordinary(dtype))
        return match_refuse_tensor(m, __func__, "both types must be ordinary");

    struct recipe recipe = {fill_cast, &source, 1, &dtype, sizeof dtype, NULL};
    return match_derive_tensor(m, dtype, source->rank, source->dims, &recipe);
}
