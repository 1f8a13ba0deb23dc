#include "ops/evaluate/minifloat.h"

#include <math.h>

/* Codes are given without their sign. Those above `largest` are not finite. */
struct minifloat {
    pare_dtype dtype;
    unsigned sign;
    int mantissa_bits;
    int bias;
    unsigned largest;
    unsigned infinity; /* 0 when there is none */
    unsigned nan;      /* likewise; the sign alone, in a type with no negative zero */
};

static const struct minifloat formats[] = {
    {PARE_FLOAT8E4M3FN, 0x80, 3, 7, 0x7E, 0, 0x7F},
    {PARE_FLOAT8E4M3FNUZ, 0x80, 3, 8, 0x7F, 0, 0x80},
    {PARE_FLOAT8E5M2, 0x80, 2, 15, 0x7B, 0x7C, 0x7F},
    {PARE_FLOAT8E5M2FNUZ, 0x80, 2, 16, 0x7F, 0, 0x80},
    {PARE_FLOAT6E2M3, 0x20, 3, 1, 0x1F, 0, 0},
    {PARE_FLOAT6E3M2, 0x20, 2, 3, 0x1F, 0, 0},
    {PARE_FLOAT4E2M1, 0x8, 1, 1, 0x7, 0, 0},
};

const struct minifloat *minifloat_of(pare_dtype dtype)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (formats[i].dtype == dtype)
            return &formats[i];
    }
    return NULL;
}

double minifloat_decode(const struct minifloat *format, unsigned code)
{
    double sign = code & format->sign ? -1 : 1;
    unsigned magnitude = code & (format->sign - 1);
    if (format->nan && code == format->nan)
        return NAN;
    if (magnitude > format->largest)
        return magnitude == format->infinity ? sign * INFINITY : NAN;

    unsigned one = 1U << format->mantissa_bits;
    int exponent = (int)(magnitude / one);
    unsigned significand = exponent == 0 ? magnitude : one + magnitude % one;
    int scale = (exponent == 0 ? 1 : exponent) - format->bias - format->mantissa_bits;
    return sign * ldexp(significand, scale);
}

/* The code that a finite magnitude would have if exponents had no upper end. */
static unsigned round_magnitude(const struct minifloat *format, double magnitude)
{
    int lowest = 1 - format->bias;
    int exponent = magnitude < ldexp(1, lowest) ? lowest : ilogb(magnitude);
    double significand = nearbyint(ldexp(magnitude, format->mantissa_bits - exponent));
    return ((unsigned)(exponent - lowest) << format->mantissa_bits) + (unsigned)significand;
}

bool minifloat_encode(const struct minifloat *format, double real, bool saturate, unsigned *code)
{
    unsigned sign = signbit(real) ? format->sign : 0;
    bool has_one_zero = format->nan == format->sign;
    if (isnan(real)) {
        *code = sign | format->nan;
        return format->nan != 0;
    }

    unsigned magnitude = isinf(real) ? format->largest + 1 : round_magnitude(format, fabs(real));
    if (magnitude <= format->largest)
        *code = magnitude == 0 && has_one_zero ? 0 : sign | magnitude;
    else if (saturate || !format->nan)
        *code = sign | format->largest;
    else
        *code = sign | (format->infinity ? format->infinity : format->nan);

    /* ONNX Runtime departs from the specification where only the rounding overflows. */
    bool overflows = magnitude > format->largest && !saturate && format->nan;
    return !overflows || ilogb(real) > ilogb(minifloat_decode(format, format->largest));
}
