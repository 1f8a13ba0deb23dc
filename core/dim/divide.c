/* Quotients and remainders of dims.
 *
 * In the normal form of `a//c`, for a constant c, the divisor is positive, no term of `a` is a
 * multiple of it, they share no factor, the first term is positive and the constant is below c.
 */
#include "dim/form.h"

static pare_dim negate(pare_dim dim)
{
    return pare_dim_sub(pare_dim_of(0), dim);
}

static pare_dim divide_by_number(pare_dim a, int64_t divisor);

/* (rest + b//d) // c = (d*rest + b) // (d*c). Unknown when `a` holds no such quotient. */
static pare_dim merge_quotients(pare_dim a, int64_t divisor)
{
    const struct pare_expression *expression = a.private_expression;
    for (int i = 0; i < expression->count; i++) {
        const struct term *term = &expression->terms[i];
        const struct atom *inner = term->atoms[0];
        if (term->degree != 1 || term->coefficient != 1 || inner->kind != ATOM_QUOTIENT ||
            !pare_dim_is_constant(inner->b, NULL))
            continue;

        pare_dim rest = pare_dim_sub(a, dim_of_atom(inner));
        pare_dim dividend = pare_dim_add(pare_dim_mul(rest, inner->b), inner->a);
        return pare_dim_floor_div(dividend, pare_dim_mul(inner->b, pare_dim_of(divisor)));
    }
    return pare_dim_unknown();
}

/* Divides a dim from which all multiples of the divisor have been taken. */
static pare_dim divide_rest(pare_dim a, int64_t divisor)
{
    if (!pare_dim_is_known(a))
        return a;
    if (pare_dim_is_constant(a, NULL))
        return pare_dim_of(floor_divide(a.private_number, divisor));
    if (a.private_expression->terms[0].coefficient < 0)
        return negate(divide_by_number(pare_dim_sub(pare_dim_of(divisor - 1), a), divisor));

    int64_t common = dim_common_divisor(a, divisor);
    if (common > 1)
        return divide_by_number(divide_by_number(a, common), divisor / common);

    pare_dim merged = merge_quotients(a, divisor);
    if (pare_dim_is_known(merged))
        return merged;
    return dim_of_operation(ATOM_QUOTIENT, a, pare_dim_of(divisor));
}

/* The divisor is positive. */
static pare_dim divide_by_number(pare_dim a, int64_t divisor)
{
    struct polynomial p;
    struct polynomial whole;
    struct polynomial rest;
    polynomial_of_dim(&p, a);
    polynomial_clear(&whole);
    polynomial_clear(&rest);
    if (p.failed)
        return pare_dim_unknown();

    for (int i = 0; i < p.count; i++) {
        struct term term = p.terms[i];
        int64_t remainder = term.coefficient % divisor;
        if (term.degree > 0 && remainder != 0) {
            polynomial_add_term(&rest, &term);
            continue;
        }
        term.coefficient = floor_divide(term.coefficient, divisor);
        polynomial_add_term(&whole, &term);
        term.coefficient = remainder < 0 ? remainder + divisor : remainder;
        polynomial_add_term(&rest, &term);
    }
    return pare_dim_add(dim_of_polynomial(&whole), divide_rest(dim_of_polynomial(&rest), divisor));
}

static bool cancel(pare_dim *a, pare_dim *b, pare_dim factor)
{
    pare_dim x = dim_exact_quotient(*a, factor);
    pare_dim y = dim_exact_quotient(*b, factor);
    if (!pare_dim_is_known(x) || !pare_dim_is_known(y))
        return false;
    *a = x;
    *b = y;
    return true;
}

/* No factor of a divisor is zero, so those that the dividend shares can go. */
static void cancel_common_factors(pare_dim *a, pare_dim *b)
{
    int64_t content = dim_common_divisor(*b, b->private_number);
    if (cancel(a, b, dim_exact_quotient(*b, pare_dim_of(content))))
        return;

    const struct term first = b->private_expression->terms[0];
    for (int i = 0; i < first.degree; i++)
        cancel(a, b, dim_of_atom(first.atoms[i]));

    cancel(a, b, pare_dim_of(common_divisor(content, dim_common_divisor(*a, a->private_number))));
}

pare_dim pare_dim_floor_div(pare_dim a, pare_dim b)
{
    if (!pare_dim_is_known(a) || !pare_dim_is_known(b))
        return pare_dim_unknown();
    if (!pare_dim_is_constant(b, NULL))
        cancel_common_factors(&a, &b);

    int64_t divisor;
    if (!pare_dim_is_constant(b, &divisor)) {
        pare_dim learned = dim_learned_quotient(a, b);
        return pare_dim_is_known(learned) ? learned : dim_of_operation(ATOM_QUOTIENT, a, b);
    }
    if (divisor == 0 || divisor == INT64_MIN)
        return pare_dim_unknown();
    if (divisor == 1)
        return a;
    return divisor < 0 ? divide_by_number(negate(a), -divisor) : divide_by_number(a, divisor);
}

pare_dim pare_dim_ceil_div(pare_dim a, pare_dim b)
{
    return negate(pare_dim_floor_div(negate(a), b));
}

pare_dim pare_dim_trunc_div(pare_dim a, pare_dim b)
{
    pare_dim quotient = dim_exact_quotient(a, b);
    if (pare_dim_is_known(quotient))
        return quotient;

    struct range divisor = dim_range(b);
    if (divisor.low < 0 && divisor.high > 0)
        return pare_dim_unknown();

    pare_dim magnitude = divisor.low < 0 ? negate(b) : b;
    pare_dim zero = pare_dim_of(0);
    quotient = pare_dim_sub(pare_dim_floor_div(pare_dim_max(a, zero), magnitude),
                            pare_dim_floor_div(pare_dim_max(negate(a), zero), magnitude));
    return divisor.low < 0 ? negate(quotient) : quotient;
}

pare_dim pare_dim_mod(pare_dim a, pare_dim b)
{
    if (pare_dim_is_constant(b, NULL))
        return pare_dim_sub(a, pare_dim_mul(b, pare_dim_floor_div(a, b)));
    if (pare_dim_is_known(dim_exact_quotient(a, b)))
        return pare_dim_of(0);
    if (dim_range(a).low >= 0 && pare_dim_less(a, b) == PARE_YES)
        return a;
    return dim_of_operation(ATOM_REMAINDER, a, b);
}
