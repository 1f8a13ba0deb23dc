/* The normal form of dims, shared by the files of the dim algebra.
 *
 * A dim is a polynomial over atoms, with integer coefficients. Its constant term is kept in the
 * pare_dim itself, and the rest is an interned expression. A maximum, and a remainder by a
 * constant, have no atom: they are written with a minimum and a quotient, so that the many ways
 * in which exporters pad and slice meet in one form.
 */
#ifndef CORE_DIM_FORM_H
#define CORE_DIM_FORM_H

#include "dim/dim.h"

/* Past these limits a dim is unknown. They also bound every recursion over dims. */
enum { MAX_DEGREE = 6, MAX_TERMS = 24, MAX_WEIGHT = 200 };

/* As an end of a range, this or its negation means that there is no bound on that side. */
#define UNBOUNDED INT64_MAX

struct range {
    int64_t low;
    int64_t high;
};

enum atom_kind { ATOM_NAMED, ATOM_AXIS, ATOM_QUOTIENT, ATOM_REMAINDER, ATOM_MIN, ATOM_BROADCAST };

/* What has been learned of an atom; see learn.c. */
struct lesson {
    bool is_input; /* it is the symbol of an axis of one of the model's inputs */
    bool is_positive;
    pare_dim value;                    /* what it stands for, if that is known */
    const struct atom *exact_quotient; /* one with no remainder, whose divisor starts with it */
};

struct atom {
    enum atom_kind kind;
    int depth;
    const char *name; /* of ATOM_NAMED */
    pare_dim a, b;    /* the operands; for ATOM_AXIS, the value's id and the axis */
    uint64_t hash;
    struct range range;
    bool is_affected; /* the last update of ranges changed its own, or one within it */
    int weight;       /* how many atoms it takes to write this one out */
    struct dim_pool *pool;
    struct lesson *lesson;
};

/* Its atoms are in the order of atom_compare; a power repeats one. */
struct term {
    int64_t coefficient;
    int degree;
    const struct atom *atoms[MAX_DEGREE];
};

struct pare_expression {
    struct pare_expression *next; /* the one that was interned after it */
    uint64_t hash;
    struct range range; /* ask dim_range, which works it out when it is first needed */
    bool has_range;
    bool is_affected; /* as one of its atoms is */
    int depth;
    int weight;
    int count;
    struct term terms[];
};

/* A polynomial being worked on. Terms of higher degree come first; none is zero. */
struct polynomial {
    bool failed; /* it stands for an unknown dim */
    int count;
    struct term terms[MAX_TERMS];
};

enum arithmetic { DIM_ADD, DIM_SUBTRACT, DIM_MULTIPLY };

/* The layers of a model do the same arithmetic again and again, so some results are kept. */
struct recent_result {
    enum arithmetic operation;
    pare_dim a, b;
    pare_dim result; /* interned but not settled, so that learning does not outdate it */
};

/* pool.c */

bool atom_is_symbol(const struct atom *atom);
/* Total orders that depend on nothing but structure and names. */
int atom_compare(const struct atom *a, const struct atom *b);
int monomial_compare(const struct term *a, const struct term *b);
int dim_compare(pare_dim a, pare_dim b);

/* A polynomial becomes a dim in two steps. The second goes by the ranges as they are now: it gives
 * a constant for a dim that has only one value. */
pare_dim dim_interned(const struct polynomial *p);
pare_dim dim_settled(pare_dim dim);
pare_dim dim_of_polynomial(const struct polynomial *p);
/* Where this result would be kept. Both dims are known, and one is not constant. */
struct recent_result *dim_recent_result(pare_dim a, pare_dim b, enum arithmetic operation);
/* `key` is an interned atom, or one with its hash and range still to be filled in. */
pare_dim dim_of_atom(const struct atom *key);
/* The atom as it is, or what it is learned to be. One of the operands is not constant. */
pare_dim dim_of_operation(enum atom_kind kind, pare_dim a, pare_dim b);
/* The atom of a dim that is one atom plus a constant; else NULL. */
const struct atom *dim_shifted_atom(pare_dim dim);

/* choose.c */

/* Whether `size` is one of the sizes that went into the broadcast `whole`. */
bool dim_is_broadcast_of(pare_dim whole, pare_dim size);

/* learn.c */

/* The dim with each atom replaced by what it is learned to be. */
pare_dim dim_as_learned(pare_dim dim);
/* a / b as a multiple of another quotient, which is learned to be exact; else unknown. */
pare_dim dim_learned_quotient(pare_dim a, pare_dim b);

/* polynomial.c */

void polynomial_clear(struct polynomial *p);
void polynomial_of_dim(struct polynomial *p, pare_dim dim);
void polynomial_add_term(struct polynomial *p, const struct term *term);
/* Adds `factor` times `other` to `p`. */
void polynomial_add_scaled(struct polynomial *p, const struct polynomial *other, int64_t factor);
void polynomial_add_product(struct polynomial *p, const struct polynomial *a,
                            const struct polynomial *b);
/* Finds `factor` and `rest` such that p = atom * factor + rest. */
void polynomial_split(const struct polynomial *p, const struct atom *atom,
                      struct polynomial *factor, struct polynomial *rest);
/* a / b if b divides a as a polynomial; else unknown. */
pare_dim dim_exact_quotient(pare_dim a, pare_dim b);
/* The greatest common divisor. Neither number is INT64_MIN. */
int64_t common_divisor(int64_t a, int64_t b);
/* The greatest common divisor of `number` and the coefficients of the terms with atoms. */
int64_t dim_common_divisor(pare_dim dim, int64_t number);

/* range.c */

/* `b` is not zero, and the quotient fits. */
int64_t floor_divide(int64_t a, int64_t b);
struct range dim_range(pare_dim dim);
struct range atom_range(const struct atom *atom);
/* The range of a dim in the runs in which `atom` is `number`. */
struct range dim_range_given(pare_dim dim, const struct atom *atom, int64_t number);

#endif
