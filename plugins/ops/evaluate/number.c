#include "ops/evaluate/number.h"

#include <math.h>

enum { LANES = 8 };

pare_dtype wide_dtype(pare_dtype dtype)
{
    if (pare_dtype_is_float(dtype))
        return PARE_DOUBLE;
    return pare_dtype_is_unsigned(dtype) ? PARE_UINT64 : PARE_INT64;
}

number number_of(pare_dtype wide, int value)
{
    return wide == PARE_DOUBLE ? (number){.real = value} : (number){.integer = value};
}

bool number_is_nan(pare_dtype wide, number a)
{
    return wide == PARE_DOUBLE && isnan(a.real);
}

bool number_is_less(pare_dtype wide, number a, number b)
{
    if (wide == PARE_DOUBLE)
        return a.real < b.real;
    return wide == PARE_INT64 ? a.integer < b.integer : a.bits < b.bits;
}

/* The remainder with the sign of the divisor, also where it is zero. */
static double floored_remainder(double a, double b)
{
    double rest = fmod(a, b);
    if (rest == 0)
        return copysign(0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

static bool combine_reals(enum operation operation, double a, double b, double *result)
{
    switch (operation) {
    case ADD: *result = a + b; return true;
    case SUBTRACT: *result = a - b; return true;
    case MULTIPLY: *result = a * b; return true;
    case DIVIDE: *result = a / b; return true;
    case MODULO: *result = floored_remainder(a, b); return true;
    case REMAINDER: *result = fmod(a, b); return true;
    case POWER: *result = pow(a, b); return true;
    case MAXIMUM: *result = a < b ? b : a; return !isunordered(a, b);
    case MINIMUM: *result = b < a ? b : a; return !isunordered(a, b);
    case SLOPE: *result = a < 0 ? a * b : a; return isfinite(b);
    case EQUAL: *result = a == b; return true;
    case LESS: *result = a < b; return true;
    case LESS_OR_EQUAL: *result = a <= b; return true;
    case GREATER: *result = a > b; return true;
    case GREATER_OR_EQUAL: *result = a >= b; return true;
    default: return false;
    }
}

static bool divide_integers(enum operation operation, pare_dtype dtype, number *a, number b)
{
    if (b.bits == 0)
        return false;
    if (pare_dtype_is_unsigned(dtype)) {
        a->bits = operation == DIVIDE ? a->bits / b.bits : a->bits % b.bits;
        return true;
    }

    number lowest = {.bits = UINT64_MAX << (pare_dtype_bits(dtype) - 1)};
    if (a->integer == lowest.integer && b.integer == -1)
        return false;
    a->integer = operation == DIVIDE ? a->integer / b.integer : a->integer % b.integer;
    if (operation == MODULO && a->integer != 0 && (a->integer < 0) != (b.integer < 0))
        a->integer += b.integer;
    return true;
}

/* ONNX Runtime takes an integer's remainder through doubles, which hold 53 bits. */
static bool fits_double(pare_dtype wide, number a)
{
    uint64_t magnitude = wide == PARE_INT64 && a.integer < 0 ? -a.bits : a.bits;
    return magnitude <= UINT64_C(1) << 53;
}

/* A negative distance is as one past the type's width: only the sign's copies are left. */
static uint64_t shift(enum operation operation, pare_dtype dtype, number a, number b)
{
    bool is_negative = !pare_dtype_is_unsigned(dtype) && a.integer < 0;
    uint64_t fill = operation == SHIFT_RIGHT && is_negative ? UINT64_MAX : 0;
    if (b.bits >= pare_dtype_bits(dtype))
        return fill;
    return operation == SHIFT_LEFT ? a.bits << b.bits : ((a.bits ^ fill) >> b.bits) ^ fill;
}

static bool combine_integers(enum operation operation, pare_dtype dtype, pare_dtype wide, number *a,
                             number b)
{
    bool less = number_is_less(wide, *a, b);
    bool greater = number_is_less(wide, b, *a);
    switch (operation) {
    case ADD: a->bits += b.bits; return true;
    case SUBTRACT: a->bits -= b.bits; return true;
    case MULTIPLY: a->bits *= b.bits; return true;
    case DIVIDE:
    case MODULO: return divide_integers(operation, dtype, a, b);
    case REMAINDER:
        return fits_double(wide, *a) && fits_double(wide, b) &&
               divide_integers(operation, dtype, a, b);
    case MAXIMUM: *a = less ? b : *a; return true;
    case MINIMUM: *a = greater ? b : *a; return true;
    case SLOPE: a->bits *= wide == PARE_INT64 && a->integer < 0 ? b.bits : 1; return true;
    case EQUAL: a->bits = a->bits == b.bits; return true;
    case LESS: a->bits = less; return true;
    case LESS_OR_EQUAL: a->bits = !greater; return true;
    case GREATER: a->bits = greater; return true;
    case GREATER_OR_EQUAL: a->bits = !less; return true;
    case AND: a->bits &= b.bits; return true;
    case OR: a->bits |= b.bits; return true;
    case XOR: a->bits ^= b.bits; return true;
    case SHIFT_LEFT:
    case SHIFT_RIGHT: a->bits = shift(operation, dtype, *a, b); return true;
    default: return false;
    }
}

/* The arithmetic of whole weights, in loops over a multiple of LANES, which compilers turn into
 * vector instructions. Returns how many elements it has done. */
static size_t combine_groups(enum operation operation, double *restrict a, const double *restrict b,
                             size_t count)
{
    size_t grouped = count - count % LANES;
    switch (operation) {
    case ADD:
        for (size_t i = 0; i < grouped; i++)
            a[i] += b[i];
        return grouped;
    case SUBTRACT:
        for (size_t i = 0; i < grouped; i++)
            a[i] -= b[i];
        return grouped;
    case MULTIPLY:
        for (size_t i = 0; i < grouped; i++)
            a[i] *= b[i];
        return grouped;
    case DIVIDE:
        for (size_t i = 0; i < grouped; i++)
            a[i] /= b[i];
        return grouped;
    default: return 0;
    }
}

bool combine(enum operation operation, pare_dtype dtype, number *a, const number *b, size_t count)
{
    pare_dtype wide = wide_dtype(dtype);
    size_t done = wide == PARE_DOUBLE ? combine_groups(operation, &a->real, &b->real, count) : 0;
    for (size_t i = done; i < count; i++) {
        bool defined = wide == PARE_DOUBLE
                           ? combine_reals(operation, a[i].real, b[i].real, &a[i].real)
                           : combine_integers(operation, dtype, wide, &a[i], b[i]);
        if (!defined)
            return false;
    }
    return true;
}
