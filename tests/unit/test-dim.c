/* The dim algebra. Seeded expressions are built twice, as dims and as plain numbers. */
#include "dim/form.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { SYMBOLS = 3, RUNS = 48, EXPRESSIONS = 6000, LARGEST_SIZE = 1000 };

/* Larger numbers are left out, so that no product of two overflows. */
#define LARGEST_NUMBER (INT64_C(1) << 30)

struct world {
    struct arena arena;
    struct dim_pool *pool;
    uint64_t seed;
    int64_t sizes[RUNS][SYMBOLS];
};

/* A run in which the expression divides by zero, or cannot broadcast, is not defined. */
struct sample {
    pare_dim dim;
    bool is_defined[RUNS];
    int64_t numbers[RUNS];
};

enum operation { ADD, SUB, MUL, FLOOR_DIV, CEIL_DIV, TRUNC_DIV, MOD, MIN, MAX, BROADCAST, COUNT };

static pare_dim (*const constructors[COUNT])(pare_dim, pare_dim) = {
    pare_dim_add,       pare_dim_sub, pare_dim_mul, pare_dim_floor_div, pare_dim_ceil_div,
    pare_dim_trunc_div, pare_dim_mod, pare_dim_min, pare_dim_max,       pare_dim_broadcast,
};

static int draw(struct world *world, int limit)
{
    world->seed = world->seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((world->seed >> 33) % (uint64_t)limit);
}

/* The first runs are all the ways to give the symbols 0, 1 and 2. */
static int set_up(void **state)
{
    struct world *world = calloc(1, sizeof *world);
    if (!world)
        return -1;
    world->pool = dim_pool_new(&world->arena);
    for (int run = 0; run < RUNS; run++) {
        for (int i = 0, digits = run; i < SYMBOLS; i++, digits /= 3) {
            int limit = draw(world, 4) ? 12 : LARGEST_SIZE;
            world->sizes[run][i] = run < 27 ? digits % 3 : draw(world, limit);
        }
    }
    *state = world;
    return 0;
}

static int tear_down(void **state)
{
    struct world *world = *state;
    dim_pool_free(world->pool);
    arena_free(&world->arena);
    free(world);
    return 0;
}

static pare_dim symbol(struct world *world, int index)
{
    return dim_named(world->pool, (char[]){(char)('a' + index), '\0'});
}

static int64_t modulo(int64_t a, int64_t b)
{
    return (a % b + b) % b;
}

static bool is_defined(enum operation operation, int64_t a, int64_t b)
{
    if (operation == BROADCAST)
        return a >= 0 && b >= 0 && (a == b || a == 1 || b == 1);
    return b != 0 || operation < FLOOR_DIV || operation > MOD;
}

static int64_t compute(enum operation operation, int64_t a, int64_t b)
{
    switch (operation) {
    case ADD:
        return a + b;
    case SUB:
        return a - b;
    case MUL:
        return a * b;
    case FLOOR_DIV:
        return (a - modulo(a, b)) / b;
    case CEIL_DIV:
        return (a + modulo(-a, b)) / b;
    case TRUNC_DIV:
        return a / b;
    case MOD:
        return modulo(a, b);
    case MIN:
        return a < b ? a : b;
    case MAX:
        return a < b ? b : a;
    default:
        return a == 1 ? b : a;
    }
}

static struct sample draw_leaf(struct world *world)
{
    int index = draw(world, SYMBOLS + 2);
    int64_t number = draw(world, 13) - 4;
    struct sample leaf = {.dim = index < SYMBOLS ? symbol(world, index) : pare_dim_of(number)};
    for (int run = 0; run < RUNS; run++) {
        leaf.is_defined[run] = true;
        leaf.numbers[run] = index < SYMBOLS ? world->sizes[run][index] : number;
    }
    return leaf;
}

static struct sample combine(enum operation operation, struct sample a, const struct sample *b)
{
    a.dim = constructors[operation](a.dim, b->dim);
    for (int run = 0; run < RUNS; run++) {
        a.is_defined[run] &=
            b->is_defined[run] && is_defined(operation, a.numbers[run], b->numbers[run]);
        a.numbers[run] =
            a.is_defined[run] ? compute(operation, a.numbers[run], b->numbers[run]) : 0;
        a.is_defined[run] &= llabs(a.numbers[run]) <= LARGEST_NUMBER;
    }
    return a;
}

/* A part is often used twice, as in `(a + b) - b`, which gives terms a chance to cancel. */
static struct sample draw_sample(struct world *world, int depth)
{
    if (depth == 0)
        return draw_leaf(world);

    struct sample a = draw_sample(world, depth - 1);
    struct sample b = draw_sample(world, draw(world, depth));
    struct sample result = combine(draw(world, COUNT), a, &b);
    if (draw(world, 3) == 0)
        return combine(draw(world, COUNT), result, draw(world, 2) ? &a : &b);
    return result;
}

static int64_t evaluate(pare_dim dim, const int64_t *sizes);

static int64_t evaluate_atom(const struct atom *atom, const int64_t *sizes)
{
    static const enum operation operations[] = {[ATOM_QUOTIENT] = FLOOR_DIV,
                                                [ATOM_REMAINDER] = MOD,
                                                [ATOM_MIN] = MIN,
                                                [ATOM_BROADCAST] = BROADCAST};
    if (atom->kind == ATOM_NAMED)
        return sizes[atom->name[0] - 'a'];

    int64_t a = evaluate(atom->a, sizes);
    int64_t b = evaluate(atom->b, sizes);
    assert_true(is_defined(operations[atom->kind], a, b));
    return compute(operations[atom->kind], a, b);
}

/* Terms may be far larger than their sum, so this lets them wrap. */
static int64_t evaluate(pare_dim dim, const int64_t *sizes)
{
    uint64_t sum = (uint64_t)dim.private_number;
    for (int i = 0; i < dim.private_expression->count; i++) {
        const struct term *term = &dim.private_expression->terms[i];
        uint64_t product = (uint64_t)term->coefficient;
        for (int j = 0; j < term->degree; j++)
            product *= (uint64_t)evaluate_atom(term->atoms[j], sizes);
        sum += product;
    }
    return (int64_t)sum;
}

static void a_simplified_expression_has_the_value_of_the_plain_one(void **state)
{
    struct world *world = *state;
    int compared = 0;
    for (int i = 0; i < EXPRESSIONS; i++) {
        struct sample sample = draw_sample(world, 1 + i % 4);
        for (int run = 0; pare_dim_is_known(sample.dim) && run < RUNS; run++) {
            if (!sample.is_defined[run])
                continue;
            assert_int_equal(evaluate(sample.dim, world->sizes[run]), sample.numbers[run]);
            compared++;
        }
    }
    assert_true(compared > EXPRESSIONS * RUNS / 3);
}

/* Returns whether the answer was a yes or a no. */
static bool check_answer(pare_truth answer, bool fact)
{
    assert_int_not_equal(answer, fact ? PARE_NO : PARE_YES);
    return answer != PARE_MAYBE;
}

static void no_answer_is_contradicted(void **state)
{
    struct world *world = *state;
    int answered = 0;
    for (int i = 0; i < EXPRESSIONS; i++) {
        struct sample a = draw_sample(world, 1 + i % 3);
        struct sample b = draw_sample(world, draw(world, 3));
        if (draw(world, 2))
            b = combine(draw(world, COUNT), b, &a);

        pare_truth equal = pare_dim_equal(a.dim, b.dim);
        pare_truth less = pare_dim_less(a.dim, b.dim);
        pare_truth at_most = pare_dim_at_most(a.dim, b.dim);
        for (int run = 0; run < RUNS; run++) {
            if (!a.is_defined[run] || !b.is_defined[run])
                continue;
            answered += check_answer(equal, a.numbers[run] == b.numbers[run]);
            answered += check_answer(less, a.numbers[run] < b.numbers[run]);
            answered += check_answer(at_most, a.numbers[run] <= b.numbers[run]);
        }
    }
    assert_true(answered > EXPRESSIONS * RUNS / 3);
}

static void a_dim_stays_within_no_range_that_a_run_leaves(void **state)
{
    struct world *world = *state;
    for (int i = 0; i < EXPRESSIONS; i++) {
        struct sample sample = draw_sample(world, 1 + i % 3);
        int run = draw(world, RUNS);
        if (!sample.is_defined[run])
            continue;
        int64_t number = sample.numbers[run];
        assert_false(pare_dim_stays_within(sample.dim, LARGEST_SIZE, number + 1, INT64_MAX));
        assert_false(pare_dim_stays_within(sample.dim, LARGEST_SIZE, INT64_MIN, number - 1));
    }
    assert_true(pare_dim_stays_within(symbol(world, 0), LARGEST_SIZE, 0, LARGEST_SIZE));
}

static void assert_text(pare_dim dim, const char *want)
{
    char text[100];
    pare_dim_format(dim, text, sizeof text);
    assert_string_equal(text, want);
}

static void the_arithmetic_of_exports_simplifies(void **state)
{
    pare_dim a = symbol(*state, 0);
    pare_dim b = symbol(*state, 1);
    pare_dim two = pare_dim_of(2);
    pare_dim row = pare_dim_mul(a, pare_dim_of(768));
    assert_text(pare_dim_trunc_div(pare_dim_mul(two, a), two), "a");
    assert_text(pare_dim_sub(pare_dim_add(a, b), b), "a");
    assert_text(pare_dim_trunc_div(pare_dim_mul(row, b), row), "b");
    assert_text(pare_dim_ceil_div(pare_dim_ceil_div(a, two), two), "(a + 3)//4");
    assert_text(pare_dim_mod(row, two), "0");
    assert_text(pare_dim_min(pare_dim_add(a, b), b), "b");
    assert_text(pare_dim_broadcast(a, pare_dim_min(a, pare_dim_of(512))), "a");
    assert_text(pare_dim_broadcast(pare_dim_broadcast(b, a), b), "broadcast(a, b)");
}

static void overflow_and_excess_size_give_an_unknown(void **state)
{
    pare_dim a = symbol(*state, 0);
    pare_dim largest = pare_dim_of(INT64_MAX);
    assert_text(pare_dim_add(largest, pare_dim_of(1)), "?");
    assert_text(pare_dim_mul(pare_dim_mul(a, largest), pare_dim_of(2)), "?");
    assert_text(pare_dim_floor_div(pare_dim_of(INT64_MIN), pare_dim_of(-1)), "?");
    assert_text(pare_dim_floor_div(a, pare_dim_of(0)), "?");

    pare_dim power = a;
    for (int degree = 1; degree <= MAX_DEGREE; degree++)
        power = pare_dim_mul(power, a);
    assert_text(power, "?");
    assert_int_equal(pare_dim_equal(power, power), PARE_MAYBE);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_simplified_expression_has_the_value_of_the_plain_one),
        TEST(no_answer_is_contradicted),
        TEST(a_dim_stays_within_no_range_that_a_run_leaves),
        TEST(the_arithmetic_of_exports_simplifies),
        TEST(overflow_and_excess_size_give_an_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
