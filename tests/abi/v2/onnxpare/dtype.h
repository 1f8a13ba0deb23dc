/* Element types, and conversions of runs of elements. */
#ifndef ONNXPARE_DTYPE_H
#define ONNXPARE_DTYPE_H

#include <onnxpare/base.h>

PARE_BEGIN_DECLS

/* The numbers are those of ONNX's TensorProto.DataType. */
typedef enum pare_dtype {
    PARE_UNDEFINED = 0,
    PARE_FLOAT = 1,
    PARE_UINT8 = 2,
    PARE_INT8 = 3,
    PARE_UINT16 = 4,
    PARE_INT16 = 5,
    PARE_INT32 = 6,
    PARE_INT64 = 7,
    PARE_STRING = 8,
    PARE_BOOL = 9,
    PARE_FLOAT16 = 10,
    PARE_DOUBLE = 11,
    PARE_UINT32 = 12,
    PARE_UINT64 = 13,
    PARE_COMPLEX64 = 14,
    PARE_COMPLEX128 = 15,
    PARE_BFLOAT16 = 16,
    PARE_FLOAT8E4M3FN = 17,
    PARE_FLOAT8E4M3FNUZ = 18,
    PARE_FLOAT8E5M2 = 19,
    PARE_FLOAT8E5M2FNUZ = 20,
    PARE_UINT4 = 21,
    PARE_INT4 = 22,
    PARE_FLOAT4E2M1 = 23,
    PARE_FLOAT8E8M0 = 24,
    PARE_UINT2 = 25,
    PARE_INT2 = 26,
#if PARE_ABI_VERSION >= 2
    PARE_FLOAT6E2M3 = 27,
    PARE_FLOAT6E3M2 = 28,
#endif
    PARE_DTYPE_RANGE = INT32_MAX /* a newer model may hold any number */
} pare_dtype;

/* A set of element types is a uint64_t with this bit for each. */
#define PARE_DTYPE_BIT(dtype) (UINT64_C(1) << (dtype))

/* The name in ONNX's text syntax, such as "float16"; "undefined" for a number with none. */
PARE_API const char *pare_dtype_name(pare_dtype dtype);
/* The type with such a name; else PARE_UNDEFINED. */
PARE_API pare_dtype pare_dtype_named(const char *name);
/* The width of an element; 0 for strings and for types that this release does not know. */
PARE_API size_t pare_dtype_bits(pare_dtype dtype);

/* float, double, float16 and bfloat16. */
PARE_API bool pare_dtype_is_float(pare_dtype dtype);
/* The signed and unsigned integers of 8 to 64 bits. */
PARE_API bool pare_dtype_is_integer(pare_dtype dtype);
PARE_API bool pare_dtype_is_unsigned(pare_dtype dtype);
/* The floats and integers above, and bool. */
PARE_API bool pare_dtype_is_ordinary(pare_dtype dtype);

/* Converts `count` elements between two ordinary types. Floats round to nearest, ties to even,
 * and overflow to infinity. Integers wrap. A float becomes an integer by truncation.
 * False when a type is not ordinary, or a float has no such integer. */
PARE_API bool pare_convert(pare_dtype from, const void *source, pare_dtype to, void *target,
                           size_t count);
/* The number as it reads after being stored in a float type. */
PARE_API double pare_dtype_round(pare_dtype dtype, double number);
/* The largest finite, and the smallest positive normal, number of a float type. */
PARE_API double pare_dtype_largest(pare_dtype dtype);
PARE_API double pare_dtype_smallest(pare_dtype dtype);

PARE_END_DECLS

#endif
