#include "edit/values/literal.h"

#include "support/arguments/argument.h"
#include "support/arguments/npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* An element in the widest type of its kind. */
struct number {
    pare_dtype dtype;
    union {
        double real;
        int64_t negative;
        uint64_t natural;
    };
};

/* A float may be rounded, but not to infinity. An integer must keep its value. */
static bool store_number(struct number number, pare_dtype dtype, void *element)
{
    struct number stored = {.dtype = number.dtype};
    double real = 0;
    if (!pare_convert(number.dtype, &number.natural, dtype, element, 1))
        return false;
    pare_convert(dtype, element, PARE_DOUBLE, &real, 1);
    if (pare_dtype_is_float(dtype))
        return isfinite(real) || (number.dtype == PARE_DOUBLE && !isfinite(number.real));

    pare_convert(dtype, element, number.dtype, &stored.natural, 1);
    bool is_negative = number.dtype == PARE_INT64 && number.negative < 0;
    return stored.natural == number.natural && (real < 0) == is_negative;
}

static double read_real(const char *text, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return 0;
    locale_t host = uselocale(plain);
    double real = strtod(text, end);
    uselocale(host);
    freelocale(plain);
    return real;
}

/* False unless the whole word is a number of the kind that `dtype` holds. */
static bool read_number(const char *word, pare_dtype dtype, struct number *number)
{
    bool is_true = strcasecmp(word, "true") == 0;
    if (dtype == PARE_BOOL && (is_true || strcasecmp(word, "false") == 0)) {
        *number = (struct number){PARE_UINT64, .natural = is_true};
        return true;
    }

    char *end = NULL;
    errno = 0;
    if (pare_dtype_is_float(dtype))
        *number = (struct number){PARE_DOUBLE, .real = read_real(word, &end)};
    else if (word[0] == '-')
        *number = (struct number){PARE_INT64, .negative = strtoll(word, &end, 10)};
    else
        *number = (struct number){PARE_UINT64, .natural = strtoull(word, &end, 10)};
    bool has_underflowed = number->dtype == PARE_DOUBLE && isfinite(number->real);
    return end && end != word && *end == '\0' && (errno == 0 || has_underflowed);
}

static char *trimmed(char *word)
{
    while (isspace((unsigned char)*word))
        word++;
    for (size_t length = strlen(word); length > 0 && isspace((unsigned char)word[length - 1]);)
        word[--length] = '\0';
    return word;
}

/* The shape in which `count` numbers fill the input. */
static bool shape_for(const pare_type *type, int64_t count, struct shape_argument *shape,
                      struct problem *problem)
{
    *shape = (struct shape_argument){count > 1, {count}};
    if (pare_type_rank(type) == PARE_UNKNOWN)
        return true;

    shape->rank = pare_type_rank(type);
    int open_axis = -1;
    int64_t fixed = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (pare_dim_is_constant(pare_type_dims(type)[axis], &shape->sizes[axis])) {
            if (__builtin_mul_overflow(fixed, shape->sizes[axis], &fixed))
                return problem_set(problem, "the input is too large");
        } else if (open_axis < 0) {
            open_axis = axis;
        } else {
            return problem_set(problem, "the input has several dynamic dims; fix them with "
                                        "--input-shapes, or give a .npy file");
        }
    }
    if (open_axis < 0 && count != 1 && count != fixed)
        return problem_set(problem, "the input has %" PRId64 " elements, not %" PRId64, fixed,
                           count);
    if (open_axis >= 0 && (fixed == 0 || count % fixed != 0))
        return problem_set(problem,
                           "the input has a dynamic dim, so it takes a multiple of %" PRId64
                           " numbers; or fix its shape with --input-shapes",
                           fixed);
    if (open_axis >= 0)
        shape->sizes[open_axis] = count / fixed;
    return true;
}

static const pare_tensor *tensor_of_list(pare_match *m, const pare_type *type, const char *text,
                                         struct problem *problem)
{
    size_t count = 1;
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ','))
        count++;
    pare_dtype dtype = pare_type_dtype(type);
    size_t width = pare_dtype_bits(dtype) / 8;
    char *words = pare_scratch(m, strlen(text) + 1, 1);
    char *elements = pare_scratch(m, count, width);
    if (!words || !elements)
        return NULL;

    memcpy(words, text, strlen(text) + 1);
    for (size_t i = 0; i < count; i++) {
        const char *word = trimmed(strsep(&words, ","));
        struct number number;
        if (!read_number(word, dtype, &number) ||
            !store_number(number, dtype, elements + i * width)) {
            problem_set(problem, "\"%s\" is neither a value of type %s nor a .npy file", word,
                        pare_dtype_name(dtype));
            return NULL;
        }
    }

    struct shape_argument shape;
    void *data = NULL;
    if (!shape_for(type, (int64_t)count, &shape, problem))
        return NULL;
    const pare_tensor *tensor = pare_tensor_new(m, dtype, shape.rank, shape.sizes, &data);
    for (size_t i = 0; tensor && i < pare_tensor_count(tensor); i++)
        memcpy((char *)data + i * width, elements + i % count * width, width);
    return tensor;
}

static struct number element_of(pare_dtype dtype, const void *element)
{
    struct number number = {pare_dtype_is_unsigned(dtype) ? PARE_UINT64 : PARE_INT64, {0}};
    if (pare_dtype_is_float(dtype))
        number.dtype = PARE_DOUBLE;
    pare_convert(dtype, element, number.dtype, &number.natural, 1);
    return number;
}

static const pare_tensor *tensor_of_array(pare_match *m, const pare_value *input,
                                          const struct npy *npy, struct problem *problem)
{
    pare_dtype dtype = pare_type_dtype(pare_value_declared_type(input));
    struct shape_argument shape = {.rank = npy->rank};
    memcpy(shape.sizes, npy->dims, sizeof npy->dims);
    if (!argument_shape_fits(&shape, input, problem))
        return NULL;
    if (pare_dtype_is_float(npy->dtype) && !pare_dtype_is_float(dtype)) {
        problem_set(problem, "the file holds %s, but the input is %s", pare_dtype_name(npy->dtype),
                    pare_dtype_name(dtype));
        return NULL;
    }

    void *data = NULL;
    const pare_tensor *tensor = pare_tensor_new(m, dtype, shape.rank, shape.sizes, &data);
    char *elements =
        dtype == npy->dtype ? data : pare_scratch(m, npy->count + 1, npy->element_size);
    if (!tensor || !elements)
        return NULL;
    npy_copy(npy, elements);
    for (size_t i = 0; dtype != npy->dtype && i < npy->count; i++) {
        struct number number = element_of(npy->dtype, elements + i * npy->element_size);
        if (!store_number(number, dtype, (char *)data + i * pare_dtype_bits(dtype) / 8)) {
            problem_set(problem, "element %zu of the file does not fit %s", i,
                        pare_dtype_name(dtype));
            return NULL;
        }
    }
    return tensor;
}

const pare_tensor *literal_for(pare_match *m, const pare_value *input, const char *text,
                               struct problem *problem)
{
    const pare_type *type = pare_value_declared_type(input);
    if (pare_type_kind(type) != PARE_KIND_TENSOR ||
        !pare_dtype_is_ordinary(pare_type_dtype(type))) {
        problem_set(problem, "the input \"%s\" is not a tensor of ordinary numbers or booleans",
                    pare_value_name(input));
        return NULL;
    }

    const char *suffix = strrchr(text, '.');
    if (!strchr(text, '/') && !(suffix && strcasecmp(suffix, ".npy") == 0))
        return tensor_of_list(m, type, text, problem);

    struct npy npy;
    void *bytes = npy_load(pare_match_options(m), text, &npy, problem);
    const pare_tensor *tensor = bytes ? tensor_of_array(m, input, &npy, problem) : NULL;
    free(bytes);
    return tensor;
}
