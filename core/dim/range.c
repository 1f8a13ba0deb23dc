/* Bounds on dims, which decide all questions about them.
 *
 * Interval arithmetic gives a first bound. It cannot see that `n - n//2` is never negative, so
 * the outermost atom is then replaced by what bounds it, which lets terms cancel.
 */
#include "dim/form.h"

/* How many replacements may follow each other, and how many one bound may take in all. */
enum { MAX_NESTING = 8, MAX_STEPS = 40 };

/* What the ranges of atoms are worked out from, in place of the stored ones. */
struct assumption {
    int64_t largest_size;
    const struct atom *atom;
    int64_t number; /* the value of that atom */
};

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

int64_t floor_divide(int64_t a, int64_t b)
{
    bool inexact_and_negative = a % b != 0 && (a < 0) != (b < 0);
    return a / b - inexact_and_negative;
}

static struct range point(int64_t number)
{
    number = larger(number, -UNBOUNDED);
    return (struct range){number, number};
}

static int64_t add_lower_bounds(int64_t a, int64_t b)
{
    int64_t sum;
    if (a == -UNBOUNDED || b == -UNBOUNDED)
        return -UNBOUNDED;
    if (__builtin_add_overflow(a, b, &sum))
        return a < 0 ? -UNBOUNDED : UNBOUNDED;
    return larger(sum, -UNBOUNDED);
}

static struct range add_ranges(struct range a, struct range b)
{
    return (struct range){add_lower_bounds(a.low, b.low), -add_lower_bounds(-a.high, -b.high)};
}

static int64_t multiply_bounds(int64_t a, int64_t b)
{
    int64_t product;
    if (__builtin_mul_overflow(a, b, &product))
        return (a < 0) != (b < 0) ? -UNBOUNDED : UNBOUNDED;
    return larger(product, -UNBOUNDED);
}

static struct range multiply_ranges(struct range a, struct range b)
{
    const int64_t corners[] = {multiply_bounds(a.low, b.low), multiply_bounds(a.low, b.high),
                               multiply_bounds(a.high, b.low), multiply_bounds(a.high, b.high)};
    struct range range = point(corners[0]);
    for (int i = 1; i < 4; i++)
        range = (struct range){smaller(range.low, corners[i]), larger(range.high, corners[i])};
    return range;
}

static struct range divide_ranges(struct range a, struct range b)
{
    if (b.low < 0) {
        int64_t magnitude = larger(a.high, -a.low);
        return (struct range){-magnitude, magnitude};
    }
    int64_t least = larger(b.low, 1);
    int64_t most = larger(b.high, 1);
    struct range range = a;
    if (a.low != -UNBOUNDED)
        range.low = floor_divide(a.low, a.low < 0 ? least : most);
    if (a.high != UNBOUNDED)
        range.high = floor_divide(a.high, a.high < 0 ? most : least);
    return range;
}

static struct range operation_range(enum atom_kind kind, struct range a, struct range b)
{
    switch (kind) {
    case ATOM_QUOTIENT:
        return divide_ranges(a, b);
    case ATOM_REMAINDER:
        return (struct range){add_lower_bounds(1, smaller(b.low, -1)),
                              -add_lower_bounds(1, -larger(b.high, 1))};
    case ATOM_MIN:
        return (struct range){smaller(a.low, b.low), smaller(a.high, b.high)};
    default:
        return (struct range){larger(0, smaller(a.low, b.low)), larger(0, larger(a.high, b.high))};
    }
}

static struct range expression_range(const struct pare_expression *expression);

struct range dim_range(pare_dim dim)
{
    if (!dim.private_expression)
        return (struct range){-UNBOUNDED, UNBOUNDED};
    if (dim.private_expression->count == 0)
        return point(dim.private_number);
    return add_ranges(expression_range(dim.private_expression), point(dim.private_number));
}

struct range atom_range(const struct atom *atom)
{
    struct range range = {0, PARE_MAX_SIZE};
    if (!atom_is_symbol(atom))
        range = operation_range(atom->kind, dim_range(atom->a), dim_range(atom->b));
    if (atom->lesson->is_positive)
        range.low = larger(range.low, 1);
    return range;
}

static struct range assumed_range(pare_dim dim, const struct assumption *given);

static struct range assumed_atom_range(const struct atom *atom, const struct assumption *given)
{
    if (!given)
        return atom->range;
    if (atom == given->atom)
        return point(given->number);
    if (atom_is_symbol(atom))
        return (struct range){0, given->largest_size};
    return operation_range(atom->kind, assumed_range(atom->a, given),
                           assumed_range(atom->b, given));
}

static struct range interval(const struct term *terms, int count, const struct assumption *given)
{
    struct range sum = point(0);
    for (int i = 0; i < count; i++) {
        struct range product = point(terms[i].coefficient);
        for (int j = 0; j < terms[i].degree; j++)
            product = multiply_ranges(product, assumed_atom_range(terms[i].atoms[j], given));
        sum = add_ranges(sum, product);
    }
    return sum;
}

static struct range assumed_range(pare_dim dim, const struct assumption *given)
{
    const struct pare_expression *expression = dim.private_expression;
    if (!expression)
        return dim_range(dim);
    return add_ranges(interval(expression->terms, expression->count, given),
                      point(dim.private_number));
}

struct range dim_range_given(pare_dim dim, const struct atom *atom, int64_t number)
{
    return assumed_range(dim, &(struct assumption){PARE_MAX_SIZE, atom, number});
}

bool pare_dim_stays_within(pare_dim dim, int64_t largest_size, int64_t low, int64_t high)
{
    int64_t number;
    if (pare_dim_is_constant(dim, &number))
        return low <= number && number <= high;

    struct assumption given = {.largest_size = larger(largest_size, 0)};
    struct range assumed = assumed_range(dim, &given);
    struct range proved = dim_range(dim);
    return larger(assumed.low, proved.low) >= larger(low, 1 - UNBOUNDED) &&
           smaller(assumed.high, proved.high) <= smaller(high, UNBOUNDED - 1);
}

static bool is_replaceable(const struct atom *atom)
{
    if (atom->kind == ATOM_QUOTIENT)
        return pare_dim_is_constant(atom->b, NULL);
    return atom->kind == ATOM_MIN || atom->kind == ATOM_BROADCAST;
}

static const struct atom *outermost_atom(const struct polynomial *p)
{
    const struct atom *found = NULL;
    for (int i = 0; i < p->count; i++) {
        for (int j = 0; j < p->terms[i].degree; j++) {
            const struct atom *atom = p->terms[i].atoms[j];
            if (is_replaceable(atom) && (!found || atom->weight > found->weight))
                found = atom;
        }
    }
    return found;
}

/* The polynomial `atom * factor + rest`, during the search for its lower bound. */
struct search {
    struct polynomial factor;
    struct polynomial rest;
    int nesting;
    int *steps;
};

static int64_t lower_bound(const struct polynomial *p, int nesting, int *steps);

/* A lower bound of `(dim + shift) * factor + scale * rest`. */
static int64_t bound_with(const struct search *s, pare_dim dim, int64_t shift, int64_t scale)
{
    struct polynomial operand;
    struct polynomial p;
    polynomial_of_dim(&operand, dim);
    polynomial_add_term(&operand, &(struct term){.coefficient = shift});
    polynomial_clear(&p);
    polynomial_add_scaled(&p, &s->rest, scale);
    polynomial_add_product(&p, &operand, &s->factor);
    return lower_bound(&p, s->nesting + 1, s->steps);
}

/* For a positive constant c, `c * (a//c)` lies between `a - (c - 1)` and `a`. */
static int64_t bound_quotient(const struct search *s, const struct atom *atom, struct range factor)
{
    int64_t divisor = atom->b.private_number;
    if (factor.low < 0 && factor.high > 0)
        return -UNBOUNDED;
    int64_t scaled = bound_with(s, atom->a, factor.low < 0 ? 0 : 1 - divisor, divisor);
    return scaled == -UNBOUNDED ? scaled : -floor_divide(-scaled, divisor);
}

/* A minimum or a broadcast is one of its operands, and a minimum is at most either. */
static int64_t bound_choice(const struct search *s, const struct atom *atom, struct range factor)
{
    int64_t with_a = bound_with(s, atom->a, 0, 1);
    int64_t with_b = bound_with(s, atom->b, 0, 1);
    if (atom->kind == ATOM_MIN && factor.high <= 0)
        return larger(with_a, with_b);
    return smaller(with_a, with_b);
}

static int64_t lower_bound(const struct polynomial *p, int nesting, int *steps)
{
    if (p->failed)
        return -UNBOUNDED;
    int64_t plain = interval(p->terms, p->count, NULL).low;
    const struct atom *atom = outermost_atom(p);
    if (!atom || nesting == MAX_NESTING || *steps == MAX_STEPS)
        return plain;
    ++*steps;

    /* An initializer would clear all the room of both polynomials, which is most of the work. */
    struct search s;
    s.nesting = nesting;
    s.steps = steps;
    polynomial_split(p, atom, &s.factor, &s.rest);
    struct range factor = interval(s.factor.terms, s.factor.count, NULL);
    if (atom->kind == ATOM_QUOTIENT)
        return larger(plain, bound_quotient(&s, atom, factor));
    return larger(plain, bound_choice(&s, atom, factor));
}

static struct range polynomial_range(const struct polynomial *p)
{
    struct polynomial negated;
    polynomial_clear(&negated);
    polynomial_add_scaled(&negated, p, -1);

    int steps_down = 0;
    int steps_up = 0;
    return (struct range){lower_bound(p, 0, &steps_down), -lower_bound(&negated, 0, &steps_up)};
}

static void work_out_range(struct pare_expression *expression)
{
    struct polynomial p;
    polynomial_of_dim(&p, (pare_dim){expression, 0});
    expression->range = polynomial_range(&p);
    expression->has_range = true;
}

static struct range expression_range(const struct pare_expression *expression)
{
    if (!expression->has_range)
        work_out_range((struct pare_expression *)expression);
    return expression->range;
}
