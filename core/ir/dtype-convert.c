/* Conversions between the ordinary types, a block at a time.
 *
 * Floats pass through double and integers through 64 bits. Where that would round twice, the first
 * step rounds to odd, which leaves the second with the result of a single rounding.
 */
#include "ir/dtype-half.h"

#include <math.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tensors are used as ONNX stores them, which needs a little-endian processor"
#endif

/* Compilers turn a loop over a multiple of LANES into vector instructions. */
enum { LANES = 8, BLOCK = 256 };

static bool is_half(pare_dtype dtype)
{
    return dtype == PARE_FLOAT16 || dtype == PARE_BFLOAT16;
}

static uint64_t load_integer(pare_dtype dtype, const void *source, size_t i)
{
    switch (dtype) {
    case PARE_BOOL:
        return ((const uint8_t *)source)[i] != 0;
    case PARE_UINT8:
        return ((const uint8_t *)source)[i];
    case PARE_INT8:
        return (uint64_t)((const int8_t *)source)[i];
    case PARE_UINT16:
        return ((const uint16_t *)source)[i];
    case PARE_INT16:
        return (uint64_t)((const int16_t *)source)[i];
    case PARE_UINT32:
        return ((const uint32_t *)source)[i];
    case PARE_INT32:
        return (uint64_t)((const int32_t *)source)[i];
    default:
        return ((const uint64_t *)source)[i];
    }
}

static void store_integer(pare_dtype dtype, void *target, size_t i, uint64_t number)
{
    switch (dtype) {
    case PARE_BOOL:
        ((uint8_t *)target)[i] = number != 0;
        break;
    case PARE_UINT8:
    case PARE_INT8:
        ((uint8_t *)target)[i] = (uint8_t)number;
        break;
    case PARE_UINT16:
    case PARE_INT16:
        ((uint16_t *)target)[i] = (uint16_t)number;
        break;
    case PARE_UINT32:
    case PARE_INT32:
        ((uint32_t *)target)[i] = (uint32_t)number;
        break;
    default:
        ((uint64_t *)target)[i] = number;
    }
}

static float float_rounded_to_odd(double number)
{
    float nearest = (float)number;
    uint32_t bits;
    memcpy(&bits, &nearest, sizeof bits);
    if (nearest == number || isnan(number) || bits % 2 == 1)
        return nearest;
    return nextafterf(nearest, nearest < number ? INFINITY : -INFINITY);
}

/* The same without a branch, but only as far as floats are normal, which is enough for float16. */
static float normal_rounded_to_odd(double number)
{
    const uint64_t excess = (UINT64_C(1) << 29) - 1; /* the low bits that a float lacks */
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    bits = (bits | ((bits & excess) + excess)) & ~excess;
    memcpy(&number, &bits, sizeof number);
    return (float)number;
}

static void widen_floats(const float *restrict floats, double *restrict numbers, size_t count)
{
    size_t grouped = count - count % LANES;
    for (size_t i = 0; i < grouped; i++)
        numbers[i] = floats[i];
    for (size_t i = grouped; i < count; i++)
        numbers[i] = floats[i];
}

static void narrow_numbers(const double *restrict numbers, float *restrict floats, size_t count)
{
    size_t grouped = count - count % LANES;
    for (size_t i = 0; i < grouped; i++)
        floats[i] = (float)numbers[i];
    for (size_t i = grouped; i < count; i++)
        floats[i] = (float)numbers[i];
}

static void narrow_to_halves(const double *numbers, pare_dtype to, void *target, size_t count)
{
    float floats[BLOCK];
    size_t grouped = to == PARE_FLOAT16 ? count : 0;
    grouped -= grouped % LANES;
    for (size_t i = 0; i < grouped; i++)
        floats[i] = normal_rounded_to_odd(numbers[i]);
    for (size_t i = grouped; i < count; i++)
        floats[i] = float_rounded_to_odd(numbers[i]);
    halves_from_floats(to, floats, target, count);
}

static double integer_as_double(uint64_t number, bool is_signed, bool rounds_again)
{
    const uint64_t excess = 0x7FF; /* the low bits for which a double may have no room */
    bool is_negative = is_signed && number >> 63;
    uint64_t magnitude = is_negative ? -number : number;
    if (rounds_again && magnitude >> 53 && magnitude & excess)
        magnitude = (magnitude & ~excess) | (excess + 1);
    return is_negative ? -(double)magnitude : (double)magnitude;
}

static void load_numbers(pare_dtype from, const void *source, pare_dtype to, double *numbers,
                         size_t count)
{
    if (from == PARE_DOUBLE) {
        memcpy(numbers, source, count * sizeof *numbers);
    } else if (from == PARE_FLOAT) {
        widen_floats(source, numbers, count);
    } else if (is_half(from)) {
        float floats[BLOCK];
        halves_to_floats(from, source, floats, count);
        widen_floats(floats, numbers, count);
    } else {
        for (size_t i = 0; i < count; i++)
            numbers[i] = integer_as_double(load_integer(from, source, i), from != PARE_UINT64,
                                           to != PARE_DOUBLE);
    }
}

static bool store_truncated(const double *numbers, pare_dtype to, void *target, size_t count)
{
    bool is_unsigned = pare_dtype_is_unsigned(to);
    double limit = ldexp(1, (int)pare_dtype_bits(to) - (is_unsigned ? 0 : 1));
    double lowest = is_unsigned ? 0 : -limit;
    for (size_t i = 0; i < count; i++) {
        double whole = trunc(numbers[i]);
        if (isnan(whole) || whole < lowest || whole >= limit)
            return false;
        store_integer(to, target, i, whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole);
    }
    return true;
}

static bool store_numbers(const double *numbers, pare_dtype to, void *target, size_t count)
{
    if (to == PARE_DOUBLE) {
        memcpy(target, numbers, count * sizeof *numbers);
    } else if (to == PARE_FLOAT) {
        narrow_numbers(numbers, target, count);
    } else if (is_half(to)) {
        narrow_to_halves(numbers, to, target, count);
    } else if (to == PARE_BOOL) {
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)target)[i] = numbers[i] != 0;
    } else {
        return store_truncated(numbers, to, target, count);
    }
    return true;
}

static bool convert_through_double(pare_dtype from, const char *source, pare_dtype to, char *target,
                                   size_t count)
{
    size_t source_width = pare_dtype_bits(from) / 8;
    size_t target_width = pare_dtype_bits(to) / 8;
    for (size_t done = 0; done < count; done += BLOCK) {
        double numbers[BLOCK];
        size_t length = count - done < BLOCK ? count - done : BLOCK;
        load_numbers(from, source + done * source_width, to, numbers, length);
        if (!store_numbers(numbers, to, target + done * target_width, length))
            return false;
    }
    return true;
}

bool pare_convert(pare_dtype from, const void *source, pare_dtype to, void *target, size_t count)
{
    if (!pare_dtype_is_ordinary(from) || !pare_dtype_is_ordinary(to))
        return false;
    if (count == 0)
        return true;

    if (from == to)
        memmove(target, source, count * (pare_dtype_bits(to) / 8));
    else if (from == PARE_FLOAT && is_half(to))
        halves_from_floats(to, source, target, count);
    else if (is_half(from) && to == PARE_FLOAT)
        halves_to_floats(from, source, target, count);
    else if (pare_dtype_is_float(from) || pare_dtype_is_float(to))
        return convert_through_double(from, source, to, target, count);
    else
        for (size_t i = 0; i < count; i++)
            store_integer(to, target, i, load_integer(from, source, i));
    return true;
}
