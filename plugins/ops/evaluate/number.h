/* Arithmetic on elements of every ordinary type, widened to 64 bits.
 *
 * Floats are computed as doubles and rounded once, when they are stored. Integers are exact,
 * and wrap to their type when they are stored, as they do in runtimes.
 */
#ifndef PLUGINS_OPS_EVALUATE_NUMBER_H
#define PLUGINS_OPS_EVALUATE_NUMBER_H

#include <onnxpare/dtype.h>

typedef union number {
    double real;
    int64_t integer;
    uint64_t bits; /* unsigned integers; also for signed arithmetic that may wrap */
} number;

/* The type that names the member: PARE_DOUBLE, PARE_INT64 or PARE_UINT64. */
pare_dtype wide_dtype(pare_dtype dtype);
number number_of(pare_dtype wide, int value);
bool number_is_nan(pare_dtype wide, number a);
bool number_is_less(pare_dtype wide, number a, number b);

/* A comparison gives 0 or 1, in the type of its operands. */
enum operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    MODULO,    /* with the sign of the divisor */
    REMAINDER, /* with the sign of the dividend */
    POWER,     /* of floats only */
    MAXIMUM,
    MINIMUM,
    SLOPE, /* a, or a * b where a is negative */
    EQUAL,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL,
    AND,
    OR,
    XOR,
    SHIFT_LEFT,
    SHIFT_RIGHT
};

/* Sets each a[i] to the result for it and b[i]. False where one is not defined for `dtype`. */
bool combine(enum operation operation, pare_dtype dtype, number *a, const number *b, size_t count);

#endif
