#include "fuse/rotary/rotation.h"

static const char NOT_A_ROTATION[] = "it is not a sum of products of swapped pairs";

/* A product that only the rotation reads, with its factors in one of their two orders. */
struct term {
    pare_value *data;
    pare_value *table;
};

static bool read_term(const pare_node *sum, size_t input, size_t order, struct term *term)
{
    const pare_node *product = pare_parent(sum, input, "Mul");
    *term = (struct term){pare_node_input(product, order), pare_node_input(product, 1 - order)};
    return pare_only_user(pare_node_output(product, 0)) != NULL;
}

/* Tries the two orders of each of a sum's products, and of the sum: `way` is from 0 to 7. */
static bool read_terms(const pare_node *sum, size_t way, struct term *first, struct term *second)
{
    size_t place = way / 4;
    return (place == 0 || pare_node_is(sum, "Add")) && read_term(sum, place, way % 2, first) &&
           read_term(sum, 1 - place, way / 2 % 2, second);
}

/* Reads join(-b, a) or join(b, a), and gives the sign of b; else 0. */
static int read_swapped(const pare_value *value, struct rotation *rotation)
{
    struct join swapped;
    if (!pare_only_user(value) || !join_of(value, &swapped))
        return 0;

    const pare_node *negation = pare_value_producer(swapped.first);
    bool is_negated = pare_node_is(negation, "Neg");
    struct join join = {swapped.second, is_negated ? pare_node_input(negation, 0) : swapped.first,
                        swapped.is_interleaved};
    rotation->is_interleaved = join.is_interleaved;
    if (!pairs_of(&join, &rotation->pairs))
        return 0;
    return is_negated ? -1 : 1;
}

/* x * cos + join(-b, a) * sin, where the sign may also be in the table. */
static const char *read_sum(const pare_node *sum, struct rotation *rotation)
{
    for (size_t way = 0; way < 8; way++) {
        struct term straight;
        struct term crossed;
        int sign =
            read_terms(sum, way, &straight, &crossed) ? read_swapped(crossed.data, rotation) : 0;
        if (sign == 0 || !holds_pairs(straight.data, &rotation->pairs))
            continue;

        int64_t count = rotation->pairs.count;
        rotation->cosines = straight.table;
        rotation->sines = crossed.table;
        rotation->are_doubled = true;
        if (sign_within_pairs(straight.table, count, rotation->is_interleaved) != 1 ||
            sign_within_pairs(crossed.table, count, rotation->is_interleaved) != -sign)
            return "the two elements of a pair must provably have one cosine and one sine";
        return NULL;
    }
    return NOT_A_ROTATION;
}

static bool has_terms(const pare_node *sum, struct term first, struct term second)
{
    for (size_t way = 0; way < 8; way++) {
        struct term a;
        struct term b;
        if (read_terms(sum, way, &a, &b) && a.data == first.data && a.table == first.table &&
            b.data == second.data && b.table == second.table)
            return true;
    }
    return false;
}

/* join(a * cos - b * sin, b * cos + a * sin) */
static const char *read_parts(const struct join *result, struct rotation *rotation)
{
    const pare_node *difference = pare_value_producer(result->first);
    const pare_node *sum = pare_value_producer(result->second);
    if (!pare_node_is(difference, "Sub") || !pare_node_is(sum, "Add") ||
        !pare_only_user(result->first) || !pare_only_user(result->second))
        return NOT_A_ROTATION;

    for (size_t way = 0; way < 4; way++) {
        struct term a;
        struct term b;
        if (!read_terms(difference, way, &a, &b) ||
            !pairs_of(&(struct join){a.data, b.data, result->is_interleaved}, &rotation->pairs) ||
            !has_terms(sum, (struct term){b.data, a.table}, (struct term){a.data, b.table}))
            continue;
        rotation->is_interleaved = result->is_interleaved;
        rotation->cosines = a.table;
        rotation->sines = b.table;
        return NULL;
    }
    return NOT_A_ROTATION;
}

const char *rotation_of(const pare_value *value, struct rotation *rotation)
{
    *rotation = (struct rotation){0};
    if (pare_node_is(pare_value_producer(value), "Add"))
        return read_sum(pare_value_producer(value), rotation);

    struct join join;
    return join_of(value, &join) ? read_parts(&join, rotation) : NOT_A_ROTATION;
}
