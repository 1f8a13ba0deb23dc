#include "ops/evaluate/evaluation.h"

#include <math.h>
#include <string.h>

enum { MAX_EAGER_ELEMENTS = 256 << 10 };

static const char undefined_result[] = "the result is not defined for some of these elements";

void *refuse(struct evaluation *e, const char *reason)
{
    if (!e->reason)
        e->reason = reason;
    return NULL;
}

void *refuse_malformed(struct evaluation *e)
{
    return refuse(e, "its operands do not fit the operator");
}

bool afford(struct evaluation *e, pare_dtype dtype, const struct extent *shape)
{
    size_t bits = pare_dtype_bits(dtype);
    if (bits == 0)
        return refuse(e, "its result is text, or of a type that is not known");
    if (!extent_is_moderate(shape))
        return refuse(e, "its result is too large");

    size_t count = extent_count(shape);
    size_t bytes = bits < 8 ? (count * bits + 7) / 8 : count * (bits / 8);
    if (bytes > e->budget)
        return refuse(e, "its result would enlarge the model by more than max-growth");
    e->budget -= bytes;
    return true;
}

bool declare_output(struct evaluation *e, pare_dtype dtype, const struct extent *shape)
{
    e->dtype = dtype;
    e->shape = *shape;
    e->count = extent_count(shape);
    return afford(e, dtype, shape);
}

bool spend(struct evaluation *e, double steps)
{
    e->steps += steps;
    if (e->steps > WORK_LIMIT)
        return refuse(e, "computing it would take too long");
    return true;
}

static bool spend_memory(struct evaluation *e, double bytes)
{
    e->memory += bytes;
    if (e->memory > MEMORY_LIMIT)
        return refuse(e, "computing it would take too much memory");
    return true;
}

void *reserve(struct evaluation *e, size_t count, size_t size)
{
    if (!spend_memory(e, (double)count * (double)size))
        return NULL;
    return pare_scratch(e->m, count ? count : 1, size);
}

const pare_tensor *input_tensor(const struct evaluation *e, size_t index)
{
    return pare_value_constant(pare_node_input(e->node, index));
}

bool has_output(const struct evaluation *e, size_t index)
{
    return pare_node_output(e->node, index) != NULL;
}

bool attribute_is(const struct evaluation *e, const char *name, const char *text)
{
    return strcmp(pare_node_string(e->node, name, ""), text) == 0;
}

bool read_axis(struct evaluation *e, int *axis)
{
    int64_t given = 0;
    if (pare_operand_ints(e->node, "axis", &given, 1) != 1 ||
        !normalize_index(&given, e->input.rank))
        return refuse(e, "its axis is out of range");
    *axis = (int)given;
    return true;
}

int read_axes(struct evaluation *e, int rank, int absent, int64_t axes[PARE_MAX_RANK])
{
    int count = pare_operand_ints(e->node, "axes", axes, PARE_MAX_RANK);
    if (count == PARE_ABSENT) {
        for (count = 0; count < absent; count++)
            axes[count] = count;
    }
    if (count < 0 || !pare_normalize_axes(axes, (size_t)count, rank)) {
        refuse(e, "its axes are out of range, or one is there twice");
        return -1;
    }
    return count;
}

bool keeps_shape(struct evaluation *e)
{
    if (!extents_equal(&e->input, &e->shape) || pare_tensor_dtype(e->x) != e->dtype)
        return refuse_malformed(e);
    return true;
}

void *load_as(struct evaluation *e, const pare_tensor *tensor, pare_dtype dtype)
{
    if (!tensor)
        return refuse_malformed(e);
    if (!pare_dtype_is_ordinary(pare_tensor_dtype(tensor)) || !pare_dtype_is_ordinary(dtype))
        return refuse(e, "it is not evaluated for this element type");

    size_t count = pare_tensor_count(tensor);
    void *elements = reserve(e, count, pare_dtype_bits(dtype) / 8);
    if (!elements || !pare_tensor_read_as(tensor, 0, count, dtype, elements))
        return refuse(e, undefined_result);
    return elements;
}

number *load_numbers(struct evaluation *e, const pare_tensor *tensor)
{
    return load_as(e, tensor, tensor ? wide_dtype(pare_tensor_dtype(tensor)) : PARE_UNDEFINED);
}

double *load_finite(struct evaluation *e, const pare_tensor *tensor)
{
    if (tensor && !pare_dtype_is_float(pare_tensor_dtype(tensor)))
        return refuse(e, "it is only evaluated for floats");

    double *reals = load_as(e, tensor, PARE_DOUBLE);
    size_t count = reals ? pare_tensor_count(tensor) : 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(reals[i]))
            return refuse(e, "an input holds an infinity or a NaN");
    }
    return reals;
}

static const pare_tensor *store_as(struct evaluation *e, pare_dtype dtype,
                                   const struct extent *shape, pare_dtype wide,
                                   const void *elements)
{
    if (!elements)
        return NULL;
    if (!pare_dtype_is_ordinary(dtype))
        return refuse(e, "it is not evaluated for this element type");

    void *data = NULL;
    const pare_tensor *tensor = pare_tensor_new(e->m, dtype, shape->rank, shape->dims, &data);
    if (!tensor || !pare_convert(wide, elements, dtype, data, extent_count(shape)))
        return refuse(e, undefined_result);
    return tensor;
}

const pare_tensor *store_output(struct evaluation *e, size_t index, pare_dtype wide,
                                const void *elements, size_t count)
{
    const pare_value *output = pare_node_output(e->node, index);
    if (!output)
        return NULL;

    struct extent shape = {.rank = pare_value_rank(output)};
    if (!pare_static_shape(output, shape.dims) || extent_count(&shape) != count)
        return refuse_malformed(e);
    e->results[index] = store_as(e, pare_value_dtype(output), &shape, wide, elements);
    return e->results[index];
}

const pare_tensor *store(struct evaluation *e, pare_dtype wide, const void *elements)
{
    return store_as(e, e->dtype, &e->shape, wide, elements);
}

/* The context of a lazy tensor that follows a recipe. */
struct derivation {
    chunk_fn *compute;
    pare_dtype dtype;
    number context[];
};

static bool fill(const pare_tensor *const *sources, const void *context, size_t first, size_t count,
                 void *out)
{
    const struct derivation *derivation = context;
    struct chunk whole = {sources, derivation->context, first, count, out, NULL, NULL};
    return compute_in_chunks(derivation->compute, derivation->dtype, whole);
}

static const pare_tensor *derive_now(struct evaluation *e, const pare_tensor *const *sources,
                                     const struct derivation *derivation)
{
    if (!spend_memory(e, (double)e->count * (double)pare_dtype_bits(e->dtype) / 8))
        return NULL;

    void *data = NULL;
    const pare_tensor *tensor =
        pare_tensor_new(e->m, e->dtype, e->shape.rank, e->shape.dims, &data);
    if (!tensor || !fill(sources, derivation, 0, e->count, data))
        return refuse(e, undefined_result);
    return tensor;
}

static bool is_defined(const struct evaluation *e, const pare_tensor *const *sources,
                       const struct derivation *derivation)
{
    struct buffer unused;
    buffer_open(&unused, e->count);
    bool defined = true;
    for (size_t done = 0; defined && done < e->count; done += unused.capacity) {
        size_t size = chunk_size(unused.capacity, done, e->count);
        defined = fill(sources, derivation, done, size, unused.numbers);
    }
    buffer_close(&unused);
    return defined;
}

/* In a chain of lazy tensors with two large sources each, the work would double at each link.
 * The core bounds that, but a result of moderate size is better computed once. */
static bool can_be_lazy(const struct evaluation *e)
{
    if (e->count > MAX_EAGER_ELEMENTS)
        return true;

    size_t large = 0;
    for (size_t i = 0; i < pare_node_input_count(e->node); i++)
        large += pare_tensor_count(input_tensor(e, i)) > e->count / 16;
    return large <= 1 && e->count > 16 * SMALL_BUFFER;
}

const pare_tensor *derive(struct evaluation *e, const struct recipe *recipe)
{
    size_t size = sizeof(struct derivation) + recipe->context_size;
    struct derivation *derivation = reserve(e, 1, size);
    if (!derivation)
        return NULL;
    derivation->compute = recipe->compute;
    derivation->dtype = e->dtype;
    if (recipe->context)
        memcpy(derivation->context, recipe->context, recipe->context_size);

    if (!can_be_lazy(e))
        return derive_now(e, recipe->sources, derivation);
    if (recipe->may_be_undefined && !is_defined(e, recipe->sources, derivation))
        return refuse(e, undefined_result);
    return pare_tensor_lazy(e->m, e->dtype, e->shape.rank, e->shape.dims, fill, recipe->sources,
                            recipe->source_count, derivation, size);
}
