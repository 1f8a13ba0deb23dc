/* Element types and the conversions between them. */
#include <onnxpare/dtype.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static uint16_t as_half(pare_dtype dtype, double number)
{
    uint16_t half;
    assert_true(pare_convert(PARE_DOUBLE, &number, dtype, &half, 1));
    return half;
}

static double from_half(pare_dtype dtype, uint16_t half)
{
    double number;
    assert_true(pare_convert(dtype, &half, PARE_DOUBLE, &number, 1));
    return number;
}

static void names_lead_back_to_their_types(void **state)
{
    (void)state;
    for (pare_dtype dtype = PARE_FLOAT; dtype <= PARE_INT2; dtype++)
        assert_int_equal(pare_dtype_named(pare_dtype_name(dtype)), dtype);
    assert_int_equal(pare_dtype_named("float33"), PARE_UNDEFINED);
    assert_string_equal(pare_dtype_name((pare_dtype)99), "undefined");
    assert_int_equal(pare_dtype_bits((pare_dtype)99), 0);
}

static void halves_have_their_standard_values(void **state)
{
    (void)state;
    assert_true(from_half(PARE_FLOAT16, 0x0001) == 0x1p-24);
    assert_true(from_half(PARE_FLOAT16, 0x0400) == pare_dtype_smallest(PARE_FLOAT16));
    assert_true(from_half(PARE_FLOAT16, 0xC000) == -2);
    assert_true(from_half(PARE_FLOAT16, 0x7BFF) == pare_dtype_largest(PARE_FLOAT16));
    assert_true(from_half(PARE_BFLOAT16, 0x3F80) == 1);
    assert_true(from_half(PARE_BFLOAT16, 0x7F7F) == pare_dtype_largest(PARE_BFLOAT16));
    assert_int_equal(as_half(PARE_FLOAT16, -0.0), 0x8000);
    assert_int_equal(as_half(PARE_FLOAT16, 65519.999), 0x7BFF);
    assert_int_equal(as_half(PARE_FLOAT16, 65520), 0x7C00);
    assert_int_equal(as_half(PARE_BFLOAT16, -1e300), 0xFF80);
    assert_true(isnan(pare_dtype_round(PARE_FLOAT16, NAN)));
    assert_true(isnan(pare_dtype_round(PARE_BFLOAT16, NAN)));
}

/* The doubles next to a tie are no floats, so rounding through a float would get them wrong. */
static void check_rounding(pare_dtype dtype, uint16_t largest)
{
    for (uint16_t low = 0; low < largest; low++) {
        uint16_t high = low + 1;
        double tie = (from_half(dtype, low) + from_half(dtype, high)) / 2;
        assert_int_equal(as_half(dtype, from_half(dtype, low)), low);
        assert_int_equal(as_half(dtype, nextafter(tie, 0)), low);
        assert_int_equal(as_half(dtype, tie), low % 2 == 0 ? low : high);
        assert_int_equal(as_half(dtype, nextafter(tie, INFINITY)), high);
    }
}

static void every_half_rounds_once_to_nearest_even(void **state)
{
    (void)state;
    check_rounding(PARE_FLOAT16, 0x7BFF);
    check_rounding(PARE_BFLOAT16, 0x7F7F);
}

static void a_run_converts_as_its_elements_do_alone(void **state)
{
    (void)state;
    enum { RUN = 16 };
    for (uint32_t first = 0; first <= UINT16_MAX; first += RUN) {
        uint16_t halves[RUN];
        uint32_t floats[RUN];
        for (uint32_t i = 0; i < RUN; i++) {
            halves[i] = (uint16_t)(first + i);
            floats[i] = (first + i) * 0x10001;
        }

        uint16_t narrowed[RUN];
        float widened[RUN];
        pare_convert(PARE_FLOAT, floats, PARE_FLOAT16, narrowed, RUN);
        pare_convert(PARE_FLOAT16, halves, PARE_FLOAT, widened, RUN);
        for (size_t i = 0; i < RUN; i++) {
            uint16_t half;
            float number;
            pare_convert(PARE_FLOAT, &floats[i], PARE_FLOAT16, &half, 1);
            pare_convert(PARE_FLOAT16, &halves[i], PARE_FLOAT, &number, 1);
            assert_int_equal(half, narrowed[i]);
            assert_memory_equal(&number, &widened[i], sizeof number);
        }
    }
}

static void large_integers_round_once(void **state)
{
    (void)state;
    int64_t above_tie = -((INT64_C(1) << 60) + (INT64_C(1) << 36) + 1);
    uint64_t largest = UINT64_MAX;
    float number;
    assert_true(pare_convert(PARE_INT64, &above_tie, PARE_FLOAT, &number, 1));
    assert_true(number == -0x1.000002p60F);
    assert_true(pare_convert(PARE_UINT64, &largest, PARE_FLOAT, &number, 1));
    assert_true(number == 0x1p64F);
}

static void integers_wrap_and_become_truth(void **state)
{
    (void)state;
    const int32_t numbers[] = {-1, 256, 0, 130};
    int8_t bytes[4];
    uint8_t truths[4];
    uint64_t wide[4];
    assert_true(pare_convert(PARE_INT32, numbers, PARE_INT8, bytes, 4));
    assert_memory_equal(bytes, ((int8_t[]){-1, 0, 0, -126}), sizeof bytes);
    assert_true(pare_convert(PARE_INT32, numbers, PARE_BOOL, truths, 4));
    assert_memory_equal(truths, ((uint8_t[]){1, 1, 0, 1}), sizeof truths);
    assert_true(pare_convert(PARE_INT8, bytes, PARE_UINT64, wide, 4));
    assert_true(wide[0] == UINT64_MAX);
}

static bool fits(double number, pare_dtype dtype)
{
    uint64_t integer;
    return pare_convert(PARE_DOUBLE, &number, dtype, &integer, 1);
}

static void floats_truncate_only_within_range(void **state)
{
    (void)state;
    int8_t bytes[3];
    assert_true(pare_convert(PARE_FLOAT, (float[]){-128.9F, 127.9F, -0.5F}, PARE_INT8, bytes, 3));
    assert_memory_equal(bytes, ((int8_t[]){-128, 127, 0}), sizeof bytes);
    assert_true(fits(-0.9, PARE_UINT8) && fits(-0x1p63, PARE_INT64) && fits(0x1p63, PARE_UINT64));
    assert_false(fits(128, PARE_INT8) || fits(-1, PARE_UINT8) || fits(0x1p63, PARE_INT64));
    assert_false(fits(NAN, PARE_INT32) || fits(INFINITY, PARE_UINT64) || fits(1, PARE_INT4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lead_back_to_their_types),
        cmocka_unit_test(halves_have_their_standard_values),
        cmocka_unit_test(every_half_rounds_once_to_nearest_even),
        cmocka_unit_test(a_run_converts_as_its_elements_do_alone),
        cmocka_unit_test(large_integers_round_once),
        cmocka_unit_test(integers_wrap_and_become_truth),
        cmocka_unit_test(floats_truncate_only_within_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
