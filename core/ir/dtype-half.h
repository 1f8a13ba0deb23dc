/* Conversions between float and the two 16-bit float types, float16 and bfloat16. */
#ifndef CORE_IR_DTYPE_HALF_H
#define CORE_IR_DTYPE_HALF_H

#include <onnxpare/dtype.h>

void halves_to_floats(pare_dtype dtype, const void *halves, float *floats, size_t count);
/* Rounds to nearest, ties to even. */
void halves_from_floats(pare_dtype dtype, const float *floats, void *halves, size_t count);

#endif
