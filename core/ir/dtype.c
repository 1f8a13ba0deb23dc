/* What is known of each element type. */
#include <onnxpare/dtype.h>

#include <float.h>
#include <string.h>

enum family { OTHER, FLOAT, SIGNED, UNSIGNED };

struct facts {
    const char *name;
    size_t bits;
    enum family family;
    double largest;
    double smallest;
};

static const struct facts types[] = {
    [PARE_UNDEFINED] = {"undefined", 0, OTHER, 0, 0},
    [PARE_FLOAT] = {"float", 32, FLOAT, FLT_MAX, FLT_MIN},
    [PARE_UINT8] = {"uint8", 8, UNSIGNED, 0, 0},
    [PARE_INT8] = {"int8", 8, SIGNED, 0, 0},
    [PARE_UINT16] = {"uint16", 16, UNSIGNED, 0, 0},
    [PARE_INT16] = {"int16", 16, SIGNED, 0, 0},
    [PARE_INT32] = {"int32", 32, SIGNED, 0, 0},
    [PARE_INT64] = {"int64", 64, SIGNED, 0, 0},
    [PARE_STRING] = {"string", 0, OTHER, 0, 0},
    [PARE_BOOL] = {"bool", 8, OTHER, 0, 0},
    [PARE_FLOAT16] = {"float16", 16, FLOAT, 65504, 0x1p-14},
    [PARE_DOUBLE] = {"double", 64, FLOAT, DBL_MAX, DBL_MIN},
    [PARE_UINT32] = {"uint32", 32, UNSIGNED, 0, 0},
    [PARE_UINT64] = {"uint64", 64, UNSIGNED, 0, 0},
    [PARE_COMPLEX64] = {"complex64", 64, OTHER, 0, 0},
    [PARE_COMPLEX128] = {"complex128", 128, OTHER, 0, 0},
    [PARE_BFLOAT16] = {"bfloat16", 16, FLOAT, 0x1.FEp127, FLT_MIN},
    [PARE_FLOAT8E4M3FN] = {"float8e4m3fn", 8, OTHER, 0, 0},
    [PARE_FLOAT8E4M3FNUZ] = {"float8e4m3fnuz", 8, OTHER, 0, 0},
    [PARE_FLOAT8E5M2] = {"float8e5m2", 8, OTHER, 0, 0},
    [PARE_FLOAT8E5M2FNUZ] = {"float8e5m2fnuz", 8, OTHER, 0, 0},
    [PARE_UINT4] = {"uint4", 4, OTHER, 0, 0},
    [PARE_INT4] = {"int4", 4, OTHER, 0, 0},
    [PARE_FLOAT4E2M1] = {"float4e2m1", 4, OTHER, 0, 0},
    [PARE_FLOAT8E8M0] = {"float8e8m0", 8, OTHER, 0, 0},
    [PARE_UINT2] = {"uint2", 2, OTHER, 0, 0},
    [PARE_INT2] = {"int2", 2, OTHER, 0, 0},
    [PARE_FLOAT6E2M3] = {"float6e2m3", 6, OTHER, 0, 0},
    [PARE_FLOAT6E3M2] = {"float6e3m2", 6, OTHER, 0, 0},
};

enum { TYPE_COUNT = sizeof types / sizeof *types };

static const struct facts *facts_of(pare_dtype dtype)
{
    return &types[(size_t)dtype < TYPE_COUNT ? dtype : PARE_UNDEFINED];
}

const char *pare_dtype_name(pare_dtype dtype)
{
    return facts_of(dtype)->name;
}

pare_dtype pare_dtype_named(const char *name)
{
    for (size_t i = 0; name && i < TYPE_COUNT; i++)
        if (strcmp(types[i].name, name) == 0)
            return (pare_dtype)i;
    return PARE_UNDEFINED;
}

size_t pare_dtype_bits(pare_dtype dtype)
{
    return facts_of(dtype)->bits;
}

bool pare_dtype_is_float(pare_dtype dtype)
{
    return facts_of(dtype)->family == FLOAT;
}

bool pare_dtype_is_integer(pare_dtype dtype)
{
    return facts_of(dtype)->family == SIGNED || facts_of(dtype)->family == UNSIGNED;
}

bool pare_dtype_is_unsigned(pare_dtype dtype)
{
    return facts_of(dtype)->family == UNSIGNED;
}

bool pare_dtype_is_ordinary(pare_dtype dtype)
{
    return facts_of(dtype)->family != OTHER || dtype == PARE_BOOL;
}

double pare_dtype_round(pare_dtype dtype, double number)
{
    unsigned char stored[sizeof(double)];
    if (pare_dtype_is_float(dtype) && pare_convert(PARE_DOUBLE, &number, dtype, stored, 1))
        pare_convert(dtype, stored, PARE_DOUBLE, &number, 1);
    return number;
}

double pare_dtype_largest(pare_dtype dtype)
{
    return facts_of(dtype)->largest;
}

double pare_dtype_smallest(pare_dtype dtype)
{
    return facts_of(dtype)->smallest;
}
