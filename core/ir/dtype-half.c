/* Conversions between float and the 16-bit float types.
 *
 * The plain code gives the same bits as x86's F16C instructions, NaNs included, so an output does
 * not depend on the processor.
 */
#include "ir/dtype-half.h"
#include "base/system.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    FLOAT_MAGNITUDE = 0x7FFFFFFF,
    FLOAT_INFINITY = 0x7F800000,
    FLOAT_QUIET = 0x00400000,
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7C00,
    HALF_QUIET = 0x0200,
    HALF_FRACTION = 0x03FF,
    EXTRA_FRACTION_BITS = 13,              /* what float has more than float16 */
    EXTRA_EXPONENT_BIAS = (127 - 15) << 23 /* likewise */
};

static uint32_t bits_of(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits)
{
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* Drops the low bits, rounding to nearest, ties to even. */
static uint32_t shift_rounding(uint32_t bits, int shift)
{
    uint32_t is_odd = bits >> shift & 1;
    return (bits + (1U << (shift - 1)) - 1 + is_odd) >> shift;
}

static float widen_float16(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & HALF_SIGN) << 16;
    uint32_t magnitude = half & (HALF_SIGN - 1);
    if (magnitude <= HALF_FRACTION)
        return float_of(sign | bits_of((float)magnitude * 0x1p-24F));

    uint32_t shifted = magnitude << EXTRA_FRACTION_BITS;
    if (magnitude < HALF_INFINITY)
        return float_of(sign | (shifted + EXTRA_EXPONENT_BIAS));
    uint32_t quiet = magnitude > HALF_INFINITY ? FLOAT_QUIET : 0;
    return float_of(sign | FLOAT_INFINITY | quiet | shifted);
}

static uint32_t narrow_magnitude(uint32_t magnitude)
{
    if (magnitude > FLOAT_INFINITY)
        return HALF_INFINITY | HALF_QUIET | (magnitude >> EXTRA_FRACTION_BITS & HALF_FRACTION);
    if (magnitude >= bits_of(0x1p16F))
        return HALF_INFINITY;
    if (magnitude >= bits_of(0x1p-14F))
        return shift_rounding(magnitude - EXTRA_EXPONENT_BIAS, EXTRA_FRACTION_BITS);
    /* Just above 0.5, floats are as far apart as float16's subnormals, so the sum rounds it. */
    return bits_of(float_of(magnitude) + 0.5F) - bits_of(0.5F);
}

static uint16_t narrow_float16(float number)
{
    uint32_t bits = bits_of(number);
    return (uint16_t)((bits >> 16 & HALF_SIGN) | narrow_magnitude(bits & FLOAT_MAGNITUDE));
}

static float widen_bfloat16(uint16_t half)
{
    return float_of((uint32_t)half << 16);
}

static uint16_t narrow_bfloat16(float number)
{
    uint32_t bits = bits_of(number);
    bool is_nan = (bits & FLOAT_MAGNITUDE) > FLOAT_INFINITY;
    return (uint16_t)(is_nan ? (bits | FLOAT_QUIET) >> 16 : shift_rounding(bits, 16));
}

/* These convert whole groups of eight elements, and return how many elements that is. A compiler
 * turns such loops into vector instructions. */

static size_t widen_bfloat16_groups(const uint16_t *restrict halves, float *restrict floats,
                                    size_t count)
{
    size_t grouped = count - count % 8;
    for (size_t i = 0; i < grouped; i++)
        floats[i] = widen_bfloat16(halves[i]);
    return grouped;
}

static size_t narrow_bfloat16_groups(const float *restrict floats, uint16_t *restrict halves,
                                     size_t count)
{
    size_t grouped = count - count % 8;
    for (size_t i = 0; i < grouped; i++)
        halves[i] = narrow_bfloat16(floats[i]);
    return grouped;
}

#ifdef __x86_64__
/* The same for float16. Not every compiler can ask for F16C, but each processor with AVX2 has it.
 */

__attribute__((target("f16c"))) static size_t widen_groups(const uint16_t *halves, float *floats,
                                                           size_t count)
{
    size_t done = 0;
    for (; done + 8 <= count; done += 8) {
        __m128i group = _mm_loadu_si128((const __m128i *)(halves + done));
        _mm256_storeu_ps(floats + done, _mm256_cvtph_ps(group));
    }
    return done;
}

__attribute__((target("f16c"))) static size_t narrow_groups(const float *floats, uint16_t *halves,
                                                            size_t count)
{
    size_t done = 0;
    for (; done + 8 <= count; done += 8) {
        __m128i group = _mm256_cvtps_ph(_mm256_loadu_ps(floats + done), _MM_FROUND_TO_NEAREST_INT);
        _mm_storeu_si128((__m128i *)(halves + done), group);
    }
    return done;
}
#endif

void halves_to_floats(pare_dtype dtype, const void *halves, float *floats, size_t count)
{
    const uint16_t *source = halves;
    size_t i = dtype == PARE_BFLOAT16 ? widen_bfloat16_groups(source, floats, count) : 0;
#ifdef __x86_64__
    if (dtype == PARE_FLOAT16 && has_wide_vectors())
        i = widen_groups(source, floats, count);
#endif
    for (; i < count; i++)
        floats[i] = dtype == PARE_FLOAT16 ? widen_float16(source[i]) : widen_bfloat16(source[i]);
}

void halves_from_floats(pare_dtype dtype, const float *floats, void *halves, size_t count)
{
    uint16_t *target = halves;
    size_t i = dtype == PARE_BFLOAT16 ? narrow_bfloat16_groups(floats, target, count) : 0;
#ifdef __x86_64__
    if (dtype == PARE_FLOAT16 && has_wide_vectors())
        i = narrow_groups(floats, target, count);
#endif
    for (; i < count; i++)
        target[i] = dtype == PARE_FLOAT16 ? narrow_float16(floats[i]) : narrow_bfloat16(floats[i]);
}
