#include "onnxruntime/check/compare.h"

#include "support/graph/walk.h"

#include <math.h>
#include <string.h>

static const struct tolerance tolerances[] = {
    [DOUBLE] = {.rtol = 1e-7, .atol = 1e-300, .atol_by_size = 1e-8},
    [SINGLE] = {.rtol = 1e-4, .atol = 1e-37, .atol_by_size = 1e-4, .allows_steps = true},
    [HALF] = {.rtol = 1e-2, .atol = 6e-5, .atol_by_size = 5e-2, .allows_other_floats = true},
    [BRAIN] = {.rtol = 5e-2, .atol = 6e-5, .atol_by_size = 1e-1, .allows_other_floats = true},
};

/* A number this large stands for infinity in a mask, and says nothing of the others' size. */
static const double mask_fill = 1e18;

static enum precision precision_of(pare_dtype dtype)
{
    return dtype == PARE_BFLOAT16  ? BRAIN
           : dtype == PARE_FLOAT16 ? HALF
           : dtype == PARE_FLOAT   ? SINGLE
                                   : DOUBLE;
}

static enum precision value_precision(const pare_value *value)
{
    const pare_node *producer = pare_value_producer(value);
    /* Where activations are quantized, a last bit can move one by a whole step. */
    if (pare_node_is(producer, "QuantizeLinear|DynamicQuantizeLinear"))
        return HALF;
    /* An input or a weight that is only cast takes no part in any arithmetic. */
    if (!producer && pare_node_is(pare_only_user(value), "Cast"))
        return DOUBLE;
    pare_dtype dtype = pare_value_dtype(value);
    return precision_of(dtype ? dtype : pare_type_dtype(pare_value_declared_type(value)));
}

static void note_precision(pare_value *value, void *data)
{
    enum precision *coarsest = data;
    if (value_precision(value) > *coarsest)
        *coarsest = value_precision(value);
}

enum precision model_precision(pare_model *model)
{
    enum precision coarsest = DOUBLE;
    walk_model_values(model, note_precision, &coarsest);
    return coarsest;
}

static void count_half(pare_value *value, void *count)
{
    *(size_t *)count += pare_value_dtype(value) == PARE_FLOAT16;
}

size_t model_half_count(pare_model *model)
{
    size_t count = 0;
    walk_model_values(model, count_half, &count);
    return count;
}

struct tolerance tolerance_for(const pare_options *options, enum precision precision)
{
    struct tolerance tolerance = tolerances[precision];
    if (pare_option_text(options, "rtol"))
        tolerance.rtol = pare_option_number(options, "rtol");
    if (pare_option_text(options, "atol")) {
        tolerance.atol = pare_option_number(options, "atol");
        tolerance.atol_by_size = 0;
        tolerance.allows_steps = false;
    }
    return tolerance;
}

/* Masks are also filled with -1e4 or -1e9, which are known by the gap between them and the rest.
 * Gives the highest such number, or minus infinity. */
static double highest_fill(const struct array *array)
{
    const double least_fill = 9000;
    const double least_gap = 32;
    double fill = -INFINITY;
    double largest_other = 0;
    for (size_t i = 0; i < array->count; i++) {
        double number = array_number(array, i);
        if (number <= -least_fill)
            fill = fmax(fill, number);
        else if (number < mask_fill)
            largest_other = fmax(largest_other, fabs(number));
    }
    return largest_other > 0 && largest_other * least_gap < -fill ? fill : -INFINITY;
}

static double root_mean_square(const struct array *array)
{
    double fill = highest_fill(array);
    double sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < array->count; i++) {
        double number = array_number(array, i);
        if (fabs(number) < mask_fill && number > fill) {
            sum += number * number;
            count++;
        }
    }
    return count ? sqrt(sum / (double)count) : 0;
}

/* The elements of an array that are out of tolerance. */
struct errors {
    size_t count;
    size_t worst;
    double size;
};

static void note_error(struct errors *errors, size_t index, double size)
{
    if (errors->count++ == 0 || size > errors->size) {
        errors->worst = index;
        errors->size = size;
    }
}

/* A small difference of two float32 numbers near 1 moves in steps of their last bit, however small
 * it is. ONNX Runtime computes a Sigmoid near 0 in that way. A number that is small for any other
 * reason has finer bits set, so it gets no such allowance. */
static bool differ_by_steps(double a, double b)
{
    const double step = 0x1p-25;
    const double most_steps = 8;
    return fmod(a, step) == 0 && fmod(b, step) == 0 && fabs(a - b) <= most_steps * step;
}

static struct errors compare_floats(const struct array *expected, const struct array *found,
                                    const struct tolerance *tolerance, double *largest_error)
{
    struct errors errors = {0};
    double atol = tolerance->atol + tolerance->atol_by_size * root_mean_square(expected);
    for (size_t i = 0; i < expected->count; i++) {
        double a = array_number(expected, i);
        double b = array_number(found, i);
        if (a == b || (isnan(a) && isnan(b)))
            continue;
        double error = isfinite(a) && isfinite(b) ? fabs(a - b) : INFINITY;
        bool is_large = isinf(error) || error > atol + tolerance->rtol * fabs(a);
        if (is_large && !(tolerance->allows_steps && differ_by_steps(a, b)))
            note_error(&errors, i, error);
        *largest_error = fmax(*largest_error, error);
    }
    return errors;
}

static struct errors compare_exactly(const struct array *expected, const struct array *found)
{
    struct errors errors = {0};
    if (expected->dtype == PARE_STRING) {
        for (size_t i = 0; i < expected->count; i++) {
            if (strcmp(((char **)expected->data)[i], ((char **)found->data)[i]) != 0)
                note_error(&errors, i, 0);
        }
        return errors;
    }

    size_t size = (pare_dtype_bits(expected->dtype) + 7) / 8;
    bool is_ordinary = pare_dtype_is_ordinary(expected->dtype);
    for (size_t i = 0; size > 0 && i < array_bytes(expected) / size; i++) {
        if (memcmp((char *)expected->data + i * size, (char *)found->data + i * size, size) != 0)
            note_error(&errors, i,
                       is_ordinary ? fabs(array_number(expected, i) - array_number(found, i)) : 0);
    }
    return errors;
}

static bool shapes_agree(const struct array *expected, const struct array *found,
                         struct problem *difference)
{
    if (expected->rank == found->rank &&
        memcmp(expected->dims, found->dims, (size_t)found->rank * sizeof *found->dims) == 0)
        return true;
    problem_append(difference, "has the shape [");
    array_append_dims(found, difference);
    problem_append(difference, "] instead of [");
    array_append_dims(expected, difference);
    return problem_append(difference, "]");
}

static bool arrays_agree(const struct array *expected, const struct array *found,
                         const struct tolerance *tolerance, double *largest_error,
                         struct problem *difference)
{
    bool are_floats = pare_dtype_is_float(expected->dtype) && pare_dtype_is_float(found->dtype);
    if (expected->dtype != found->dtype && !(are_floats && tolerance->allows_other_floats))
        return problem_append(difference, "is %s instead of %s", pare_dtype_name(found->dtype),
                              pare_dtype_name(expected->dtype));
    if (!shapes_agree(expected, found, difference))
        return false;

    struct errors errors = are_floats ? compare_floats(expected, found, tolerance, largest_error)
                                      : compare_exactly(expected, found);
    if (errors.count == 0)
        return true;
    problem_append(difference, "differs in %zu of %zu elements", errors.count, expected->count);
    if (pare_dtype_is_ordinary(expected->dtype))
        problem_append(difference, ", by up to %.3g (element %zu is %.7g instead of %.7g)",
                       errors.size, errors.worst, array_number(found, errors.worst),
                       array_number(expected, errors.worst));
    return false;
}

bool outputs_agree(const struct datum *expected, const struct datum *found,
                   const struct tolerance *tolerance, double *largest_error,
                   struct problem *difference)
{
    const struct array *a = expected->arrays;
    const struct array *b = found->arrays;
    problem_set(difference, "the output \"%s\" ", expected->name);
    if (expected->kind != found->kind)
        return problem_append(difference, "is another kind of value");

    for (; a && b; a = a->next, b = b->next) {
        if (!arrays_agree(a, b, tolerance, largest_error, difference))
            return false;
    }
    return (!a && !b) || problem_append(difference, "has %s elements", a ? "fewer" : "more");
}

bool output_has_numbers(const struct datum *output)
{
    for (const struct array *array = output->arrays; array; array = array->next) {
        for (size_t i = 0; i < array->count; i++) {
            if (!pare_dtype_is_float(array->dtype) || isfinite(array_number(array, i)))
                return true;
        }
    }
    return false;
}

bool outputs_have_numbers(const struct data *outputs)
{
    for (size_t i = 0; i < outputs->count; i++) {
        if (output_has_numbers(&outputs->items[i]))
            return true;
    }
    return false;
}
