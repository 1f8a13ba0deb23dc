/* Dims: constants, sums, products and comparisons. */
#include "dim/form.h"

#include "base/table.h"

/* What every constant has for an expression. */
static const struct pare_expression no_terms = {0};

pare_dim pare_dim_of(int64_t number)
{
    return (pare_dim){&no_terms, number};
}

pare_dim pare_dim_unknown(void)
{
    return (pare_dim){NULL, 0};
}

bool pare_dim_is_known(pare_dim dim)
{
    return dim.private_expression != NULL;
}

bool pare_dim_is_constant(pare_dim dim, int64_t *number)
{
    if (dim.private_expression != &no_terms)
        return false;
    if (number)
        *number = dim.private_number;
    return true;
}

bool pare_dim_is(pare_dim dim, int64_t number)
{
    return dim_identical(dim, pare_dim_of(number));
}

bool dim_identical(pare_dim a, pare_dim b)
{
    return a.private_expression == b.private_expression && a.private_number == b.private_number;
}

bool pare_dim_same(pare_dim a, pare_dim b)
{
    return pare_dim_is_known(a) && dim_identical(a, b);
}

uint64_t pare_dim_hash(pare_dim dim)
{
    if (!pare_dim_is_known(dim))
        return 0;
    return hash_number(dim.private_expression->hash, (uint64_t)dim.private_number);
}

const char *pare_dim_name(pare_dim dim)
{
    const struct atom *atom = dim_shifted_atom(dim);
    return atom && dim.private_number == 0 ? atom->name : NULL;
}

static pare_dim work_out(pare_dim a, pare_dim b, enum arithmetic operation)
{
    struct polynomial x;
    struct polynomial y;
    polynomial_of_dim(&x, a);
    polynomial_of_dim(&y, b);
    if (operation != DIM_MULTIPLY) {
        polynomial_add_scaled(&x, &y, operation == DIM_ADD ? 1 : -1);
        return dim_interned(&x);
    }

    struct polynomial product;
    polynomial_clear(&product);
    polynomial_add_product(&product, &x, &y);
    return dim_interned(&product);
}

/* As in a polynomial, INT64_MIN counts as an overflow. */
static pare_dim work_out_numbers(int64_t a, int64_t b, enum arithmetic operation)
{
    int64_t result;
    bool overflows = false;
    if (operation == DIM_ADD)
        overflows = __builtin_add_overflow(a, b, &result);
    else if (operation == DIM_SUBTRACT)
        overflows = __builtin_sub_overflow(a, b, &result);
    else
        overflows = __builtin_mul_overflow(a, b, &result);
    overflows |= a == INT64_MIN || b == INT64_MIN || result == INT64_MIN;
    return overflows ? pare_dim_unknown() : pare_dim_of(result);
}

static pare_dim calculate(pare_dim a, pare_dim b, enum arithmetic operation)
{
    if (!pare_dim_is_known(a) || !pare_dim_is_known(b))
        return pare_dim_unknown();
    if (pare_dim_is_constant(a, NULL) && pare_dim_is_constant(b, NULL))
        return work_out_numbers(a.private_number, b.private_number, operation);

    struct recent_result *kept = dim_recent_result(a, b, operation);
    if (kept->operation != operation || !dim_identical(kept->a, a) || !dim_identical(kept->b, b))
        *kept = (struct recent_result){operation, a, b, work_out(a, b, operation)};
    return dim_settled(kept->result);
}

pare_dim pare_dim_add(pare_dim a, pare_dim b)
{
    return pare_dim_is(b, 0) ? a : calculate(a, b, DIM_ADD);
}

pare_dim pare_dim_sub(pare_dim a, pare_dim b)
{
    return pare_dim_is(b, 0) ? a : calculate(a, b, DIM_SUBTRACT);
}

pare_dim pare_dim_mul(pare_dim a, pare_dim b)
{
    if (pare_dim_is(a, 1) || pare_dim_is(b, 0))
        return b;
    if (pare_dim_is(b, 1) || pare_dim_is(a, 0))
        return a;
    return calculate(a, b, DIM_MULTIPLY);
}

pare_dim pare_dim_product(const pare_dim *dims, size_t count)
{
    pare_dim product = pare_dim_of(1);
    for (size_t i = 0; i < count; i++)
        product = pare_dim_mul(product, dims[i]);
    return product;
}

static pare_truth truth_of(bool fact)
{
    return fact ? PARE_YES : PARE_NO;
}

pare_truth pare_dim_at_most(pare_dim a, pare_dim b)
{
    if (!pare_dim_is_known(a) || !pare_dim_is_known(b))
        return PARE_MAYBE;
    if (a.private_expression == b.private_expression)
        return truth_of(a.private_number <= b.private_number);

    /* The ranges go first: a difference with INT64_MIN or INT64_MAX may overflow. */
    struct range x = dim_range(a);
    struct range y = dim_range(b);
    if (x.high <= y.low || pare_dim_is(b, INT64_MAX))
        return PARE_YES;
    if (x.low > y.high)
        return PARE_NO;

    struct range gap = dim_range(pare_dim_sub(b, a));
    if (gap.low >= 0)
        return PARE_YES;
    return gap.high < 0 ? PARE_NO : PARE_MAYBE;
}

pare_truth pare_dim_less(pare_dim a, pare_dim b)
{
    pare_truth opposite = pare_dim_at_most(b, a);
    return opposite == PARE_MAYBE ? PARE_MAYBE : truth_of(opposite == PARE_NO);
}

pare_truth pare_dim_equal(pare_dim a, pare_dim b)
{
    if (!pare_dim_is_known(a) || !pare_dim_is_known(b))
        return PARE_MAYBE;
    if (a.private_expression == b.private_expression)
        return truth_of(a.private_number == b.private_number);
    if (pare_dim_less(a, b) == PARE_YES || pare_dim_less(b, a) == PARE_YES)
        return PARE_NO;

    pare_dim gap = pare_dim_sub(a, b);
    if (pare_dim_is_constant(gap, NULL))
        return truth_of(gap.private_number == 0);
    /* As `2*n - 1` is odd, it is never zero. */
    return gap.private_number % dim_common_divisor(gap, 0) != 0 ? PARE_NO : PARE_MAYBE;
}
