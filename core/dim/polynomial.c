/* Arithmetic on polynomials over atoms. Overflow or excess size marks the result as failed. */
#include "dim/form.h"

#include <stdlib.h>
#include <string.h>

void polynomial_clear(struct polynomial *p)
{
    p->failed = false;
    p->count = 0;
}

void polynomial_of_dim(struct polynomial *p, pare_dim dim)
{
    const struct pare_expression *expression = dim.private_expression;
    polynomial_clear(p);
    if (!expression) {
        p->failed = true;
        return;
    }
    p->count = expression->count;
    memcpy(p->terms, expression->terms, (size_t)p->count * sizeof *p->terms);
    polynomial_add_term(p, &(struct term){.coefficient = dim.private_number});
}

static void merge_term(struct polynomial *p, int place, int64_t coefficient)
{
    struct term *term = &p->terms[place];
    p->failed |= __builtin_add_overflow(term->coefficient, coefficient, &term->coefficient);
    p->failed |= term->coefficient == INT64_MIN;
    if (term->coefficient != 0)
        return;
    p->count--;
    memmove(term, term + 1, (size_t)(p->count - place) * sizeof *term);
}

void polynomial_add_term(struct polynomial *p, const struct term *term)
{
    /* With no INT64_MIN among them, coefficients are safe to negate. */
    p->failed |= term->coefficient == INT64_MIN;
    if (p->failed || term->coefficient == 0)
        return;

    int place = 0;
    while (place < p->count && monomial_compare(&p->terms[place], term) < 0)
        place++;
    if (place < p->count && monomial_compare(&p->terms[place], term) == 0) {
        merge_term(p, place, term->coefficient);
        return;
    }
    if (p->count == MAX_TERMS) {
        p->failed = true;
        return;
    }
    memmove(p->terms + place + 1, p->terms + place, (size_t)(p->count - place) * sizeof *term);
    p->terms[place] = *term;
    p->count++;
}

static bool multiply_terms(const struct term *a, const struct term *b, struct term *product)
{
    *product = (struct term){.degree = a->degree + b->degree};
    if (product->degree > MAX_DEGREE)
        return false;

    int i = 0;
    int j = 0;
    for (int k = 0; k < product->degree; k++) {
        bool from_a =
            j == b->degree || (i < a->degree && atom_compare(a->atoms[i], b->atoms[j]) <= 0);
        product->atoms[k] = from_a ? a->atoms[i++] : b->atoms[j++];
    }
    return !__builtin_mul_overflow(a->coefficient, b->coefficient, &product->coefficient);
}

static bool divide_terms(const struct term *a, const struct term *b, struct term *quotient)
{
    *quotient = (struct term){.coefficient = a->coefficient / b->coefficient};
    int matched = 0;
    for (int i = 0; i < a->degree; i++) {
        if (matched < b->degree && a->atoms[i] == b->atoms[matched])
            matched++;
        else
            quotient->atoms[quotient->degree++] = a->atoms[i];
    }
    return matched == b->degree && a->coefficient % b->coefficient == 0;
}

static void add_multiple(struct polynomial *p, const struct polynomial *other,
                         const struct term *factor)
{
    p->failed |= other->failed;
    for (int i = 0; i < other->count && !p->failed; i++) {
        struct term product;
        p->failed = !multiply_terms(&other->terms[i], factor, &product);
        polynomial_add_term(p, &product);
    }
}

void polynomial_add_scaled(struct polynomial *p, const struct polynomial *other, int64_t factor)
{
    add_multiple(p, other, &(struct term){.coefficient = factor});
}

void polynomial_add_product(struct polynomial *p, const struct polynomial *a,
                            const struct polynomial *b)
{
    p->failed |= a->failed || b->failed;
    for (int i = 0; i < b->count; i++)
        add_multiple(p, a, &b->terms[i]);
}

void polynomial_split(const struct polynomial *p, const struct atom *atom,
                      struct polynomial *factor, struct polynomial *rest)
{
    const struct term divisor = {.coefficient = 1, .degree = 1, .atoms = {atom}};
    polynomial_clear(factor);
    polynomial_clear(rest);
    for (int i = 0; i < p->count; i++) {
        struct term quotient;
        if (divide_terms(&p->terms[i], &divisor, &quotient))
            polynomial_add_term(factor, &quotient);
        else
            polynomial_add_term(rest, &p->terms[i]);
    }
}

/* Long division. The order of terms is kept by multiplication, so each step gives a new term. */
pare_dim dim_exact_quotient(pare_dim a, pare_dim b)
{
    struct polynomial rest;
    struct polynomial divisor;
    struct polynomial quotient;
    polynomial_of_dim(&rest, a);
    polynomial_of_dim(&divisor, b);
    polynomial_clear(&quotient);
    if (divisor.failed || divisor.count == 0)
        return pare_dim_unknown();

    while (rest.count > 0 && !rest.failed && !quotient.failed) {
        struct term step;
        if (!divide_terms(&rest.terms[0], &divisor.terms[0], &step))
            return pare_dim_unknown();
        polynomial_add_term(&quotient, &step);
        step.coefficient = -step.coefficient;
        add_multiple(&rest, &divisor, &step);
    }
    return rest.failed ? pare_dim_unknown() : dim_of_polynomial(&quotient);
}

int64_t common_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        int64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return llabs(a);
}

int64_t dim_common_divisor(pare_dim dim, int64_t number)
{
    const struct pare_expression *expression = dim.private_expression;
    if (!expression || number == INT64_MIN)
        return 1;

    int64_t divisor = llabs(number);
    for (int i = 0; i < expression->count; i++)
        divisor = common_divisor(divisor, expression->terms[i].coefficient);
    return divisor;
}
