/* The float types of 8, 6 and 4 bits. */
#ifndef PLUGINS_OPS_EVALUATE_MINIFLOAT_H
#define PLUGINS_OPS_EVALUATE_MINIFLOAT_H

#include <onnxpare/dtype.h>

struct minifloat;

/* NULL for any other type, and for float8e8m0, which has neither sign nor mantissa. */
const struct minifloat *minifloat_of(pare_dtype dtype);
double minifloat_decode(const struct minifloat *format, unsigned code);
/* Rounds to nearest, ties to even. False where implementations disagree on the result. */
bool minifloat_encode(const struct minifloat *format, double real, bool saturate, unsigned *code);

#endif
