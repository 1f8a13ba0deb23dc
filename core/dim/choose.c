/* Dims that are one of two others: minimum, maximum and broadcast. */
#include "dim/form.h"

/* A broadcast of more different sizes is unknown. */
enum { MAX_SIZES = 12 };

/* min(min(x, y), b) = min(y, b) when b <= x. Unknown when `a` is no such minimum. */
static pare_dim tighten_minimum(pare_dim a, pare_dim b)
{
    const struct atom *atom = dim_shifted_atom(a);
    if (!atom || atom->kind != ATOM_MIN)
        return pare_dim_unknown();

    pare_dim x = pare_dim_add(atom->a, pare_dim_of(a.private_number));
    pare_dim y = pare_dim_add(atom->b, pare_dim_of(a.private_number));
    if (pare_dim_at_most(b, x) == PARE_YES)
        return pare_dim_min(y, b);
    if (pare_dim_at_most(b, y) == PARE_YES)
        return pare_dim_min(x, b);
    return pare_dim_unknown();
}

static pare_dim positive_terms(pare_dim dim)
{
    struct polynomial p;
    struct polynomial positive;
    polynomial_of_dim(&p, dim);
    polynomial_clear(&positive);
    positive.failed = p.failed;
    for (int i = 0; i < p.count; i++) {
        if (p.terms[i].coefficient > 0)
            polynomial_add_term(&positive, &p.terms[i]);
    }
    return dim_of_polynomial(&positive);
}

/* The operands of the atom share no term and no factor, and have no negative term. */
static pare_dim new_minimum(pare_dim a, pare_dim b)
{
    pare_dim gap = pare_dim_sub(a, b);
    pare_dim factor = pare_dim_of(dim_common_divisor(gap, gap.private_number));
    gap = dim_exact_quotient(gap, factor);
    pare_dim x = positive_terms(gap);
    pare_dim y = pare_dim_sub(x, gap);
    if (!pare_dim_is_known(y))
        return y;

    pare_dim atom =
        dim_compare(x, y) < 0 ? dim_of_operation(ATOM_MIN, x, y) : dim_of_operation(ATOM_MIN, y, x);
    return pare_dim_add(a, pare_dim_mul(factor, pare_dim_sub(atom, x)));
}

pare_dim pare_dim_min(pare_dim a, pare_dim b)
{
    if (pare_dim_at_most(a, b) == PARE_YES)
        return a;
    if (pare_dim_at_most(b, a) == PARE_YES)
        return b;

    pare_dim minimum = tighten_minimum(a, b);
    if (!pare_dim_is_known(minimum))
        minimum = tighten_minimum(b, a);
    return pare_dim_is_known(minimum) ? minimum : new_minimum(a, b);
}

pare_dim pare_dim_max(pare_dim a, pare_dim b)
{
    if (pare_dim_at_most(a, b) == PARE_YES)
        return b;
    if (pare_dim_at_most(b, a) == PARE_YES)
        return a;
    return pare_dim_sub(pare_dim_add(a, b), pare_dim_min(a, b));
}

/* The different sizes that go into a broadcast, in the order of dim_compare. */
struct sizes {
    pare_dim dims[2 * MAX_SIZES];
    int count;
};

static void add_size(struct sizes *sizes, pare_dim dim)
{
    for (int i = 0; i < sizes->count; i++) {
        if (pare_dim_same(sizes->dims[i], dim))
            return;
    }
    int place = sizes->count++;
    for (; place > 0 && dim_compare(sizes->dims[place - 1], dim) > 0; place--)
        sizes->dims[place] = sizes->dims[place - 1];
    sizes->dims[place] = dim;
}

static void collect_sizes(struct sizes *sizes, pare_dim dim)
{
    const struct atom *atom = dim_shifted_atom(dim);
    while (atom && atom->kind == ATOM_BROADCAST && dim.private_number == 0) {
        add_size(sizes, atom->b);
        dim = atom->a;
        atom = dim_shifted_atom(dim);
    }
    add_size(sizes, dim);
}

bool dim_is_broadcast_of(pare_dim whole, pare_dim size)
{
    struct sizes sizes = {.count = 0};
    collect_sizes(&sizes, whole);
    int count = sizes.count;
    add_size(&sizes, size);
    return sizes.count == count;
}

/* A broadcast gives `a` unless that is 1. So it always does when `b` is 1 whenever `a` is, as
 * with `n` and `min(n, 512)`. */
static bool prevails(pare_dim a, pare_dim b)
{
    if (pare_dim_equal(a, pare_dim_of(1)) == PARE_NO)
        return true;
    const struct atom *atom = dim_shifted_atom(a);
    if (!atom || a.private_number <= 1 - UNBOUNDED)
        return false;
    struct range range = dim_range_given(b, atom, 1 - a.private_number);
    return range.low == 1 && range.high == 1;
}

/* Drops each size over which one that is still there prevails. */
static void drop_weaker_sizes(struct sizes *sizes)
{
    for (int i = sizes->count - 1; i >= 0; i--) {
        bool weaker = false;
        for (int j = 0; j < sizes->count && !weaker; j++)
            weaker = j != i && prevails(sizes->dims[j], sizes->dims[i]);
        if (!weaker)
            continue;
        sizes->count--;
        for (int j = i; j < sizes->count; j++)
            sizes->dims[j] = sizes->dims[j + 1];
    }
}

pare_dim pare_dim_broadcast(pare_dim a, pare_dim b)
{
    if (pare_dim_is(b, 1) || dim_identical(a, b))
        return a;
    if (pare_dim_is(a, 1))
        return b;
    if (pare_dim_is_constant(a, NULL))
        return pare_dim_is_constant(b, NULL) ? pare_dim_unknown() : a;
    if (pare_dim_is_constant(b, NULL))
        return b;
    if (!pare_dim_is_known(a) || !pare_dim_is_known(b))
        return pare_dim_unknown();

    struct sizes sizes = {.count = 0};
    collect_sizes(&sizes, a);
    collect_sizes(&sizes, b);
    drop_weaker_sizes(&sizes);
    if (sizes.count > MAX_SIZES)
        return pare_dim_unknown();

    pare_dim result = sizes.dims[0];
    for (int i = 1; i < sizes.count; i++)
        result = dim_of_operation(ATOM_BROADCAST, result, sizes.dims[i]);
    return result;
}
