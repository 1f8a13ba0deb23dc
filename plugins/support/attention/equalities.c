#include "support/attention/equalities.h"

#include "support/graph/broadcast.h"

/* What a later node proves may help at an earlier one, so the graph is read a few times. */
enum { MAX_ROUNDS = 4, MAX_VALUES_BEHIND = 64, MAX_OPERANDS = 3 };

/* Sizes form a union-find forest. */
struct size {
    pare_dim dim;
    struct size *parent;
};

static bool has_dim(const void *item, const void *dim)
{
    return pare_dim_same(((const struct size *)item)->dim, *(const pare_dim *)dim);
}

static struct size *root_of(const struct equalities *equalities, pare_dim dim)
{
    struct size *size = map_find(&equalities->sizes, pare_dim_hash(dim), has_dim, &dim);
    while (size && size->parent) {
        if (size->parent->parent)
            size->parent = size->parent->parent;
        size = size->parent;
    }
    return size;
}

pare_dim simplest_size(const struct equalities *equalities, pare_dim size)
{
    const struct size *root = root_of(equalities, size);
    return root ? root->dim : size;
}

bool sizes_agree(const struct equalities *equalities, pare_dim a, pare_dim b)
{
    return pare_dim_same(simplest_size(equalities, a), simplest_size(equalities, b));
}

bool axes_agree(const struct equalities *equalities, const pare_value *a, int axis_of_a,
                const pare_value *b, int axis_of_b)
{
    return sizes_agree(equalities, pare_value_dim(a, axis_of_a), pare_value_dim(b, axis_of_b));
}

bool shapes_agree(const struct equalities *equalities, const pare_value *a, const pare_value *b)
{
    for (int axis = 0; axis < pare_value_rank(a); axis++) {
        if (!axes_agree(equalities, a, axis, b, axis))
            return false;
    }
    return pare_value_rank(a) >= 0 && pare_value_rank(a) == pare_value_rank(b);
}

static struct size *add_size(struct equalities *equalities, pare_dim dim)
{
    struct size *size = root_of(equalities, dim);
    if (size)
        return size;

    size = pare_scratch(equalities->m, 1, sizeof *size);
    if (size) {
        size->dim = dim;
        map_add(equalities->m, &equalities->sizes, pare_dim_hash(dim), size);
    }
    return size;
}

void equate(struct equalities *equalities, pare_dim a, pare_dim b)
{
    if (!pare_dim_is_known(a) || !pare_dim_is_known(b) || sizes_agree(equalities, a, b))
        return;

    struct size *first = add_size(equalities, a);
    struct size *second = add_size(equalities, b);
    if (!first || !second)
        return;
    if (!pare_dim_is_constant(second->dim, NULL))
        second->parent = first;
    else if (!pare_dim_is_constant(first->dim, NULL))
        first->parent = second;
    else
        return;
    equalities->have_grown = true;
}

/* Whether `wide` is `narrow`, or a broadcast of it with other sizes, and so no smaller. A size
 * that is never 1 absorbs any other in a broadcast, which says nothing of their order. */
static bool widens(pare_dim narrow, pare_dim wide)
{
    return pare_dim_same(narrow, wide) || (pare_dim_equal(wide, pare_dim_of(1)) == PARE_MAYBE &&
                                           pare_dim_at_most(wide, narrow) != PARE_YES &&
                                           pare_dim_same(pare_dim_broadcast(narrow, wide), wide));
}

/* `wide` is no larger than `narrow` after all, so neither is any size on the way to `value`. */
static void equate_between(struct equalities *equalities, pare_dim narrow, pare_dim wide,
                           const pare_value *value)
{
    equate(equalities, narrow, wide);
    const pare_value *values[MAX_VALUES_BEHIND] = {value};
    for (int next = 0, count = 1; next < count; next++) {
        bool is_on_the_way = false;
        for (int axis = 0; axis < pare_value_rank(values[next]); axis++) {
            pare_dim size = pare_value_dim(values[next], axis);
            if (!pare_dim_same(size, narrow) && widens(narrow, size) && widens(size, wide)) {
                equate(equalities, narrow, size);
                is_on_the_way = true;
            }
        }
        const pare_node *node = pare_value_producer(values[next]);
        for (size_t i = 0; is_on_the_way && i < MAX_OPERANDS && count < MAX_VALUES_BEHIND; i++) {
            if (pare_node_input(node, i))
                values[count++] = pare_node_input(node, i);
        }
    }
}

/* The number of a value's elements. */
struct product {
    pare_dim constant;
    int count;
    pare_dim factors[PARE_MAX_RANK];
};

static struct product product_of(const struct equalities *equalities, const pare_value *value)
{
    struct product product = {.constant = pare_dim_of(1)};
    for (int axis = 0; axis < pare_value_rank(value); axis++) {
        pare_dim simplest = simplest_size(equalities, pare_value_dim(value, axis));
        if (pare_dim_is_constant(simplest, NULL))
            product.constant = pare_dim_mul(product.constant, simplest);
        else
            product.factors[product.count++] = pare_value_dim(value, axis);
    }
    return product;
}

static void remove_factor(struct product *product, int index)
{
    product->count--;
    for (int i = index; i < product->count; i++)
        product->factors[i] = product->factors[i + 1];
}

static void cancel(const struct equalities *equalities, struct product *a, struct product *b)
{
    for (int i = a->count - 1; i >= 0; i--) {
        for (int j = b->count - 1; j >= 0; j--) {
            if (sizes_agree(equalities, a->factors[i], b->factors[j])) {
                remove_factor(a, i);
                remove_factor(b, j);
                break;
            }
        }
    }
}

static void solve_last_factor(struct equalities *equalities, const struct product *open,
                              const struct product *known)
{
    if (open->count == 1 && known->count == 0 &&
        pare_dim_is(pare_dim_mod(known->constant, open->constant), 0))
        equate(equalities, open->factors[0], pare_dim_floor_div(known->constant, open->constant));
}

/* A Reshape keeps the number of elements. */
static void learn_from_reshape(struct equalities *equalities, const pare_node *node)
{
    const pare_value *input = pare_node_input(node, 0);
    struct product before = product_of(equalities, input);
    struct product after = product_of(equalities, pare_node_output(node, 0));
    if (pare_value_rank(input) < 0 || pare_value_rank(pare_node_output(node, 0)) < 0 ||
        pare_dim_is(before.constant, 0) || pare_dim_is(after.constant, 0))
        return;

    cancel(equalities, &before, &after);
    solve_last_factor(equalities, &before, &after);
    solve_last_factor(equalities, &after, &before);
    if (before.count != after.count || !pare_dim_same(before.constant, after.constant))
        return;

    /* If no factor has shrunk, none has grown. */
    for (int i = 0; before.count > 1 && i < before.count; i++) {
        if (!widens(after.factors[i], before.factors[i]))
            return;
    }
    for (int i = 0; i < before.count; i++)
        equate_between(equalities, after.factors[i], before.factors[i], input);
}

static void learn_from_concat(struct equalities *equalities, const pare_node *node)
{
    const pare_value *result = pare_node_output(node, 0);
    int64_t joined = pare_node_int(node, "axis", 1);
    if (!pare_normalize_axes(&joined, 1, pare_value_rank(result)))
        return;

    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        const pare_value *part = pare_node_input(node, i);
        if (pare_value_rank(part) != pare_value_rank(result) ||
            pare_dim_is(pare_value_dim(part, joined), 0))
            continue;
        for (int axis = 0; axis < pare_value_rank(result); axis++) {
            if (axis != joined)
                equate(equalities, pare_value_dim(part, axis), pare_value_dim(result, axis));
        }
    }
}

/* Where the operands' sizes on an axis are 1 or agree, the result has that size too. */
static void learn_from_broadcast(struct equalities *equalities, const pare_node *node, int skipped)
{
    const pare_value *result = pare_node_output(node, 0);
    for (int axis = -pare_value_rank(result); axis < -skipped; axis++) {
        pare_dim size = pare_dim_of(1);
        for (size_t i = 0; i < pare_node_input_count(node); i++) {
            const pare_value *operand = pare_node_input(node, i);
            if (!operand || !shapes_result(node, i))
                continue;
            if (pare_value_rank(operand) < skipped)
                return;
            pare_dim own = simplest_size(equalities, pare_value_dim(operand, axis));
            if (pare_value_rank(operand) >= -axis && !pare_dim_is(own, 1))
                size = pare_dim_is(size, 1) || pare_dim_same(size, own) ? own : pare_dim_unknown();
        }
        equate(equalities, size, pare_value_dim(result, axis));
    }
}

static void learn_from_product(struct equalities *equalities, const pare_node *node)
{
    equate(equalities, pare_value_dim(pare_node_input(node, 0), -1),
           pare_value_dim(pare_node_input(node, 1), -2));
    learn_from_broadcast(equalities, node, 2);
}

/* Its keys and values are joined to their caches. */
static void learn_from_attention(struct equalities *equalities, const pare_node *node)
{
    for (size_t i = 1; i <= 2; i++) {
        const pare_value *fresh = pare_node_input(node, i);
        const pare_value *past = pare_node_input(node, i + 3);
        equate(equalities, pare_value_dim(fresh, 0), pare_value_dim(past, 0));
        if (pare_value_rank(fresh) == 4)
            equate(equalities, pare_value_dim(fresh, 1), pare_value_dim(past, 1));
    }
}

static void learn_from(struct equalities *equalities, const pare_node *node)
{
    if (pare_node_is(node, "Reshape"))
        learn_from_reshape(equalities, node);
    else if (pare_node_is(node, "Concat"))
        learn_from_concat(equalities, node);
    else if (pare_node_is(node, "MatMul"))
        learn_from_product(equalities, node);
    else if (pare_node_is(node, "Attention"))
        learn_from_attention(equalities, node);
    else if (pare_node_has_trait(node, PARE_ELEMENTWISE) && pare_node_input_count(node) > 1)
        learn_from_broadcast(equalities, node, 0);
}

void equalities_learn(struct equalities *equalities)
{
    equalities->have_grown = !equalities->are_known;
    equalities->are_known = true;
    for (int round = 0; round < MAX_ROUNDS && equalities->have_grown; round++) {
        equalities->have_grown = false;
        const pare_node *node = pare_first_node(equalities->graph);
        for (; node; node = pare_next_node(node))
            learn_from(equalities, node);
    }
}

pare_status walk_with_equalities(pare_match *m, pare_graph *graph, const char *operators,
                                 equalities_rule_fn *rule)
{
    struct equalities equalities = {.m = m, .graph = graph};
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (!pare_node_is(node, operators))
            continue;
        pare_focus(m, node);
        if (rule(m, &equalities) == PARE_FAILED)
            return PARE_FAILED;
    }
    return PARE_OK;
}
