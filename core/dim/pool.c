/* Interning and ordering of atoms and expressions. */
#include "dim/form.h"

#include "base/table.h"

#include <string.h>

enum { RECENT_RESULTS = 2048 };

struct dim_pool {
    struct arena *arena;
    struct table atoms;
    struct table expressions;
    struct pare_expression *oldest;
    struct pare_expression *newest;
    struct recent_result recent[RECENT_RESULTS];
};

/* The terms of a polynomial that have atoms. */
struct term_list {
    const struct term *terms;
    int count;
};

struct dim_pool *dim_pool_new(struct arena *arena)
{
    struct dim_pool *pool = arena_alloc(arena, sizeof *pool);
    if (pool)
        pool->arena = arena;
    return pool;
}

void dim_pool_free(struct dim_pool *pool)
{
    if (!pool)
        return;
    table_free(&pool->atoms);
    table_free(&pool->expressions);
}

static int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

bool atom_is_symbol(const struct atom *atom)
{
    return atom->kind == ATOM_NAMED || atom->kind == ATOM_AXIS;
}

int atom_compare(const struct atom *a, const struct atom *b)
{
    if (a == b)
        return 0;
    if (a->kind != b->kind)
        return compare_numbers(a->kind, b->kind);
    if (a->kind == ATOM_NAMED)
        return strcmp(a->name, b->name);

    int order = dim_compare(a->a, b->a);
    if (order == 0)
        order = dim_compare(a->b, b->b);
    return order != 0 ? order : compare_numbers(a->depth, b->depth);
}

int monomial_compare(const struct term *a, const struct term *b)
{
    int order = compare_numbers(b->degree, a->degree);
    for (int i = 0; order == 0 && i < a->degree; i++)
        order = atom_compare(a->atoms[i], b->atoms[i]);
    return order;
}

static int compare_terms(const struct term *a, const struct term *b, int count)
{
    int order = 0;
    for (int i = 0; order == 0 && i < count; i++) {
        order = monomial_compare(&a[i], &b[i]);
        if (order == 0)
            order = compare_numbers(a[i].coefficient, b[i].coefficient);
    }
    return order;
}

int dim_compare(pare_dim a, pare_dim b)
{
    const struct pare_expression *x = a.private_expression;
    const struct pare_expression *y = b.private_expression;
    if (x == y)
        return compare_numbers(a.private_number, b.private_number);
    if (x->count != y->count)
        return compare_numbers(y->count, x->count);
    return compare_terms(x->terms, y->terms, x->count);
}

static bool expression_matches(const void *item, const void *key)
{
    const struct pare_expression *expression = item;
    const struct term_list *list = key;
    return expression->count == list->count &&
           compare_terms(expression->terms, list->terms, list->count) == 0;
}

static bool atom_matches(const void *item, const void *key)
{
    return atom_compare(item, key) == 0;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static void summarize(struct pare_expression *summary, struct term_list list)
{
    summary->count = list.count;
    for (int i = 0; i < list.count; i++) {
        const struct term *term = &list.terms[i];
        summary->hash = hash_number(summary->hash, (uint64_t)term->coefficient);
        for (int j = 0; j < term->degree; j++) {
            summary->hash = hash_number(summary->hash, term->atoms[j]->hash);
            summary->weight += term->atoms[j]->weight;
            summary->depth = larger(summary->depth, term->atoms[j]->depth);
        }
    }
}

static bool remember(struct dim_pool *pool, struct table *table, uint64_t hash, void *item)
{
    if (item && table_add(table, hash, item))
        return true;
    pool->arena->failed = true;
    return false;
}

static const struct pare_expression *intern_expression(struct term_list list)
{
    struct dim_pool *pool = list.terms[0].atoms[0]->pool;
    struct pare_expression summary = {0};
    summarize(&summary, list);
    if (summary.weight > MAX_WEIGHT)
        return NULL;
    struct pare_expression *expression =
        table_find(&pool->expressions, summary.hash, expression_matches, &list);
    if (expression)
        return expression;

    size_t bytes = (size_t)list.count * sizeof *list.terms;
    expression = arena_alloc(pool->arena, sizeof *expression + bytes);
    if (!remember(pool, &pool->expressions, summary.hash, expression))
        return NULL;
    *expression = summary;
    memcpy(expression->terms, list.terms, bytes);

    *(pool->newest ? &pool->newest->next : &pool->oldest) = expression;
    pool->newest = expression;
    return expression;
}

pare_dim dim_interned(const struct polynomial *p)
{
    if (p->failed)
        return pare_dim_unknown();

    struct term_list list = {p->terms, p->count};
    int64_t constant = 0;
    if (list.count > 0 && list.terms[list.count - 1].degree == 0)
        constant = list.terms[--list.count].coefficient;
    if (list.count == 0)
        return pare_dim_of(constant);

    const struct pare_expression *expression = intern_expression(list);
    return expression ? (pare_dim){expression, constant} : pare_dim_unknown();
}

pare_dim dim_settled(pare_dim dim)
{
    if (!dim.private_expression || dim.private_expression->count == 0)
        return dim;

    struct range range = dim_range(dim);
    if (range.low == UNBOUNDED || range.high == -UNBOUNDED)
        return pare_dim_unknown();
    return range.low == range.high ? pare_dim_of(range.low) : dim;
}

pare_dim dim_of_polynomial(const struct polynomial *p)
{
    return dim_settled(dim_interned(p));
}

struct recent_result *dim_recent_result(pare_dim a, pare_dim b, enum arithmetic operation)
{
    const struct pare_expression *x = a.private_expression;
    const struct pare_expression *y = b.private_expression;
    struct dim_pool *pool = (x->count > 0 ? x : y)->terms[0].atoms[0]->pool;
    uint64_t hash = hash_number(pare_dim_hash(a) + operation, pare_dim_hash(b));
    return &pool->recent[hash % RECENT_RESULTS];
}

static const struct atom *intern_atom(const struct atom *key)
{
    struct dim_pool *pool = key->pool;
    uint64_t hash = hash_number(key->name ? hash_text(0, key->name) : 0, key->kind);
    hash = hash_number(hash_number(hash, pare_dim_hash(key->a)), pare_dim_hash(key->b));
    struct atom *atom = table_find(&pool->atoms, hash, atom_matches, key);
    if (atom)
        return atom;

    const char *name = key->name ? arena_text(pool->arena, key->name) : NULL;
    struct lesson *lesson = arena_alloc(pool->arena, sizeof *lesson);
    if (!lesson || (key->name && !name))
        return NULL;
    atom = arena_copy(pool->arena, key, sizeof *key);
    if (!remember(pool, &pool->atoms, hash, atom))
        return NULL;
    atom->name = name;
    atom->hash = hash;
    atom->lesson = lesson;
    atom->range = atom_range(atom);
    return atom;
}

pare_dim dim_of_atom(const struct atom *key)
{
    const struct atom *atom = key->pool ? intern_atom(key) : NULL;
    if (!atom)
        return pare_dim_unknown();

    struct polynomial p;
    polynomial_clear(&p);
    polynomial_add_term(&p, &(struct term){.coefficient = 1, .degree = 1, .atoms = {atom}});
    return dim_of_polynomial(&p);
}

pare_dim dim_named(struct dim_pool *pool, const char *name)
{
    if (!name)
        return pare_dim_unknown();
    return dim_of_atom(&(struct atom){.kind = ATOM_NAMED, .name = name, .weight = 1, .pool = pool});
}

pare_dim dim_of_axis(struct dim_pool *pool, size_t value_id, int axis, int depth)
{
    return dim_of_atom(&(struct atom){.kind = ATOM_AXIS,
                                      .depth = depth,
                                      .a = pare_dim_of((int64_t)value_id),
                                      .b = pare_dim_of(axis),
                                      .weight = 1,
                                      .pool = pool});
}

pare_dim dim_of_operation(enum atom_kind kind, pare_dim a, pare_dim b)
{
    const struct pare_expression *x = a.private_expression;
    const struct pare_expression *y = b.private_expression;
    if (!x || !y || x->count + y->count == 0)
        return pare_dim_unknown();

    const struct pare_expression *symbolic = x->count > 0 ? x : y;
    pare_dim dim = dim_of_atom(&(struct atom){.kind = kind,
                                              .depth = larger(x->depth, y->depth),
                                              .a = a,
                                              .b = b,
                                              .weight = 1 + x->weight + y->weight,
                                              .pool = symbolic->terms[0].atoms[0]->pool});
    return dim_as_learned(dim);
}

const struct atom *dim_shifted_atom(pare_dim dim)
{
    const struct pare_expression *expression = dim.private_expression;
    if (!expression || expression->count != 1)
        return NULL;
    const struct term *term = &expression->terms[0];
    return term->coefficient == 1 && term->degree == 1 ? term->atoms[0] : NULL;
}

int dim_depth(pare_dim dim)
{
    return dim.private_expression ? dim.private_expression->depth : 0;
}

bool dim_is_size_at(pare_dim dim, int depth)
{
    const struct pare_expression *expression = dim.private_expression;
    if (!expression)
        return false;
    return expression->count == 0 ? dim.private_number >= 0 : expression->depth <= depth;
}

static bool is_affected(pare_dim dim)
{
    return dim.private_expression && dim.private_expression->is_affected;
}

static void update_atom(struct atom *atom)
{
    struct range old = atom->range;
    atom->range = atom_range(atom);
    atom->is_affected = atom->range.low != old.low || atom->range.high != old.high ||
                        is_affected(atom->a) || is_affected(atom->b);
}

static bool has_affected_atom(const struct pare_expression *expression)
{
    for (int i = 0; i < expression->count; i++) {
        for (int j = 0; j < expression->terms[i].degree; j++) {
            if (expression->terms[i].atoms[j]->is_affected)
                return true;
        }
    }
    return false;
}

/* Each atom is interned as an expression of its own, after its operands and before any other
 * expression that holds it. So one pass from the oldest meets everything in a good order. */
static void visit_expressions(struct dim_pool *pool, bool forgets)
{
    for (struct pare_expression *next = pool->oldest; next; next = next->next) {
        struct atom *atom = (struct atom *)dim_shifted_atom((pare_dim){next, 0});
        if (atom && forgets)
            *atom->lesson = (struct lesson){0};
        if (atom)
            update_atom(atom);
        next->is_affected = has_affected_atom(next);
        if (next->is_affected)
            next->has_range = false;
    }
}

void dim_pool_update_ranges(struct dim_pool *pool)
{
    visit_expressions(pool, false);
}

void dim_pool_forget(struct dim_pool *pool)
{
    visit_expressions(pool, true);
}
