/* Einsum<equation = "abc,cde->abde">(x, w) -> Reshape(MatMul(x, w'))
 * Einsum<equation = "abcd,cde->abe">(x, w) -> MatMul(Reshape(x), w')
 *
 * This is how Keras projects into and out of attention heads. The last axes of `x` are summed
 * against a constant, which can be laid out as a matrix now. A bias goes along, in front of the
 * Reshape. Runtimes prepare the weights of a MatMul once, and other passes know it as a layer.
 */
#include "support/axes/equation.h"
#include "support/graph/draft.h"
#include "support/graph/q-dq.h"
#include "support/graph/rounding.h"
#include "support/sizes/reshape-target.h"

#include <string.h>

struct projection {
    pare_value *x;
    const pare_tensor *weights;
    int kept;                     /* leading axes of x, which the result has too */
    int summed;                   /* the other axes of x */
    int64_t order[PARE_MAX_RANK]; /* axes of the weights: the summed ones, then the result's */
    int64_t matrix[2];
    struct target result;
};

/* Appends the axes of the weights that have these labels, and multiplies `size` by their dims. */
static bool take_axes(struct projection *p, const struct labels *own, const char *labels,
                      int64_t *order, int64_t *size)
{
    *size = 1;
    for (size_t i = 0; labels[i]; i++) {
        order[i] = axis_of(own, labels[i]);
        if (order[i] < 0)
            return false;
        *size *= pare_tensor_dims(p->weights)[order[i]];
    }
    return true;
}

static bool read_projection(const pare_node *einsum, struct projection *p)
{
    struct equation equation;
    size_t constant = pare_value_constant(pare_node_input(einsum, 1)) ? 1 : 0;
    p->x = pare_node_input(einsum, 1 - constant);
    p->weights = pare_value_constant(pare_node_input(einsum, constant));
    if (!p->x || pare_tensor_count(p->weights) == 0 || !equation_read(einsum, &equation))
        return false;

    const struct labels *input = &equation.operands[1 - constant];
    const struct labels *own = &equation.operands[constant];
    const struct labels *result = &equation.result;
    while (p->kept < input->count && axis_of(own, input->items[p->kept]) < 0)
        p->kept++;
    p->summed = input->count - p->kept;
    int made = result->count - p->kept;
    if (p->kept < 1 || p->summed < 1 || made < 1 || p->summed + made != own->count ||
        memcmp(input->items, result->items, (size_t)p->kept) != 0 ||
        strpbrk(result->items, input->items + p->kept))
        return false;
    if (!take_axes(p, own, input->items + p->kept, p->order, &p->matrix[0]) ||
        !take_axes(p, own, result->items + p->kept, p->order + p->summed, &p->matrix[1]))
        return false;

    p->result.rank = result->count;
    for (int i = 0; i < made; i++)
        p->result.entries[p->kept + i] = pare_tensor_dims(p->weights)[p->order[p->summed + i]];
    return true;
}

/* Runtimes broadcast a size of 1 in an Einsum, but not on the inner axis of a MatMul. */
static bool summed_sizes_agree(const struct projection *p)
{
    for (int i = 0; i < p->summed; i++) {
        int64_t size = pare_tensor_dims(p->weights)[p->order[i]];
        if (!pare_dim_is(pare_value_dim(p->x, p->kept + i), size))
            return false;
    }
    return true;
}

/* The constant of an Add that has one number for each column of the matrix; else NULL. */
static const pare_tensor *bias_of(const pare_node *add, const struct projection *p)
{
    const pare_value *bias = pare_node_input(add, 1);
    if (!pare_value_constant(bias))
        bias = pare_node_input(add, 0);
    if (!pare_node_is(add, "Add") || pare_value_rank(bias) > p->result.rank ||
        (int64_t)pare_tensor_count(pare_value_constant(bias)) != p->matrix[1])
        return NULL;

    for (int axis = p->kept; axis < p->result.rank; axis++) {
        if (!pare_dim_is(pare_value_dim(bias, axis - p->result.rank), p->result.entries[axis]))
            return NULL;
    }
    return pare_value_constant(bias);
}

static pare_value *draft_product(pare_match *m, const struct projection *p)
{
    struct target rows = {.rank = p->kept + 1};
    rows.entries[p->kept] = p->matrix[0];
    pare_value *x = p->summed > 1 ? draft_reshape(m, p->x, &rows) : p->x;
    const pare_tensor *ordered = pare_tensor_transpose(m, p->weights, p->order);
    pare_value *matrix = pare_new_constant(m, pare_tensor_reshape(m, ordered, 2, p->matrix));
    return draft_binary(m, "MatMul", x, matrix);
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const pare_node *einsum = pare_root(m);
    struct projection p = {0};
    if (!read_projection(einsum, &p))
        return pare_reject(m, "it must sum the last axes of one operand against a constant");
    if (!summed_sizes_agree(&p))
        return pare_reject(m, "the summed axes must provably have the sizes of the constant's");
    if (is_q_or_dq(pare_value_producer(p.x)))
        return pare_reject(m, "a DequantizeLinear must stay next to its operator");

    pare_value *y = pare_node_output(einsum, 0);
    pare_status status = require_float_operator(m, "MatMul", y);
    if (status != PARE_OK)
        return status;

    pare_value *value = draft_product(m, &p);
    const pare_node *add = pare_only_user(y);
    const pare_tensor *bias = bias_of(add, &p);
    if (bias) {
        pare_value *row = pare_new_constant(m, pare_tensor_reshape(m, bias, 1, &p.matrix[1]));
        value = draft_binary(m, "Add", value, row);
        y = pare_node_output(add, 0);
    }
    pare_replace(m, y, p.result.rank > p.kept + 1 ? draft_reshape(m, value, &p.result) : value);
    return commit_reordered(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Einsum(_, _)", fuse, NULL);
}

PARE_PLUGIN("fuse-einsum-projection", "Turn an Einsum with constant weights into a MatMul", init);
