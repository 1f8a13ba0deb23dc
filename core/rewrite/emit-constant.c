/* The operands of new nodes that text gives as numbers, lists or attributes. */
#include "rewrite/emit.h"

#include <math.h>

bool is_number_dtype(pare_dtype dtype)
{
    return pare_dtype_is_ordinary(dtype) && dtype != PARE_BOOL;
}

/* A float may be rounded, but not to zero or infinity. */
static bool can_hold(pare_dtype dtype, double number)
{
    uint64_t element;
    double stored;
    if (!pare_convert(PARE_DOUBLE, &number, dtype, &element, 1) ||
        !pare_convert(dtype, &element, PARE_DOUBLE, &stored, 1))
        return false;
    if (!pare_dtype_is_float(dtype))
        return stored == number;
    return (stored == 0) == (number == 0) && isinf(stored) == isinf(number);
}

static bool require_fit(pare_match *m, pare_dtype dtype, double number)
{
    bool fits = can_hold(dtype, number);
    if (!fits)
        match_obstruct(m, "%s cannot hold the number %g", pare_dtype_name(dtype), number);
    return fits;
}

static pare_value *emit_number(pare_match *m, double number, pare_dtype dtype)
{
    if (dtype != PARE_UNDEFINED)
        return require_fit(m, dtype, number) ? pare_new_scalar(m, dtype, number) : NULL;

    match_obstruct(m, "no operand tells the element type of %g; give it one, as in 1:float",
                   number);
    return NULL;
}

/* With PARE_UNDEFINED, the numbers keep their type. */
static pare_value *emit_numbers(pare_match *m, const pare_attribute *attribute, pare_dtype dtype)
{
    pare_attribute_kind kind = attribute->kind;
    bool has_ints = kind == PARE_ATTRIBUTE_INT || kind == PARE_ATTRIBUTE_INTS;
    pare_dtype own = has_ints ? PARE_INT64 : PARE_FLOAT;
    if (dtype == PARE_UNDEFINED)
        dtype = own;
    for (size_t i = 0; dtype != own && i < attribute->count; i++) {
        if (!require_fit(m, dtype, has_ints ? (double)attribute->ints[i] : attribute->floats[i]))
            return NULL;
    }

    int rank = kind == PARE_ATTRIBUTE_INTS || kind == PARE_ATTRIBUTE_FLOATS ? 1 : 0;
    int64_t length = (int64_t)attribute->count;
    const void *numbers = has_ints ? (const void *)attribute->ints : attribute->floats;
    return pare_new_constant(m, pare_tensor_from(m, dtype, rank, &length, own, numbers));
}

static pare_value *emit_attribute(pare_match *m, const struct term *term, pare_dtype asked,
                                  pare_dtype usual)
{
    const pare_attribute *attribute = read_reference(m, &term->reference);
    switch (pare_attribute_kind_of(attribute)) {
    case PARE_ATTRIBUTE_UNDEFINED:
        return NULL;
    case PARE_ATTRIBUTE_INTS:
        return emit_numbers(m, attribute, asked);
    case PARE_ATTRIBUTE_INT:
    case PARE_ATTRIBUTE_FLOAT:
    case PARE_ATTRIBUTE_FLOATS:
        return emit_numbers(m, attribute, asked != PARE_UNDEFINED ? asked : usual);
    case PARE_ATTRIBUTE_TENSOR:
        return pare_new_constant(m, attribute->tensors[0]);
    default:
        match_obstruct(m, "only numbers and tensors can be operands");
        return NULL;
    }
}

pare_value *emit_constant(pare_match *m, const struct term *term, pare_dtype usual)
{
    pare_dtype asked = term->dtypes ? (pare_dtype)__builtin_ctzll(term->dtypes) : PARE_UNDEFINED;
    if (term->kind == TERM_INTS)
        return pare_new_ints(m, term->ints->ints, term->ints->count);
    if (term->kind == TERM_REFERENCE)
        return emit_attribute(m, term, asked, usual);
    return emit_number(m, term->number, asked != PARE_UNDEFINED ? asked : usual);
}
