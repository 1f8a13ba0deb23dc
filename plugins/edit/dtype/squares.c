/* Keeps the sums of squares of a spelled-out normalization in float32.
 *
 * The square of 256 already overflows float16. So the squares stay, their sum, and what is made
 * of that, up to the product or the quotient that applies it to the data.
 */
#include "edit/dtype/conversion.h"
#include "support/graph/operator-list.h"

/* The node that computes the value as a square; else NULL. */
static const pare_node *squaring_node(const struct conversion *c, pare_value *value)
{
    const pare_node *node = value ? pare_value_producer(source_of(c, value)) : NULL;
    pare_value *base = pare_node_input(node, 0);
    pare_value *other = pare_node_input(node, 1);
    if (!base || !other)
        return NULL;
    if (node_is_listed(node, "", "Mul"))
        return source_of(c, base) == source_of(c, other) ? node : NULL;
    return node_is_listed(node, "", "Pow") && pare_is_constant_of(source_of(c, other), 2) ? node
                                                                                          : NULL;
}

static bool sums_squares(const struct conversion *c, const pare_node *node)
{
    if (node_is_listed(node, "", "ReduceSum|ReduceMean|GlobalAveragePool"))
        return squaring_node(c, pare_node_input(node, 0)) != NULL;
    return node_is_listed(node, "", "ReduceSumSquare|ReduceL2");
}

static bool continues_sum(const struct conversion *c, const pare_node *node)
{
    if (!pare_node_has_trait(node, PARE_MOVES_ELEMENTS) &&
        !pare_node_has_trait(node, PARE_PLAIN_ARITHMETIC) && !node_is_listed(node, "", "Sqrt|Pow"))
        return false;

    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        pare_value *input = pare_node_input(node, i);
        if (input && source_fact(c, input)->is_sum_of_squares)
            return true;
    }
    return false;
}

static bool scales_data(const struct conversion *c, const pare_node *node)
{
    for (size_t i = 0; node_is_listed(node, "", "Mul|Div") && i < 2; i++) {
        pare_value *input = pare_node_input(node, i);
        const struct fact *fact = input ? source_fact(c, input) : NULL;
        if (fact && fact->origin == ORIGIN_DATA && !fact->is_sum_of_squares && !fact->is_table)
            return true;
    }
    return false;
}

void trace_squares(struct conversion *c, const pare_node *node)
{
    if (tensor_dtype(c, pare_node_output(node, 0)) != PARE_FLOAT ||
        (!sums_squares(c, node) && !continues_sum(c, node)))
        return;

    node_fact(c, node)->producer_stays = true;
    node_fact(c, node)->is_sum_of_squares = !scales_data(c, node);
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        const pare_node *square = squaring_node(c, pare_node_input(node, i));
        if (square)
            node_fact(c, square)->producer_stays = true;
    }
}
