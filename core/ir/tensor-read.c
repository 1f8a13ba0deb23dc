/* Reading tensors by range, and the questions that go through their elements. */
#include "ir/ir.h"

#include <stdlib.h>
#include <string.h>

enum {
    GLANCE_BYTES = 64, /* enough to tell most tensors apart */
    HEAD_BYTES = 4 << 10,
    STEP_BYTES = 256 << 10 /* stays in the processor's cache */
};

pare_dtype pare_tensor_dtype(const pare_tensor *tensor)
{
    return tensor ? tensor->dtype : PARE_UNDEFINED;
}

int pare_tensor_rank(const pare_tensor *tensor)
{
    return tensor ? tensor->rank : PARE_UNKNOWN;
}

const int64_t *pare_tensor_dims(const pare_tensor *tensor)
{
    return tensor ? tensor->dims : NULL;
}

size_t pare_tensor_count(const pare_tensor *tensor)
{
    return tensor ? tensor->count : 0;
}

size_t pare_tensor_bytes(const pare_tensor *tensor)
{
    if (!tensor)
        return 0;
    if (tensor->dtype != PARE_STRING)
        return tensor->size;

    size_t total = 0;
    for (size_t i = 0; i < tensor->count; i++) {
        size_t length;
        pare_tensor_string(tensor, i, &length);
        total += length;
    }
    return total;
}

const char *pare_tensor_string(const pare_tensor *tensor, size_t index, size_t *length)
{
    struct byte_string string = {0};
    if (pare_tensor_dtype(tensor) == PARE_STRING && index < tensor->count && tensor->data)
        string = ((const struct byte_string *)tensor->data)[index];
    if (length)
        *length = string.length;
    return string.bytes;
}

size_t tensor_size_of(const pare_tensor *tensor, size_t count)
{
    return (count * tensor->bits + 7) / 8;
}

size_t tensor_group(const pare_tensor *tensor)
{
    size_t count = 1;
    while (count * tensor->bits % 8 != 0)
        count *= 2;
    return count;
}

/* Whole groups only, so that what follows them starts at a byte. */
static size_t elements_in(const pare_tensor *tensor, size_t bytes)
{
    size_t count = bytes * 8 / tensor->bits;
    return count - count % tensor_group(tensor);
}

void *tensor_buffer(const pare_tensor *tensor, size_t count)
{
    void *buffer = malloc(tensor_size_of(tensor, count) + 1);
    if (!buffer)
        model_no_memory(tensor->model);
    return buffer;
}

static bool check_range(const pare_tensor *tensor, size_t first, size_t count)
{
    if (first <= tensor->count && count <= tensor->count - first && first * tensor->bits % 8 == 0)
        return true;
    model_fail(tensor->model, "a pass read %zu elements from element %zu of a %s tensor of %zu",
               count, first, pare_dtype_name(tensor->dtype), tensor->count);
    return false;
}

static const void *element_at(const pare_tensor *tensor, size_t index)
{
    return (const char *)tensor->data + tensor_size_of(tensor, index);
}

bool tensor_copy(const pare_tensor *tensor, size_t first, size_t count, void *out)
{
    if (!check_range(tensor, first, count))
        return false;
    if (count == 0)
        return true;
    if (tensor->data) {
        memcpy(out, element_at(tensor, first), tensor_size_of(tensor, count));
        return true;
    }

    const struct recipe *recipe = tensor->recipe;
    if (!recipe) {
        model_fail(tensor->model, "a pass read a tensor that nothing holds any more");
        return false;
    }
    if (recipe->fill(recipe->sources, recipe->context, first, count, out))
        return true;
    model_fail(tensor->model, "a %s tensor that a pass derived could not be computed",
               pare_dtype_name(tensor->dtype));
    return false;
}

bool pare_tensor_read(const pare_tensor *tensor, size_t first, size_t count, void *out)
{
    return pare_dtype_bits(pare_tensor_dtype(tensor)) > 0 && tensor_copy(tensor, first, count, out);
}

bool tensor_walk(const pare_tensor *tensor, size_t first, size_t count, tensor_visit_fn *visit,
                 void *data)
{
    if (!check_range(tensor, first, count))
        return false;
    if (count == 0)
        return true;
    if (tensor->data)
        return visit(element_at(tensor, first), first, count, data);

    size_t step = smaller_size(elements_in(tensor, STEP_BYTES), count);
    void *buffer = tensor_buffer(tensor, step);
    bool goes_on = buffer != NULL;
    for (size_t done = 0; goes_on && done < count; done += step) {
        size_t length = smaller_size(step, count - done);
        goes_on = tensor_copy(tensor, first + done, length, buffer) &&
                  visit(buffer, first + done, length, data);
    }
    free(buffer);
    return goes_on;
}

/* Walks all elements, the first few on their own: most walks end there, and each element of a
 * transposed tensor may take a read. */
static bool walk_head_first(const pare_tensor *tensor, tensor_visit_fn *visit, void *data)
{
    if (tensor->data)
        return tensor_walk(tensor, 0, tensor->count, visit, data);

    size_t glance = smaller_size(elements_in(tensor, GLANCE_BYTES), tensor->count);
    size_t head = smaller_size(elements_in(tensor, HEAD_BYTES), tensor->count);
    return tensor_walk(tensor, 0, glance, visit, data) &&
           (glance == tensor->count || tensor_walk(tensor, glance, head - glance, visit, data)) &&
           (head == tensor->count || tensor_walk(tensor, head, tensor->count - head, visit, data));
}

struct conversion {
    pare_dtype from;
    pare_dtype to;
    char *next;
};

static bool convert_elements(const void *elements, size_t first, size_t count, void *data)
{
    (void)first;
    struct conversion *conversion = data;
    char *out = conversion->next;
    conversion->next += count * (pare_dtype_bits(conversion->to) / 8);
    return pare_convert(conversion->from, elements, conversion->to, out, count);
}

bool pare_tensor_read_as(const pare_tensor *tensor, size_t first, size_t count, pare_dtype dtype,
                         void *out)
{
    if (!pare_dtype_is_ordinary(pare_tensor_dtype(tensor)) || !pare_dtype_is_ordinary(dtype))
        return false;
    if (dtype == tensor->dtype)
        return tensor_copy(tensor, first, count, out);
    struct conversion conversion = {tensor->dtype, dtype, out};
    return tensor_walk(tensor, first, count, convert_elements, &conversion);
}

struct sample {
    void *element;
    size_t width;
};

static bool all_equal_sample(const void *elements, size_t first, size_t count, void *data)
{
    struct sample *sample = data;
    if (first == 0)
        memcpy(sample->element, elements, sample->width);
    const char *second = (const char *)elements + sample->width;
    return memcmp(elements, sample->element, sample->width) == 0 &&
           memcmp(elements, second, (count - 1) * sample->width) == 0;
}

bool pare_tensor_is_uniform(const pare_tensor *tensor, double *number)
{
    if (!pare_dtype_is_ordinary(pare_tensor_dtype(tensor)) || tensor->count == 0)
        return false;
    _Alignas(double) char element[sizeof(double)];
    struct sample sample = {element, tensor->bits / 8};
    if (!walk_head_first(tensor, all_equal_sample, &sample))
        return false;
    return !number || pare_convert(tensor->dtype, element, PARE_DOUBLE, number, 1);
}

struct comparison {
    const pare_tensor *other;
    const char *expected;
};

static bool equal_expected(const void *elements, size_t first, size_t count, void *data)
{
    (void)first;
    struct comparison *comparison = data;
    const char *expected = comparison->expected;
    size_t size = tensor_size_of(comparison->other, count);
    comparison->expected += size;
    return memcmp(elements, expected, size) == 0;
}

static bool equal_other(const void *elements, size_t first, size_t count, void *data)
{
    struct comparison *comparison = data;
    comparison->expected = elements;
    return tensor_walk(comparison->other, first, count, equal_expected, comparison);
}

static bool strings_equal(const pare_tensor *a, const pare_tensor *b)
{
    for (size_t i = 0; i < a->count; i++) {
        size_t a_length;
        size_t b_length;
        const char *a_bytes = pare_tensor_string(a, i, &a_length);
        const char *b_bytes = pare_tensor_string(b, i, &b_length);
        if (a_length != b_length || (a_length > 0 && memcmp(a_bytes, b_bytes, a_length) != 0))
            return false;
    }
    return true;
}

bool pare_tensors_equal(const pare_tensor *a, const pare_tensor *b)
{
    if (!a || !b)
        return false;
    if (a == b)
        return true;
    if (a->dtype != b->dtype || a->bits == 0 || a->rank != b->rank ||
        memcmp(a->dims, b->dims, a->rank * sizeof *a->dims) != 0)
        return false;
    if (a->dtype == PARE_STRING)
        return strings_equal(a, b);

    /* One that must be read leads, so that only its head is read at first. */
    struct comparison comparison = {.other = a->data ? a : b};
    return walk_head_first(a->data ? b : a, equal_other, &comparison);
}

struct hashing {
    const pare_tensor *tensor;
    uint64_t hash;
};

/* Hashes pieces of a fixed size, so that the result does not depend on the walk's steps. */
static bool hash_elements(const void *elements, size_t first, size_t count, void *data)
{
    (void)first;
    struct hashing *hashing = data;
    size_t size = tensor_size_of(hashing->tensor, count);
    size_t piece = tensor_size_of(hashing->tensor, elements_in(hashing->tensor, STEP_BYTES));
    for (size_t done = 0; done < size; done += piece)
        hashing->hash = hash_bytes(hashing->hash, (const char *)elements + done,
                                   smaller_size(piece, size - done));
    return true;
}

static uint64_t hash_strings(uint64_t hash, const pare_tensor *tensor, size_t bytes)
{
    for (size_t i = 0; i < tensor->count && bytes > 0; i++) {
        size_t length;
        const char *string = pare_tensor_string(tensor, i, &length);
        length = smaller_size(length, bytes);
        hash = hash_bytes(hash_number(hash, length), string, length);
        bytes -= length;
    }
    return hash;
}

uint64_t pare_tensor_hash(const pare_tensor *tensor, size_t bytes)
{
    if (!tensor)
        return 0;
    uint64_t hash = hash_number(0, tensor->dtype);
    hash = hash_bytes(hash, tensor->dims, tensor->rank * sizeof *tensor->dims);
    if (tensor->dtype == PARE_STRING)
        return hash_strings(hash, tensor, bytes);
    if (tensor->bits == 0)
        return hash;

    struct hashing hashing = {tensor, hash};
    size_t count = bytes < tensor->size ? elements_in(tensor, bytes) : tensor->count;
    tensor_walk(tensor, 0, count, hash_elements, &hashing);
    return hashing.hash;
}
