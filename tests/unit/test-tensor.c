/* Tensors in memory and lazy ones. Each derived tensor is checked, in ranges of many sizes, against
 * the plain definition of its elements. */
#include "ir/tensor-store.h"
#include "rewrite/transaction.h"
#include "weights/tiles.h"

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define DIMS(...)                                                                                  \
    (int)(sizeof(int64_t[]){__VA_ARGS__} / sizeof(int64_t)), ((int64_t[]){__VA_ARGS__})

static int start(void **state)
{
    pare_match *m = calloc(1, sizeof *m);
    *state = m;
    m->model = model_new();
    return 0;
}

static int finish(void **state)
{
    pare_match *m = *state;
    match_end(m, PARE_OK);
    match_free(m);
    model_destroy(m->model);
    free(m);
    return 0;
}

/* The same on every run, and different for each tensor. */
static const pare_tensor *noise(pare_match *m, pare_dtype dtype, int rank, const int64_t *dims)
{
    void *data;
    const pare_tensor *tensor = pare_tensor_new(m, dtype, rank, dims, &data);
    for (size_t i = 0; i < pare_tensor_bytes(tensor); i++)
        ((uint8_t *)data)[i] = (uint8_t)hash_number(m->held_tensors.count, i);
    return tensor;
}

static const pare_tensor *filled(pare_match *m, pare_dtype dtype, size_t count, double number)
{
    double *numbers = pare_scratch(m, count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = number;
    return pare_tensor_from(m, dtype, DIMS((int64_t)count), PARE_DOUBLE, numbers);
}

static void assert_elements(pare_match *m, const pare_tensor *tensor, const void *expected)
{
    size_t count = pare_tensor_count(tensor);
    size_t bits = pare_dtype_bits(pare_tensor_dtype(tensor));
    char *found = pare_scratch(m, pare_tensor_bytes(tensor), 1);
    for (size_t parts = 1; parts < 100; parts = 3 * parts + 4) {
        size_t step = (count / parts / 4 + 1) * 4 + (bits >= 8);
        memset(found, 0xEE, pare_tensor_bytes(tensor));
        for (size_t first = 0; first < count; first += step)
            assert_true(pare_tensor_read(tensor, first, smaller_size(step, count - first),
                                         found + first * bits / 8));
        assert_int_equal(memcmp(found, expected, pare_tensor_bytes(tensor)), 0);
    }
}

static void check_transpose(pare_match *m, const pare_tensor *source, const int64_t *perm)
{
    const pare_tensor *result = pare_tensor_transpose(m, source, perm);
    const char *elements = pare_tensor_data(m, source);
    size_t width = source->bits / 8;
    char *expected = pare_scratch(m, source->count, width);
    for (size_t i = 0; i < source->count; i++) {
        size_t index[PARE_MAX_RANK];
        size_t rest = i;
        for (int axis = source->rank - 1; axis >= 0; axis--) {
            index[perm[axis]] = rest % (size_t)source->dims[perm[axis]];
            rest /= (size_t)source->dims[perm[axis]];
        }
        size_t from = 0;
        for (int axis = 0; axis < source->rank; axis++)
            from = from * (size_t)source->dims[axis] + index[axis];
        memcpy(expected + i * width, elements + from * width, width);
    }
    for (int axis = 0; axis < source->rank; axis++)
        assert_int_equal(result->dims[axis], source->dims[perm[axis]]);
    assert_elements(m, result, expected);
}

static void transposes_follow_every_permutation(void **state)
{
    pare_match *m = *state;
    const pare_tensor *sources[] = {
        noise(m, PARE_UINT8, DIMS(7, 33, 5, 19)),  noise(m, PARE_FLOAT16, DIMS(40, 1, 70, 3)),
        noise(m, PARE_FLOAT, DIMS(3, 5, 11, 601)), noise(m, PARE_COMPLEX128, DIMS(2, 3, 1, 1)),
        noise(m, PARE_INT64, DIMS(4, 0, 3, 2)),
    };
    for (int code = 0; code < 256; code++) {
        int64_t perm[] = {code & 3, code >> 2 & 3, code >> 4 & 3, code >> 6};
        if ((1 << perm[0] | 1 << perm[1] | 1 << perm[2] | 1 << perm[3]) != 15)
            continue;
        for (size_t i = 0; i < sizeof sources / sizeof sources[0]; i++)
            check_transpose(m, sources[i], perm);
    }
}

static void transposes_larger_than_a_block_are_split(void **state)
{
    pare_match *m = *state;
    const int64_t flip[] = {1, 0};
    check_transpose(m, noise(m, PARE_FLOAT, DIMS(301, 1003)), flip);
    check_transpose(m, noise(m, PARE_UINT8, DIMS(131, 5003)), flip);
    check_transpose(m, noise(m, PARE_FLOAT16, DIMS(531, 523)), flip);
    check_transpose(m, noise(m, PARE_DOUBLE, DIMS(2, 70001)), flip);
    check_transpose(m, noise(m, PARE_DOUBLE, DIMS(70001, 2)), flip);
    check_transpose(m, pare_tensor_transpose(m, noise(m, PARE_FLOAT, DIMS(90, 70)), flip), flip);
}

/* Each element is its own index, in both halves. */
static bool fill_with_indices(const pare_tensor *const *sources, const void *context, size_t first,
                              size_t count, void *out)
{
    (void)sources;
    (void)context;
    for (size_t i = 0; i < 2 * count; i++)
        ((uint64_t *)out)[i] = first + i / 2;
    return true;
}

static void check_tiles(pare_match *m, int rank, const int64_t *dims, const int64_t *perm)
{
    const pare_tensor *source =
        pare_tensor_lazy(m, PARE_COMPLEX128, rank, dims, fill_with_indices, NULL, 0, NULL, 0);
    struct layout layout = layout_of(source, perm);
    struct tiles tiles;
    assert_true(scratch_reserve(m->model, source->size, &tiles.span));
    assert_true(tiles_compute(&tiles, &layout));
    assert_memory_not_equal(tiles.extents, layout.dims, layout.rank * sizeof(size_t));

    char *expected = pare_scratch(m, source->size, 1);
    char *found = pare_scratch(m, source->size, 1);
    size_t cut = source->count / 3;
    assert_true(layout_fill_range(&layout, 0, source->count, expected));
    assert_true(tiles_read(&tiles, &layout, cut, source->count - cut, found + cut * layout.width));
    assert_true(tiles_read(&tiles, &layout, 0, cut, found));
    assert_int_equal(memcmp(found, expected, source->size), 0);
    match_end(m, PARE_OK);
}

static void tiles_hold_what_a_direct_read_gives(void **state)
{
    check_tiles(*state, DIMS(1031, 1100), (int64_t[]){1, 0});
    check_tiles(*state, DIMS(400001, 3), (int64_t[]){1, 0});
    check_tiles(*state, DIMS(3, 35, 301, 37), (int64_t[]){3, 0, 2, 1});
    check_tiles(*state, DIMS(520, 700, 3), (int64_t[]){1, 0, 2});
}

static void tensors_past_the_budget_leave_memory(void **state)
{
    pare_match *m = *state;
    enum { COUNT = 24, MEGABYTE = 1 << 20 };
    const pare_tensor *tensors[COUNT];
    for (int i = 0; i < COUNT; i++) {
        void *data;
        tensors[i] = pare_tensor_new(m, PARE_UINT8, DIMS(MEGABYTE), &data);
        memset(data, i, MEGABYTE);
        tensor_retain(tensors[i]);
        match_end(m, PARE_OK);
    }
    assert_int_equal(m->model->tensors->resident_bytes, 16 * MEGABYTE);
    assert_int_equal(m->model->tensors->scratch.size, 8 * MEGABYTE);

    for (int i = 0; i < COUNT; i++) {
        int shuffled = i * 7 % COUNT;
        double number;
        assert_true(pare_tensor_is_uniform(tensors[shuffled], &number) && number == shuffled);
        tensor_release(tensors[shuffled]);
    }
    assert_int_equal(m->model->tensors->resident_bytes, 0);
    assert_int_equal(m->model->tensors->scratch.size, 0);
}

static void check_concat(pare_match *m, pare_dtype dtype, int64_t rows, const int64_t lengths[3])
{
    const pare_tensor *sources[3];
    for (size_t i = 0; i < 3; i++)
        sources[i] = noise(m, dtype, DIMS(rows, lengths[i]));
    const pare_tensor *result = pare_tensor_concat(m, sources, 3, 1);

    uint8_t *expected = pare_scratch(m, result->size, 1);
    size_t to = 0;
    for (size_t piece = 0; piece < 3 * (size_t)rows; piece++) {
        const uint8_t *bytes = pare_tensor_data(m, sources[piece % 3]);
        size_t bits = (size_t)lengths[piece % 3] * result->bits;
        for (size_t from = piece / 3 * bits; from < (piece / 3 + 1) * bits; from++, to++)
            expected[to / 8] |= (uint8_t)((bytes[from / 8] >> from % 8 & 1) << to % 8);
    }
    assert_elements(m, result, expected);
}

static void concats_interleave_rows_of_any_width(void **state)
{
    check_concat(*state, PARE_FLOAT, 1, (int64_t[]){2000, 1, 3000});
    check_concat(*state, PARE_INT16, 301, (int64_t[]){7, 0, 12});
    check_concat(*state, PARE_INT4, 1001, (int64_t[]){3, 8, 6});
    check_concat(*state, PARE_UINT2, 5, (int64_t[]){1, 2, 4});
    check_concat(*state, PARE_FLOAT, 0, (int64_t[]){1, 2, 3});
}

static void strings_can_be_moved_and_compared(void **state)
{
    pare_match *m = *state;
    const struct byte_string strings[] = {{"a\0b", 3}, {"", 0}, {"a\0c", 3}, {"d", 1}};
    const pare_tensor *source = tensor_from_strings(m->model, DIMS(2, 2), strings);
    const pare_tensor *flipped = pare_tensor_transpose(m, source, (int64_t[]){1, 0});
    size_t length;
    assert_memory_equal(pare_tensor_string(flipped, 1, &length), "a\0c", 3);
    assert_int_equal(length, 3);
    assert_int_equal(pare_tensor_bytes(flipped), 7);
    assert_false(pare_tensors_equal(source, flipped));
    assert_true(pare_tensors_equal(source, pare_tensor_transpose(m, flipped, (int64_t[]){1, 0})));
    assert_null(pare_tensor_data(m, source));
    assert_false(model_has_failed(m->model));
}

static void scaling_cycles_through_the_factors(void **state)
{
    pare_match *m = *state;
    enum { COUNT = 6001 };
    const pare_dtype dtypes[] = {PARE_FLOAT, PARE_DOUBLE, PARE_FLOAT16, PARE_BFLOAT16};
    const double factors[] = {0.5, -3, 7};
    double *products = pare_scratch(m, COUNT, sizeof *products);
    for (size_t type = 0; type < 4; type++) {
        for (size_t stride = 1; stride < COUNT; stride *= 13) {
            for (size_t i = 0; i < COUNT; i++)
                products[i] = 1.5 * factors[i / stride % 3];
            const pare_tensor *source = filled(m, dtypes[type], COUNT, 1.5);
            const pare_tensor *expected =
                pare_tensor_from(m, dtypes[type], DIMS(COUNT), PARE_DOUBLE, products);
            assert_true(pare_tensor_can_scale(source, factors, 3, stride));
            assert_elements(m, pare_tensor_scale(m, source, factors, 3, stride), expected->data);
        }
    }
}

static bool can_scale(pare_match *m, pare_dtype dtype, double number, double first, double second)
{
    return pare_tensor_can_scale(filled(m, dtype, 40, number), (double[]){first, second}, 2, 20);
}

static void scaling_must_not_overflow_or_vanish(void **state)
{
    pare_match *m = *state;
    assert_false(can_scale(m, PARE_FLOAT16, -1000, 1, 100));
    assert_false(can_scale(m, PARE_FLOAT16, 0.01, 1, 0.0001));
    assert_false(can_scale(m, PARE_FLOAT, 1e30, 1, 1e10));
    assert_false(can_scale(m, PARE_FLOAT, 1e-30, 1e-20, 1e-20));
    assert_false(can_scale(m, PARE_DOUBLE, 1e300, 1, 1e300));
    assert_false(can_scale(m, PARE_FLOAT, NAN, 1, 1));
    assert_false(can_scale(m, PARE_FLOAT, 0, 1, INFINITY));
    assert_false(can_scale(m, PARE_INT32, 1, 1, 1));
    assert_true(can_scale(m, PARE_FLOAT16, 1e-6, 0, 2));
    assert_true(can_scale(m, PARE_FLOAT, 1e-30, 1, 1e-20));
}

static void questions_do_not_depend_on_how_a_tensor_is_held(void **state)
{
    pare_match *m = *state;
    const pare_tensor *parts[] = {filled(m, PARE_INT8, 99999, 0), filled(m, PARE_INT8, 1, 1)};
    const pare_tensor *lazy = pare_tensor_cast(m, parts[0], PARE_FLOAT);
    const pare_tensor *plain = filled(m, PARE_FLOAT, 99999, 0);
    double number = 1;
    assert_true(pare_tensors_equal(lazy, plain));
    assert_false(pare_tensors_equal(lazy, filled(m, PARE_FLOAT, 99999, -0.0)));
    assert_false(pare_tensors_equal(lazy, pare_tensor_reshape(m, plain, DIMS(1, 99999))));
    assert_true(pare_tensor_hash(lazy, SIZE_MAX) == pare_tensor_hash(plain, SIZE_MAX));
    assert_true(pare_tensor_is_uniform(lazy, &number) && number == 0);

    const pare_tensor *last_differs = pare_tensor_concat(m, parts, 2, 0);
    const pare_tensor *zeros = filled(m, PARE_INT8, 100000, 0);
    assert_false(pare_tensor_is_uniform(last_differs, &number));
    assert_false(pare_tensors_equal(zeros, last_differs));
    assert_true(pare_tensor_hash(zeros, 99999) == pare_tensor_hash(last_differs, 99999));
    assert_true(pare_tensor_hash(zeros, 100000) != pare_tensor_hash(last_differs, 100000));
}

static void a_lazy_tensor_keeps_its_sources_alive(void **state)
{
    pare_match *m = *state;
    const pare_tensor *source = filled(m, PARE_INT32, 5000, 3);
    const pare_tensor *lazy = pare_tensor_cast(m, source, PARE_DOUBLE);
    tensor_retain(lazy);
    match_end(m, PARE_OK);

    double number;
    assert_true(pare_tensor_is_uniform(lazy, &number) && number == 3);
    tensor_release(lazy);
    assert_null(source->data);
}

static void a_long_chain_is_cut_short(void **state)
{
    pare_match *m = *state;
    const pare_tensor *tensor = filled(m, PARE_FLOAT, 2000, 1);
    for (int i = 0; i < 1001; i++) {
        tensor = pare_tensor_scale(m, tensor, (double[]){-1}, 1, 1);
        assert_in_range(tensor->depth, 0, 16);
    }
    double number;
    assert_true(pare_tensor_is_uniform(tensor, &number) && number == -1);
}

static void a_read_out_of_range_fails_the_model(void **state)
{
    pare_match *m = *state;
    float numbers[2];
    assert_false(pare_tensor_read(filled(m, PARE_FLOAT, 4, 0), 3, 2, numbers));
    assert_true(model_has_failed(m->model));
}

static void a_missing_source_passes_through_but_misuse_fails(void **state)
{
    pare_match *m = *state;
    assert_null(pare_tensor_cast(m, pare_tensor_transpose(m, NULL, NULL), PARE_FLOAT));
    assert_false(model_has_failed(m->model));
    assert_null(pare_tensor_transpose(m, noise(m, PARE_FLOAT, DIMS(2, 2)), (int64_t[]){1, 1}));
    assert_true(model_has_failed(m->model));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(transposes_follow_every_permutation, start, finish),
        cmocka_unit_test_setup_teardown(transposes_larger_than_a_block_are_split, start, finish),
        cmocka_unit_test_setup_teardown(tiles_hold_what_a_direct_read_gives, start, finish),
        cmocka_unit_test_setup_teardown(tensors_past_the_budget_leave_memory, start, finish),
        cmocka_unit_test_setup_teardown(concats_interleave_rows_of_any_width, start, finish),
        cmocka_unit_test_setup_teardown(strings_can_be_moved_and_compared, start, finish),
        cmocka_unit_test_setup_teardown(scaling_cycles_through_the_factors, start, finish),
        cmocka_unit_test_setup_teardown(scaling_must_not_overflow_or_vanish, start, finish),
        cmocka_unit_test_setup_teardown(questions_do_not_depend_on_how_a_tensor_is_held, start,
                                        finish),
        cmocka_unit_test_setup_teardown(a_lazy_tensor_keeps_its_sources_alive, start, finish),
        cmocka_unit_test_setup_teardown(a_long_chain_is_cut_short, start, finish),
        cmocka_unit_test_setup_teardown(a_read_out_of_range_fails_the_model, start, finish),
        cmocka_unit_test_setup_teardown(a_missing_source_passes_through_but_misuse_fails, start,
                                        finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
