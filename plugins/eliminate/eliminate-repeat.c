/* MatMul(q, Repeat(k)) -> Reshape(MatMul(Reshape(q, [batch, groups, times * rows, size]), k))
 *
 * Grouped-query attention copies each head of its keys and values several times, the whole cache
 * for every token. The heads that meet one copy can instead be stacked as the rows of one matrix,
 * and multiplied by the cache as it is. The Reshapes move no data.
 */
#include "support/attention/repeat.h"
#include "support/graph/draft.h"
#include "support/graph/readers.h"
#include "support/graph/rounding.h"
#include "support/layers/affine.h"
#include "support/sizes/size-of.h"

enum { OPSET_WITH_EXPAND = 8, MAX_FACTORS = 2 };

/* Of two sizes that do broadcast: whether that leaves `size` as it is. */
static bool covers(pare_dim size, pare_dim other)
{
    return pare_dim_same(pare_dim_broadcast(size, other), size);
}

/* Whether the product only goes to a node, such as the Add of a mask, that broadcasts its columns
 * to their full number in any case. */
static bool reader_restores_columns(const pare_value *product)
{
    struct step step;
    const pare_node *reader = pare_only_user(product);
    for (int i = 0; i < MAX_FACTORS && step_of(pare_node_output(reader, 0), &step); i++) {
        product = pare_node_output(reader, 0);
        reader = pare_only_user(product);
    }
    const pare_value *other = pare_node_input(reader, pare_node_input(reader, 0) == product);
    return pare_node_is(reader, "Add|Sub|Mul") &&
           covers(pare_value_dim(other, -1), pare_value_dim(product, -1));
}

/* Whether the result is the same if the repeat's other axes are not broadcast either. */
static bool can_skip_broadcast(const pare_node *node, const struct repeat *repeat)
{
    const pare_value *right = pare_node_input(node, 1);
    int rank = pare_value_rank(right);
    for (int axis = 0; axis < rank; axis++) {
        pare_dim size = pare_value_dim(right, axis);
        if (axis == repeat->axis || pare_dim_equal(repeat->dims[axis], size) == PARE_YES)
            continue;
        if (axis < repeat->axis && covers(pare_value_dim(pare_node_input(node, 0), axis), size))
            continue;
        if (axis != rank - 1 || !reader_restores_columns(pare_node_output(node, 0)))
            return false;
    }
    return true;
}

/* Gives the third axis from the end this size, and the second `rows`. If `rows` is 0 and so
 * copies the operand's size, that is 0 too. */
static pare_value *draft_regrouped(pare_match *m, pare_value *value, int rank, int64_t heads,
                                   pare_value *rows)
{
    int64_t leading[PARE_MAX_RANK] = {0};
    leading[rank - 3] = heads;
    pare_value *parts[] = {pare_new_ints(m, leading, (size_t)rank - 2), rows, draft_one_int(m, 0)};
    return draft_binary(m, "Reshape", value, draft_concat(m, parts, 3, 0));
}

static pare_status eliminate_at(pare_match *m, pare_node *node)
{
    pare_value *left = pare_node_input(node, 0);
    pare_value *right = pare_node_input(node, 1);
    int rank = pare_value_rank(right);
    struct repeat repeat;
    if (!repeat_of(right, &repeat) || repeat.axis != rank - 3)
        return pare_reject(m, "the second operand must repeat its matrices for this product alone");
    if (pare_value_rank(left) != rank || pare_dim_is(pare_value_dim(left, -3), 1))
        return pare_reject(m, "the first operand must have a matrix for each copy");
    if (pare_node_opset(node) < OPSET_WITH_EXPAND ||
        !pare_can_emit(m, "Reshape", pare_value_dtype(left)))
        return pare_reject(m, "it needs Reshape and Expand");

    int64_t heads = repeat.slices * repeat.times;
    pare_value *rows = draft_size_of(m, left, rank - 2);
    if (!pare_dim_is(pare_value_dim(left, -3), heads))
        left = draft_binary(m, "Expand", left, pare_new_ints(m, (int64_t[]){heads, 1, 1}, 3));

    pare_value *stacked_rows = draft_binary(m, "Mul", rows, draft_one_int(m, repeat.times));
    pare_value *operands[] = {draft_regrouped(m, left, rank, repeat.slices, stacked_rows),
                              draft_unrepeated(m, &repeat, !can_skip_broadcast(node, &repeat))};
    pare_value *product = pare_node_output(pare_copy_node(m, node, operands, 2, 1), 0);
    return commit_reordered_as(m, draft_regrouped(m, product, rank, heads, rows));
}

/* This walks by hand so as to follow fuse-attention, which has a better use for the products. */
static pare_status eliminate(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (!pare_node_is(node, "MatMul"))
            continue;
        pare_focus(m, node);
        if (eliminate_at(m, node) == PARE_FAILED)
            return PARE_FAILED;
    }
    return PARE_OK;
}

/* A mask is often cut to the length of the repeated keys, which would keep the copies alive. */
static pare_status read_sizes_earlier(pare_match *m, void *data)
{
    (void)data;
    pare_value *value = pare_node_input(pare_root(m), 0);
    struct repeat repeat;
    if (!repeat_of(value, &repeat) ||
        !pare_node_is(only_reader(value), "MatMul|Transpose|Attention"))
        return pare_reject(m, "its input must be a repeat that goes to a product");

    int count;
    int start = axes_of_shape(pare_root(m), &count);
    pare_value *sizes[PARE_MAX_RANK];
    for (int axis = start; axis < start + count; axis++) {
        pare_dim size = pare_value_dim(value, axis);
        if (!pare_dim_is_constant(size, NULL) && !pare_dim_same(size, repeat.dims[axis]))
            return pare_reject(m, "the repeat may change a size that the Shape gives");
        sizes[axis - start] = draft_size_of(m, value, axis);
    }
    return pare_commit_as(m, count > 0 ? draft_concat(m, sizes, (size_t)count, 0)
                                       : pare_new_ints(m, NULL, 0));
}

static pare_status init(pare_registry *r)
{
    pare_add_node_rule(r, "Shape", read_sizes_earlier, NULL);
    return pare_add_graph_pass(r, eliminate, NULL);
}

PARE_PLUGIN("eliminate-repeat", "Multiply by the cache of grouped-query attention without copies",
            init);
