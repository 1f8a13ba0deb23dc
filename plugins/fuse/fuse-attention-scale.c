/* MatMul(Reshape(MatMul(x, w)) * a, k * b) -> MatMul(Reshape(MatMul(x, w * a * b)), k)
 *
 * A constant factor passes back through nodes that are linear in it, such as those that part the
 * heads or rotate them, into the weights of a layer that feeds nothing else. A factor on either
 * operand of a MatMul, or on its result, may go to either side. The left one comes first: keys
 * often go to a cache too. Where no layer takes them, two factors still become one.
 */
#include "fuse/attention-scale/projection.h"
#include "support/graph/readers.h"
#include "support/graph/rounding.h"
#include "support/layers/activation.h"

enum { MAX_MOVES = 3 };

/* A value, and the factor that is applied to it if there is one. */
struct side {
    pare_value *input;
    pare_value *scaled; /* NULL without a factor */
    double factor;
};

static bool only_reorders(const pare_node *node)
{
    return pare_node_is(node, "Transpose") || pare_node_has_trait(node, PARE_RESHAPES);
}

static bool read_factor(pare_value *value, struct side *side)
{
    struct step step;
    const pare_node *node = pare_value_producer(value);
    if (!pare_node_is(node, "Mul|Div") || !step_of(value, &step) || is_gelu_half(node))
        return false;
    *side = (struct side){step.input, value, step.scale};
    return true;
}

/* Looks back from an operand of a MatMul for a factor that applies to it alone. */
static struct side side_of(pare_value *operand)
{
    struct side side = {operand, NULL, 1};
    pare_value *value = operand;
    for (int i = 0; i <= MAX_MOVES && only_reader(value) && !read_factor(value, &side); i++) {
        const pare_node *node = pare_value_producer(value);
        value = only_reorders(node) ? pare_node_input(node, 0) : NULL;
    }
    return side;
}

/* The MatMul that is all that the value goes to; else NULL. */
static const pare_node *product_after(const pare_value *value)
{
    const pare_node *reader = only_reader(value);
    for (int i = 0; i < MAX_MOVES && only_reorders(reader); i++) {
        if (pare_node_input(reader, 0) != value)
            return NULL;
        value = pare_node_output(reader, 0);
        reader = only_reader(value);
    }
    return pare_node_is(reader, "MatMul") ? reader : NULL;
}

static pare_status join_factors(pare_match *m, const struct side *left, const struct side *right)
{
    if (!left->scaled || !right->scaled)
        return pare_reject(m, "no layer with constant weights feeds just the scaled value");

    pare_node *node = pare_value_producer(left->scaled);
    pare_focus(m, node);
    pare_dtype dtype = pare_value_dtype(left->input);
    pare_value *operands[] = {left->input, pare_new_scalar(m, dtype, left->factor * right->factor)};
    pare_node *joined = pare_edit(m, node);
    pare_set_op(joined, "Mul");
    pare_set_inputs(joined, operands, 2);
    pare_replace(m, right->scaled, right->input);
    return pare_commit(m);
}

static bool find_projection(const struct side *side, struct projection *projection)
{
    return only_reader(side->input) && projection_find(side->input, projection);
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    pare_value *y = pare_bound(m, "y");
    struct side left = {0};
    struct side right = {.factor = 1};
    if (!read_factor(y, &left))
        return pare_reject(m, "the factor must be one constant number, and not Gelu's 0.5");

    const pare_node *product = product_after(y);
    pare_status status = require_free_last_bit(m, product ? pare_node_output(product, 0) : y);
    if (status != PARE_OK)
        return status;
    if (product) {
        left = side_of(pare_node_input(product, 0));
        right = side_of(pare_node_input(product, 1));
    }
    double factor = left.factor * right.factor;
    if (!is_moderate(factor, pare_narrowest_dtype(m, pare_value_dtype(y))))
        return pare_reject(m, "a factor of %g could overflow or underflow earlier values", factor);

    struct projection projection;
    if (!find_projection(&left, &projection) && !find_projection(&right, &projection))
        return join_factors(m, &left, &right);
    status = projection_scale(m, &projection, factor);
    if (status != PARE_OK)
        return status;

    if (left.scaled)
        pare_replace(m, left.scaled, left.input);
    if (right.scaled)
        pare_replace(m, right.scaled, right.input);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Mul|Div(_, _:const)", fuse, NULL);
}

PARE_PLUGIN("fuse-attention-scale", "Fold a constant scale back into a projection's weights", init);
