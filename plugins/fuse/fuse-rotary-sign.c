/* Concat(Neg(b), a) * s -> Concat(b, a) * (s * [-1, ..., 1, ...])
 *
 * A sign can move to the other factor of a product, exactly. Rotary embeddings negate half of
 * each query and key, and multiply them all by one table of sines, which then takes the signs once.
 */
#include "support/axes/segment.h"
#include "support/graph/draft.h"
#include "support/graph/value-list.h"

/* Rotary heads are far narrower. */
enum { MAX_WIDTH = 4096 };

struct halves {
    pare_node *concat;
    int64_t negated;
    int64_t width;
};

/* Reads a Mul of `table` and a Concat on the last axis whose first operand is negated. */
static bool read_halves(const pare_node *product, const pare_value *table, struct halves *halves)
{
    halves->concat = pare_parent(product, pare_node_input(product, 0) == table, "Concat");
    const pare_value *joined = pare_node_output(halves->concat, 0);
    const pare_value *negated = pare_node_input(halves->concat, 0);
    return pare_node_is(product, "Mul") && pare_only_user(joined) && pare_only_user(negated) &&
           pare_parent(halves->concat, 0, "Neg") &&
           works_on_axis(halves->concat, pare_value_rank(joined) - 1) &&
           pare_dim_is_constant(pare_value_dim(negated, -1), &halves->negated) &&
           pare_dim_is_constant(pare_value_dim(joined, -1), &halves->width) && halves->width > 1 &&
           halves->width <= MAX_WIDTH;
}

static pare_value *draft_signed(pare_match *m, pare_value *table, const struct halves *halves)
{
    float signs[MAX_WIDTH];
    for (int64_t i = 0; i < halves->width; i++)
        signs[i] = i < halves->negated ? -1 : 1;

    pare_dtype dtype = pare_value_dtype(table);
    const pare_tensor *tensor = pare_tensor_from(m, dtype, 1, &halves->width, PARE_FLOAT, signs);
    return draft_binary(m, "Mul", table, pare_new_constant(m, tensor));
}

static void draft_product(pare_match *m, pare_node *product, const pare_value *table,
                          pare_value *signed_table)
{
    struct halves halves;
    read_halves(product, table, &halves);
    pare_value *positive = pare_node_input(pare_parent(halves.concat, 0, "Neg"), 0);
    pare_set_input(pare_edit(m, halves.concat), 0, positive);
    pare_set_input(pare_edit(m, product), pare_node_input(product, 0) != table, signed_table);
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    pare_value *table = pare_bound(m, "table");
    pare_node *first = pare_root(m);
    struct halves own;
    if (!read_halves(first, table, &own))
        return pare_reject(m, "the Concat must be on the last axis, and its sizes be fixed");
    /* No case: this only bounds the work. */
    if (pare_value_use_count(table) > MAX_SEGMENTS)
        return pare_reject(m, "the other factor has more than %d uses", MAX_SEGMENTS);
    pare_status status = require_float_operator(m, "Mul", table);
    if (status != PARE_OK)
        return status;

    struct value_list products = {0};
    for (const pare_use *use = pare_first_use(table); use; use = pare_next_use(use)) {
        pare_node *user = pare_use_node(use);
        struct halves other;
        if (pare_node_graph(user) != pare_node_graph(first) || !pare_node_output(user, 0) ||
            !read_halves(user, table, &other) || other.negated != own.negated ||
            other.width != own.width)
            continue;
        value_list_add(m, &products, pare_node_output(user, 0));
        if (pare_node_precedes(user, first))
            first = user;
    }
    if (products.count < 2)
        return pare_reject(m, "no second product shares the factor, so no node would be saved");

    pare_focus(m, first);
    pare_value *signed_table = draft_signed(m, table, &own);
    for (size_t i = 0; i < products.count; i++)
        draft_product(m, pare_value_producer(products.items[i]), table, signed_table);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Mul(Concat(Neg(_), _), table)", fuse, NULL);
}

PARE_PLUGIN("fuse-rotary-sign", "Move the Negs of rotary embeddings into their table of sines",
            init);
