/* What is learned of the sizes of a model's inputs: that one is not zero, or equals others.
 *
 * An equation is solved for one atom, which then stands for a polynomial over plain symbols. So
 * what an atom stands for never leads back to it. Of one that cannot be solved, it may still
 * follow that a quotient is exact, or that two products are equal factor by factor.
 */
#include "dim/form.h"

/* A longer chain of symbols that stand for each other is followed in several steps. */
enum { LONGEST_CHAIN = 32 };

typedef bool atom_test_fn(const struct atom *atom);

static bool all_atoms(pare_dim dim, atom_test_fn *test)
{
    const struct pare_expression *expression = dim.private_expression;
    for (int i = 0; expression && i < expression->count; i++) {
        for (int j = 0; j < expression->terms[i].degree; j++) {
            if (!test(expression->terms[i].atoms[j]))
                return false;
        }
    }
    return expression != NULL;
}

/* Other symbols belong to values that a rewrite may change. */
static bool is_about_inputs(const struct atom *atom)
{
    if (atom_is_symbol(atom))
        return atom->lesson->is_input;
    return all_atoms(atom->a, is_about_inputs) && all_atoms(atom->b, is_about_inputs);
}

static pare_dim resolve(pare_dim dim, int steps);

static pare_dim resolve_atom(const struct atom *atom, int steps)
{
    struct lesson *lesson = atom->lesson;
    if (!pare_dim_is_known(lesson->value))
        return dim_of_atom(atom);

    pare_dim value = resolve(lesson->value, steps + 1);
    if (pare_dim_is_known(value))
        lesson->value = value;
    return value;
}

static pare_dim resolve(pare_dim dim, int steps)
{
    const struct pare_expression *expression = dim.private_expression;
    if (!expression || steps > LONGEST_CHAIN)
        return pare_dim_unknown();

    pare_dim sum = pare_dim_of(dim.private_number);
    for (int i = 0; i < expression->count; i++) {
        pare_dim product = pare_dim_of(expression->terms[i].coefficient);
        for (int j = 0; j < expression->terms[i].degree; j++)
            product = pare_dim_mul(product, resolve_atom(expression->terms[i].atoms[j], steps));
        sum = pare_dim_add(sum, product);
    }
    return sum;
}

static bool stands_for_itself(const struct atom *atom)
{
    return !pare_dim_is_known(atom->lesson->value);
}

static pare_dim as_learned(pare_dim dim)
{
    return all_atoms(dim, stands_for_itself) ? dim : resolve(dim, 0);
}

pare_dim dim_as_learned(pare_dim dim)
{
    pare_dim learned = as_learned(dim);
    return pare_dim_is_known(learned) ? learned : dim;
}

pare_dim dim_of_input_axis(pare_dim symbol)
{
    const struct atom *atom = dim_shifted_atom(symbol);
    if (atom)
        atom->lesson->is_input = true;
    return dim_as_learned(symbol);
}

/* What is not about the inputs may still hold atoms that are. */
static bool learn_nonzero_atom(const struct atom *atom)
{
    if (atom->range.low != 0 || atom->lesson->is_positive)
        return false;

    bool is_news = is_about_inputs(atom);
    atom->lesson->is_positive = is_news;
    if (atom->kind == ATOM_BROADCAST || atom->kind == ATOM_MIN || atom->kind == ATOM_QUOTIENT)
        is_news |= dim_learn_nonzero(atom->a);
    if (atom->kind == ATOM_BROADCAST || atom->kind == ATOM_MIN)
        is_news |= dim_learn_nonzero(atom->b);
    return is_news;
}

bool dim_learn_nonzero(pare_dim dim)
{
    dim = as_learned(dim);
    const struct pare_expression *expression = dim.private_expression;
    if (!expression || expression->count != 1 || dim.private_number != 0)
        return false;

    bool is_news = false;
    for (int i = 0; i < expression->terms[0].degree; i++)
        is_news |= learn_nonzero_atom(expression->terms[0].atoms[i]);
    return is_news;
}

/* What `atom` must be for `gap` to be zero. Unknown unless that is a plain size. */
static pare_dim solve(const struct polynomial *gap, const struct atom *atom)
{
    struct polynomial factor;
    struct polynomial rest;
    polynomial_split(gap, atom, &factor, &rest);
    pare_dim divisor = pare_dim_sub(pare_dim_of(0), dim_of_polynomial(&factor));
    if (pare_dim_equal(divisor, pare_dim_of(0)) != PARE_NO)
        return pare_dim_unknown();

    pare_dim value = dim_exact_quotient(dim_of_polynomial(&rest), divisor);
    bool is_plain = all_atoms(value, atom_is_symbol) && dim_range(value).low >= 0;
    return is_plain ? value : pare_dim_unknown();
}

/* Simple atoms stay, and of two symbols the one with a name or of the earlier input. */
static bool gives_way(const struct atom *atom, const struct atom *other)
{
    if (atom->weight != other->weight)
        return atom->weight > other->weight;
    return atom_compare(atom, other) > 0;
}

static void bind(const struct atom *atom, pare_dim value)
{
    atom->lesson->value = value;
    /* Each size that went into a broadcast is 1 or the result. */
    if (atom->kind == ATOM_BROADCAST) {
        dim_learn_equal(pare_dim_broadcast(value, atom->a), value);
        dim_learn_equal(pare_dim_broadcast(value, atom->b), value);
    }
}

static bool learn_solution(pare_dim difference)
{
    struct polynomial gap;
    polynomial_of_dim(&gap, as_learned(difference));
    const struct atom *solved = NULL;
    pare_dim solution = pare_dim_unknown();
    for (int i = 0; i < gap.count; i++) {
        for (int j = 0; j < gap.terms[i].degree; j++) {
            const struct atom *atom = gap.terms[i].atoms[j];
            if (solved && !gives_way(atom, solved))
                continue;
            pare_dim value = solve(&gap, atom);
            if (pare_dim_is_known(value)) {
                solved = atom;
                solution = value;
            }
        }
    }
    if (solved)
        bind(solved, solution);
    return solved != NULL;
}

/* The divisor is not constant. */
static struct lesson *lesson_of_divisor(pare_dim divisor)
{
    return divisor.private_expression->terms[0].atoms[0]->lesson;
}

pare_dim dim_learned_quotient(pare_dim a, pare_dim b)
{
    const struct atom *exact = lesson_of_divisor(b)->exact_quotient;
    if (!exact || !pare_dim_same(exact->b, b))
        return pare_dim_unknown();
    return pare_dim_mul(dim_exact_quotient(a, exact->a), dim_as_learned(dim_of_atom(exact)));
}

/* From `b * (a//b) = a`. One quotient is kept for a divisor: another replaces it only if that
 * divides it. */
static bool learn_exactness(pare_dim gap, const struct atom *atom)
{
    if (atom->kind != ATOM_QUOTIENT || pare_dim_is_constant(atom->b, NULL))
        return false;
    pare_dim remainder = pare_dim_sub(atom->a, pare_dim_mul(atom->b, dim_of_atom(atom)));
    if (pare_dim_equal(dim_exact_quotient(gap, remainder), pare_dim_of(0)) != PARE_NO)
        return false;

    struct lesson *lesson = lesson_of_divisor(atom->b);
    const struct atom *old = lesson->exact_quotient;
    if (old && (old == atom || !pare_dim_same(old->b, atom->b) ||
                !pare_dim_is_known(dim_exact_quotient(old->a, atom->a))))
        return false;
    lesson->exact_quotient = atom;
    return true;
}

/* A broadcast that is not 0 is at least each size that went into it. So if a product of
 * broadcasts equals a product of such sizes, none of them 0, each broadcast equals its size. */
static bool learn_factors(const struct term *large, const struct term *small)
{
    if (large->coefficient != -small->coefficient || large->degree != small->degree)
        return false;

    pare_dim partners[MAX_DEGREE] = {0};
    for (int i = 0; i < small->degree; i++) {
        pare_dim size = dim_of_atom(small->atoms[i]);
        int j = 0;
        for (; j < large->degree; j++) {
            pare_dim whole = dim_of_atom(large->atoms[j]);
            if (!pare_dim_is_known(partners[j]) && large->atoms[j]->range.low >= 0 &&
                (large->atoms[j] == small->atoms[i] || dim_is_broadcast_of(whole, size)))
                break;
        }
        if (j == large->degree || small->atoms[i]->range.low < 1)
            return false;
        partners[j] = size;
    }

    bool is_news = false;
    for (int j = 0; j < large->degree; j++)
        is_news |= learn_solution(pare_dim_sub(dim_of_atom(large->atoms[j]), partners[j]));
    return is_news;
}

static bool learn_zero(pare_dim difference)
{
    if (!all_atoms(difference, is_about_inputs))
        return false;

    if (learn_solution(difference))
        return true;

    struct polynomial gap;
    polynomial_of_dim(&gap, difference);
    bool is_news = false;
    for (int i = 0; i < gap.count; i++) {
        for (int j = 0; j < gap.terms[i].degree; j++)
            is_news |= learn_exactness(difference, gap.terms[i].atoms[j]);
    }
    return is_news || (gap.count == 2 && (learn_factors(&gap.terms[0], &gap.terms[1]) ||
                                          learn_factors(&gap.terms[1], &gap.terms[0])));
}

bool dim_learn_equal(pare_dim a, pare_dim b)
{
    if (dim_identical(a, b))
        return false;

    bool is_news = dim_range(a).low > 0 && dim_learn_nonzero(b);
    is_news |= dim_range(b).low > 0 && dim_learn_nonzero(a);
    is_news |= learn_zero(as_learned(pare_dim_sub(a, b)));
    return is_news;
}
