/* Cast, CastLike and BitCast. Large results are lazy. */
#include "ops/evaluate/bit-stream.h"
#include "ops/evaluate/evaluation.h"
#include "ops/evaluate/minifloat.h"

#include <math.h>
#include <string.h>

enum { E8M0_BIAS = 127, E8M0_NAN = 255 };

struct conversion {
    pare_dtype from;
    pare_dtype to;
    bool saturates;
    bool takes_infinity;
    double round_up_from; /* for float8e8m0: the least mantissa in [1, 2) that rounds up */
};

static bool is_signed_narrow(pare_dtype dtype)
{
    return dtype == PARE_INT4 || dtype == PARE_INT2;
}

static bool is_narrow(pare_dtype dtype)
{
    return !pare_dtype_is_ordinary(dtype) && pare_dtype_bits(dtype) <= 8;
}

static double decode(pare_dtype dtype, unsigned code)
{
    const struct minifloat *format = minifloat_of(dtype);
    if (format)
        return minifloat_decode(format, code);
    if (dtype == PARE_FLOAT8E8M0)
        return code == E8M0_NAN ? NAN : ldexp(1, (int)code - E8M0_BIAS);

    double range = 1U << pare_dtype_bits(dtype);
    return is_signed_narrow(dtype) && code >= range / 2 ? code - range : code;
}

static bool encode_power_of_two(const struct conversion *conversion, double real, unsigned *code)
{
    if (!(real >= 0x1p-126 && real <= 0x1p127))
        return false;
    int exponent = ilogb(real);
    *code = exponent + E8M0_BIAS + (ldexp(real, -exponent) >= conversion->round_up_from);
    return true;
}

/* Runtimes disagree on how a fraction rounds, and on what is out of range. */
static bool encode_integer(pare_dtype dtype, double real, unsigned *code)
{
    unsigned range = 1U << pare_dtype_bits(dtype);
    double lowest = is_signed_narrow(dtype) ? range / -2.0 : 0;
    if (real != trunc(real) || real < lowest || real >= lowest + range)
        return false;
    *code = (unsigned)(int)real % range;
    return true;
}

static bool encode(const struct conversion *conversion, double real, unsigned *code)
{
    /* Runtimes go through a float, and a second rounding could change the result. */
    if (!isnan(real) && real != pare_dtype_round(PARE_FLOAT, real))
        return false;
    if (isinf(real) && !conversion->takes_infinity)
        return false;

    const struct minifloat *format = minifloat_of(conversion->to);
    if (format)
        return minifloat_encode(format, real, conversion->saturates, code);
    if (conversion->to == PARE_FLOAT8E8M0)
        return encode_power_of_two(conversion, real, code);
    return encode_integer(conversion->to, real, code);
}

/* A read must start at a byte, as every eighth element does. */
static bool read_reals(const struct chunk *chunk, pare_dtype dtype)
{
    if (!is_narrow(dtype))
        return read_chunk(chunk, 0, PARE_DOUBLE, chunk->a);

    size_t bits = pare_dtype_bits(dtype);
    size_t skipped = chunk->first % 8;
    unsigned char *bytes = (unsigned char *)chunk->b;
    if (!pare_tensor_read(chunk->sources[0], chunk->first - skipped, chunk->count + skipped, bytes))
        return false;
    for (size_t i = 0; i < chunk->count; i++)
        chunk->a[i].real = decode(dtype, read_code(bytes, skipped + i, bits));
    return true;
}

static bool write_reals(const struct chunk *chunk, const struct conversion *conversion)
{
    if (!is_narrow(conversion->to))
        return pare_convert(PARE_DOUBLE, chunk->a, conversion->to, chunk->out, chunk->count);

    size_t bits = pare_dtype_bits(conversion->to);
    unsigned char *bytes = memset(chunk->out, 0, (chunk->count * bits + 7) / 8);
    for (size_t i = 0; i < chunk->count; i++) {
        unsigned code = 0;
        if (!encode(conversion, chunk->a[i].real, &code))
            return false;
        write_code(bytes, i, bits, code);
    }
    return true;
}

static bool compute(const struct chunk *chunk)
{
    const struct conversion *conversion = chunk->context;
    return read_reals(chunk, conversion->from) && write_reals(chunk, conversion);
}

static struct conversion conversion_of(const struct evaluation *e)
{
    struct conversion conversion = {.from = pare_tensor_dtype(e->x),
                                    .to = e->dtype,
                                    .saturates = pare_node_int(e->node, "saturate", 1),
                                    .round_up_from = nextafter(1, 2)};
    if (attribute_is(e, "round_mode", "nearest"))
        conversion.round_up_from = 1.5;
    if (attribute_is(e, "round_mode", "down"))
        conversion.round_up_from = 2;

    /* Until opset 24, an infinity saturated to NaN in these two. Runtimes follow either rule. */
    bool has_changed = e->dtype == PARE_FLOAT8E4M3FNUZ || e->dtype == PARE_FLOAT8E5M2FNUZ;
    conversion.takes_infinity =
        !has_changed || !conversion.saturates || pare_node_opset(e->node) >= 24;
    return conversion;
}

static const pare_tensor *cast(struct evaluation *e)
{
    struct conversion conversion = conversion_of(e);
    pare_dtype from = conversion.from;
    pare_dtype to = conversion.to;
    if (!extents_equal(&e->input, &e->shape))
        return refuse_malformed(e);
    if (from == to)
        return e->x;
    if (!(pare_dtype_is_ordinary(from) || is_narrow(from)) ||
        !(pare_dtype_is_ordinary(to) || is_narrow(to)))
        return refuse(e, "it is not evaluated for this element type");

    bool truncates = pare_dtype_is_float(from) && pare_dtype_is_integer(to);
    if (!truncates && !is_narrow(from) && !is_narrow(to))
        return pare_tensor_cast(e->m, e->x, to);
    struct recipe recipe = {.compute = compute,
                            .sources = &e->x,
                            .source_count = 1,
                            .context = &conversion,
                            .context_size = sizeof conversion,
                            .may_be_undefined = !pare_dtype_is_float(to)};
    return spend(e, (double)e->count) ? derive(e, &recipe) : NULL;
}

static bool copy_bits(const struct chunk *chunk)
{
    return pare_tensor_read(chunk->sources[0], chunk->first, chunk->count, chunk->out);
}

static const pare_tensor *bit_cast(struct evaluation *e)
{
    if (pare_dtype_bits(pare_tensor_dtype(e->x)) != pare_dtype_bits(e->dtype) ||
        !extents_equal(&e->input, &e->shape))
        return refuse_malformed(e);
    if (e->dtype == PARE_BOOL || pare_dtype_bits(e->dtype) > 64)
        return refuse(e, "it is not evaluated for this element type");
    return derive(e, &(struct recipe){.compute = copy_bits, .sources = &e->x, .source_count = 1});
}

const struct evaluator cast_evaluators[] = {
    {"BitCast", 1, .evaluate = bit_cast},
    {"Cast CastLike", 1, .evaluate = cast},
    {0},
};
