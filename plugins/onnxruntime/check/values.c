/* Seeded values that fit an input's type, and its meaning as far as that can be told. */
#include "onnxruntime/check/inputs.h"

enum { WORD_COUNT = 4, MAX_STEPS = 4, MAX_USES = 8 };

static const char *const words[WORD_COUNT] = {"a", "model", "The quick fox", "42"};

/* SplitMix64. */
static uint64_t next_bits(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static double next_fraction(uint64_t *state)
{
    return (double)(next_bits(state) >> 11) * 0x1p-53;
}

static int64_t rows_of_table(const pare_node *gather)
{
    const pare_value *table = pare_node_input(gather, 0);
    if (pare_node_is(pare_value_producer(table), "DequantizeLinear|Cast|Identity"))
        table = pare_node_input(pare_value_producer(table), 0);

    int64_t axis = pare_node_int(gather, "axis", 0);
    const pare_tensor *tensor = pare_value_initializer(table);
    if (!tensor && pare_node_is(pare_value_producer(table), "Constant"))
        tensor = pare_node_tensor(pare_value_producer(table), "value");
    if (tensor)
        return pare_normalize_axes(&axis, 1, pare_tensor_rank(tensor))
                   ? pare_tensor_dims(tensor)[axis]
                   : 0;

    int64_t rows;
    const pare_type *type = pare_value_declared_type(table);
    return pare_normalize_axes(&axis, 1, pare_type_rank(type)) &&
                   pare_dim_is_constant(pare_type_dims(type)[axis], &rows)
               ? rows
               : 0;
}

/* The length of the shortest table in which the value is looked up; 0 when there is none. */
static int64_t index_limit(const pare_value *value, int steps)
{
    int64_t limit = 0;
    const pare_use *use = pare_first_use(value);
    for (int i = 0; use && i < MAX_USES; i++, use = pare_next_use(use)) {
        const pare_node *node = pare_use_node(use);
        int64_t rows = 0;
        if (pare_use_index(use) == 1 && pare_node_is(node, "Gather|GatherElements"))
            rows = rows_of_table(node);
        else if (pare_use_index(use) == 0 && steps > 0 &&
                 (pare_node_is(node, "Cast|Identity") ||
                  pare_node_has_trait(node, PARE_MOVES_ELEMENTS)))
            rows = index_limit(pare_node_output(node, 0), steps - 1);
        if (rows > 0 && (limit == 0 || rows < limit))
            limit = rows;
    }
    return limit;
}

/* All ones, but for one place of padding in the last row. */
static void fill_mask(struct array *array, const struct guess *guess)
{
    for (size_t i = 0; i < array->count; i++)
        array_set_number(array, i, 1);
    if (guess->is_varied && array->count > 0 && array->rank > 0 && array->dims[array->rank - 1] > 1)
        array_set_number(array, array->count - 1, 0);
}

static void fill_floats(struct array *array, const struct guess *guess, uint64_t *state)
{
    /* A few numbers are settings, such as a speed. Near zero they may make a run endless. */
    bool is_setting = array->rank == 0 || (array->rank == 1 && array->count <= 4);
    /* Negative numbers find more faults; a model with Log or Sqrt needs positive ones. */
    double low = guess->is_varied ? -2 : is_setting ? 0.5 : 0;
    double width = guess->is_varied ? 4 : 1;
    for (size_t i = 0; i < array->count; i++) {
        double number = low + width * next_fraction(state);
        if (is_setting && number > -0.5 && number < 0.5)
            number += number < 0 ? -0.5 : 0.5;
        array_set_number(array, i, number);
    }
}

/* Integers that nothing explains are small, and not zero: they may be divisors. */
static void fill_integers(struct array *array, const struct input *input, const struct guess *guess,
                          uint64_t *state)
{
    const char *name = pare_value_name(input->value);
    uint64_t limit = (uint64_t)index_limit(input->value, MAX_STEPS);
    uint64_t row = array->rank > 0 ? (uint64_t)array->dims[array->rank - 1] : 1;
    for (size_t i = 0; i < array->count; i++) {
        uint64_t bits = next_bits(state);
        uint64_t number = guess->is_varied ? 1 + bits % 3 : 1;
        if (name_has(name, "position"))
            number = (uint64_t)guess->past + i % row;
        else if (name_has(name, "length") && array->rank <= 1)
            number = (uint64_t)guess->length;
        else if (limit > 0)
            number = bits;
        else if (pare_dtype_bits(array->dtype) == 8)
            number = 1 + bits % 255;
        if (limit > 0)
            number %= limit;
        pare_convert(PARE_UINT64, &number, array->dtype,
                     (char *)array->data + i * pare_dtype_bits(array->dtype) / 8, 1);
    }
}

/* A single flag takes turns, so that both branches of an If are run. */
static void fill_flags(struct array *array, const struct guess *guess, uint64_t *state)
{
    bool is_first_kind = (guess - guesses) % 2 == 0;
    for (size_t i = 0; i < array->count; i++)
        array_set_number(array, i, array->count == 1 ? is_first_kind : next_bits(state) % 2 == 0);
}

/* In every float type, these bits make a finite number. */
static void fill_bytes(struct array *array, uint64_t *state)
{
    for (size_t i = 0; i < array_bytes(array); i++)
        ((uint8_t *)array->data)[i] = next_bits(state) & 0x3f;
}

void fill_values(struct array *array, const struct input *input, const struct guess *guess,
                 uint64_t *state)
{
    if (array->dtype == PARE_STRING) {
        for (size_t i = 0; i < array->count; i++)
            ((const char **)array->data)[i] = words[next_bits(state) % WORD_COUNT];
    } else if (!pare_dtype_is_ordinary(array->dtype)) {
        fill_bytes(array, state);
    } else if (name_has(pare_value_name(input->value), "mask")) {
        fill_mask(array, guess);
    } else if (pare_dtype_is_float(array->dtype)) {
        fill_floats(array, guess, state);
    } else if (array->dtype == PARE_BOOL) {
        fill_flags(array, guess, state);
    } else {
        fill_integers(array, input, guess, state);
    }
}

void fill_keys(struct array *array)
{
    for (size_t i = 0; i < array->count; i++) {
        if (array->dtype == PARE_STRING)
            ((const char **)array->data)[i] = words[i % WORD_COUNT];
        else
            array_set_number(array, i, (double)i);
    }
}
