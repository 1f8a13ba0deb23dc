#include "onnxruntime/check/inputs.h"

#include "support/arguments/npy.h"

#include <stdlib.h>
#include <string.h>

enum { SEQUENCE_LENGTH = 3, MAP_SIZE = 3 };

bool name_has(const char *name, const char *word)
{
    return name && strcasestr(name, word);
}

static struct input describe_input(const pare_value *value, const pare_model *optimized)
{
    const pare_value *twin =
        pare_graph_find_value(pare_model_graph(optimized), pare_value_name(value));
    struct input input = {.value = value,
                          .tensor = innermost_type(pare_value_declared_type(value))};
    input.new_dtype = pare_type_dtype(innermost_type(pare_value_declared_type(twin)));

    int rank = pare_type_rank(input.tensor);
    input.shape.rank = rank == PARE_UNKNOWN ? 2 : rank;
    for (int axis = 0; axis < input.shape.rank; axis++) {
        int64_t *size = &input.shape.sizes[axis];
        if (rank == PARE_UNKNOWN ||
            !pare_dim_is_constant(pare_type_dims(input.tensor)[axis], size) || *size < 0)
            *size = -1;
    }
    return input;
}

/* Floats may be rounded, but an integer must keep its value. */
static bool check_range(const struct array *stored, const struct array *given, const char *path,
                        struct problem *problem)
{
    for (size_t i = 0; !pare_dtype_is_float(given->dtype) && i < given->count; i++) {
        if (array_number(stored, i) != array_number(given, i))
            return problem_set(problem, "%s holds %.0f, which %s cannot", path,
                               array_number(stored, i), pare_dtype_name(given->dtype));
    }
    return true;
}

static bool take_array(struct pool *pool, const char *path, const struct npy *npy,
                       struct input *input, struct shape_argument *shape, struct problem *problem)
{
    pare_dtype dtype = pare_type_dtype(input->tensor);
    if (!pare_dtype_is_ordinary(dtype) ||
        (pare_dtype_is_float(npy->dtype) && !pare_dtype_is_float(dtype)))
        return problem_set(problem, "%s holds %s, but the input is %s", path,
                           pare_dtype_name(npy->dtype), pare_dtype_name(dtype));

    struct array *array = array_new(pool, npy->dtype, npy->rank, npy->dims);
    if (array)
        npy_copy(npy, array->data);
    input->given = array_as(pool, array, dtype);
    shape->rank = npy->rank;
    memcpy(shape->sizes, npy->dims, sizeof npy->dims);
    if (!input->given)
        return problem_set(problem, "out of memory");
    return check_range(array, input->given, path, problem);
}

static bool read_array(struct pool *pool, const pare_options *options, const char *path,
                       struct input *input, struct shape_argument *shape, struct problem *problem)
{
    struct npy npy;
    void *bytes = npy_load(options, path, &npy, problem);
    bool is_read = bytes && take_array(pool, path, &npy, input, shape, problem);
    free(bytes);
    return is_read;
}

static bool names_a_file(const char *text)
{
    return text[strspn(text, "0123456789,- ")] != '\0' && strpbrk(text, "./");
}

static bool read_item(struct pool *pool, const pare_options *options, const char *text,
                      struct input *input, struct problem *problem)
{
    struct shape_argument shape;
    bool is_read = names_a_file(text) ? read_array(pool, options, text, input, &shape, problem)
                                      : argument_shape(text, &shape, problem);
    if (!is_read || !argument_shape_fits(&shape, input->value, problem))
        return false;

    for (int axis = 0; axis < pare_type_rank(input->tensor); axis++) {
        if (shape.sizes[axis] == -1)
            shape.sizes[axis] = input->shape.sizes[axis];
    }
    input->shape = shape;
    return true;
}

static struct input *find_input(const struct inputs *inputs, const pare_value *value)
{
    for (size_t i = 0; i < inputs->count; i++) {
        if (inputs->items[i].value == value)
            return &inputs->items[i];
    }
    return NULL;
}

bool inputs_read(struct pool *pool, const pare_options *options, const pare_model *reference,
                 const pare_model *optimized, struct inputs *inputs, struct problem *problem)
{
    const pare_graph *graph = pare_model_graph(reference);
    inputs->count = 0;
    inputs->items = pool_alloc(pool, pare_graph_input_count(graph), sizeof *inputs->items);
    if (!inputs->items)
        return problem_set(problem, "out of memory");

    /* An input with a default keeps that, unless the user names it. */
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        if (!pare_value_initializer(pare_graph_input(graph, i)))
            inputs->items[inputs->count++] = describe_input(pare_graph_input(graph, i), optimized);
    }
    for (size_t i = 0; i < pare_option_count(options, "input"); i++) {
        const char *item = pare_option_item(options, "input", i);
        const char *text;
        struct problem cause;
        const pare_value *value = argument_input(graph, item, &text, &cause);
        if (value && !find_input(inputs, value))
            inputs->items[inputs->count++] = describe_input(value, optimized);
        if (!value || !read_item(pool, options, text, find_input(inputs, value), &cause))
            return problem_set(problem, "cannot check with %s: %s", item, cause.text);
    }
    return true;
}

/* Inputs that the optimized model takes as float16 are rounded for both models. */
static struct array *make_array(struct pool *pool, const struct input *input,
                                const struct shape_argument *shape, const struct guess *guess,
                                uint64_t *state)
{
    struct array *array =
        array_new(pool, pare_type_dtype(input->tensor), shape->rank, shape->sizes);
    if (!array)
        return NULL;
    if (input->given)
        memcpy(array->data, input->given->data, array_bytes(array));
    else
        fill_values(array, input, guess, state);

    bool is_narrowed = array->dtype == PARE_FLOAT && input->new_dtype == PARE_FLOAT16;
    for (size_t i = 0; is_narrowed && i < array->count; i++)
        array_set_number(array, i, pare_dtype_round(PARE_FLOAT16, array_number(array, i)));
    return array;
}

static struct array *make_map(struct pool *pool, const struct input *input,
                              const struct guess *guess, uint64_t *state)
{
    const struct shape_argument shape = {1, {MAP_SIZE}};
    pare_dtype key = pare_type_dtype(pare_value_declared_type(input->value));
    struct array *keys = array_new(pool, key, shape.rank, shape.sizes);
    if (!keys)
        return NULL;
    fill_keys(keys);
    keys->next = make_array(pool, input, &shape, guess, state);
    return keys;
}

static struct datum make_datum(struct pool *pool, const struct input *input,
                               const struct shape_argument *shape, const struct guess *guess,
                               uint64_t *state)
{
    /* An optional is given as what it holds. */
    const pare_type *type = pare_value_declared_type(input->value);
    if (pare_type_kind(type) == PARE_KIND_OPTIONAL)
        type = pare_type_element(type);

    struct datum datum = {pool_text(pool, pare_value_name(input->value)), pare_type_kind(type),
                          NULL};
    if (datum.kind == PARE_KIND_MAP) {
        datum.arrays = make_map(pool, input, guess, state);
        return datum;
    }
    for (int i = 0; i < (datum.kind == PARE_KIND_SEQUENCE ? SEQUENCE_LENGTH : 1); i++) {
        struct array *array = make_array(pool, input, shape, guess, state);
        if (!array)
            break;
        array->next = datum.arrays;
        datum.arrays = array;
    }
    return datum;
}

bool inputs_make(struct pool *pool, const struct inputs *inputs, const struct guess *guess,
                 uint64_t seed, struct data *feeds, struct problem *sizes)
{
    struct shape_argument *shapes = pool_alloc(pool, inputs->count, sizeof *shapes);
    feeds->items = pool_alloc(pool, inputs->count, sizeof *feeds->items);
    feeds->count = inputs->count;
    if (!shapes || !feeds->items)
        return false;

    for (size_t i = 0; i < inputs->count; i++)
        shapes[i] = inputs->items[i].shape;
    choose_sizes(inputs, guess, shapes, sizes);
    for (size_t i = 0; i < inputs->count; i++)
        feeds->items[i] = make_datum(pool, &inputs->items[i], &shapes[i], guess, &seed);
    return !pool->has_failed;
}
