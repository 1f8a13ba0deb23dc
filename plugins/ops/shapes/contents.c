/* Symbolic contents. */
#include "ops/shapes/contents.h"

/* Arithmetic on sizes is taken not to overflow 32 or 64 bits, unless sizes as small as this
 * would make it, as in a hash. */
enum { MODEST_SIZE = 32768 };

static bool can_have_contents(pare_dtype dtype)
{
    return dtype == PARE_BOOL || pare_dtype_is_integer(dtype);
}

int contents_span(const struct shape *shape, int64_t first, int64_t end)
{
    if (first < 0 || end > shape->rank || shape->rank < 0)
        return PARE_UNKNOWN;

    int count = 1;
    for (int64_t i = first; i < end; i++) {
        int64_t size;
        if (!pare_dim_is_constant(shape->dims[i], &size) || size < 0 || size > PARE_MAX_CONTENTS ||
            count * size > PARE_MAX_CONTENTS)
            return PARE_UNKNOWN;
        count *= (int)size;
    }
    return count;
}

bool contents_read(const pare_value *value, struct contents *contents)
{
    contents->count = PARE_UNKNOWN;
    if (!can_have_contents(pare_value_dtype(value)))
        return false;

    struct shape shape = shape_of_type(pare_value_type(value));
    contents->count = contents_span(&shape, 0, shape.rank);
    if (contents->count > 0 && pare_value_contents(value, contents->items) != contents->count) {
        for (int i = 0; i < contents->count; i++)
            contents->items[i] = pare_dim_unknown();
    }
    return contents->count >= 0;
}

static int source_index(const struct shape *from, const struct shape *shape,
                        const struct source_axis *sources, int index)
{
    int64_t found = 0;
    for (int i = shape->rank - 1; i >= 0; i--) {
        int length = contents_span(shape, i, i + 1);
        const struct source_axis *source = &sources[i];
        int64_t position = source->start + index % length * source->step;
        index /= length;
        if (position > 0) {
            position %= contents_span(from, source->axis, source->axis + 1);
            found += position * contents_span(from, source->axis + 1, from->rank);
        }
    }
    return (int)found;
}

struct contents contents_pick(const pare_value *value, const struct shape *shape,
                              const struct source_axis *sources)
{
    struct contents source;
    struct contents result = {.count = PARE_UNKNOWN};
    if (!contents_read(value, &source) || source.count == 0)
        return result;

    struct shape from = shape_of_type(pare_value_type(value));
    result.count = contents_span(shape, 0, shape->rank);
    for (int i = 0; i < result.count; i++)
        result.items[i] = source.items[source_index(&from, shape, sources, i)];
    return result;
}

struct contents contents_repeat(const pare_value *value, const struct shape *shape)
{
    struct source_axis sources[PARE_MAX_RANK] = {{0}};
    int rank = pare_value_rank(value);
    for (int i = 0; rank <= shape->rank && i < rank; i++)
        sources[shape->rank - rank + i] = (struct source_axis){.axis = i, .step = 1};
    return contents_pick(value, shape, sources);
}

pare_dim contents_fit(pare_dim number, pare_dtype dtype)
{
    if (!pare_dtype_is_integer(dtype))
        return dtype == PARE_BOOL ? number : pare_dim_unknown();

    size_t bits = pare_dtype_bits(dtype);
    bool is_unsigned = pare_dtype_is_unsigned(dtype);
    int64_t high = bits == 64 ? INT64_MAX : (INT64_C(1) << (is_unsigned ? bits : bits - 1)) - 1;
    int64_t low = is_unsigned ? 0 : -high - 1;
    int64_t largest_size = bits < 32 || is_unsigned ? PARE_MAX_SIZE : MODEST_SIZE;
    return pare_dim_stays_within(number, largest_size, low, high) ? number : pare_dim_unknown();
}

pare_dim contents_fit_double(pare_dim number)
{
    const int64_t limit = INT64_C(1) << 53;
    return pare_dim_stays_within(number, MODEST_SIZE, -limit, limit) ? number : pare_dim_unknown();
}

pare_status infer_filled(pare_inference *c, size_t output, pare_dtype dtype,
                         const struct shape *shape, const struct contents *contents)
{
    pare_status status = infer_shape(c, output, dtype, shape);
    if (status != PARE_OK || !can_have_contents(dtype) ||
        contents->count != contents_span(shape, 0, shape->rank))
        return status;

    bool tells_something = contents->count == 0;
    for (int i = 0; i < contents->count; i++)
        tells_something |= pare_dim_is_known(contents->items[i]);
    if (!tells_something)
        return PARE_OK;
    return pare_infer_contents(c, output, contents->items, (size_t)contents->count);
}

pare_status infer_reshaped(pare_inference *c, const pare_node *node, const struct shape *shape)
{
    struct contents contents;
    contents_read(pare_node_input(node, 0), &contents);
    return infer_filled(c, 0, dtype_of_input(node, 0), shape, &contents);
}
