/* Gemm(vector, b)         -> Gemm(Unsqueeze(vector), b)
 * Squeeze<axes = [-1]>(x) -> Squeeze<axes = [3]>(x), before opset 11; also Unsqueeze and Flatten
 * Concat(a, misfit)       -> Concat(a, Reshape(misfit, a shape of open length))
 *
 * ONNX Runtime runs these nodes although they break the specification. But it refuses to load a
 * model in which it sees that they do, and a pin or a simpler graph lets it see more.
 *
 * It takes a Gemm's vector as one row, so an Unsqueeze may say so. It skips the empty operands of a
 * Concat, and which of two is empty may change from run to run. So the second gets one more axis
 * if both have elements. Such a run fails as it did before, and no rank is left to compare.
 *
 * In a function, the ranks depend on the call. So a call that leads to such a node is inlined.
 */
#include "support/axes/breach.h"
#include "support/axes/draft-moves.h"
#include "support/graph/calls.h"
#include "support/graph/draft.h"
#include "support/lowering/lowering.h"
#include "support/sizes/size-of.h"

enum { FIRST_OPSET = 7 };

static pare_status make_row(pare_match *m, void *data)
{
    (void)data;
    pare_node *gemm = pare_root(m);
    if (!multiplies_a_vector(gemm))
        return PARE_REJECTED;

    pare_value *row = draft_with_axis(m, "Unsqueeze", pare_node_input(gemm, 0), 0);
    pare_set_input(pare_edit(m, gemm), 0, row);
    return pare_commit(m);
}

static pare_status order_axes(pare_match *m, void *data)
{
    (void)data;
    pare_node *node = pare_root(m);
    axis_set axes = disordered_axes(node);
    if (axes == 0)
        return PARE_REJECTED;

    axis_set_apply(pare_edit(m, node), pare_node_input(node, 0), axes);
    return pare_commit(m);
}

static pare_status count_axis_from_front(pare_match *m, void *data)
{
    (void)data;
    pare_node *flatten = pare_root(m);
    if (!flattens_from_the_end(flatten))
        return PARE_REJECTED;

    int rank = pare_value_rank(pare_node_input(flatten, 0));
    pare_set_int(pare_edit(m, flatten), "axis", pare_node_int(flatten, "axis", 1) + rank);
    return pare_commit(m);
}

static pare_dim count_of(const pare_value *value)
{
    return pare_dim_product(pare_value_dims(value), (size_t)pare_value_rank(value));
}

static pare_value *draft_count(pare_match *m, pare_value *value)
{
    return pare_node_output(pare_new_node(m, "Size", &value, 1, 1), 0);
}

static pare_value *draft_with_open_rank(pare_match *m, pare_value *value, pare_value *other)
{
    pare_value *first_count = draft_count(m, other);
    pare_value *product = draft_binary(m, "Mul", first_count, draft_count(m, value));
    pare_value *clashes = draft_cast(m, product, PARE_INT64, PARE_BOOL);
    pare_value *extra = draft_cast(m, clashes, PARE_BOOL, PARE_INT64);
    pare_value *repeats = draft_with_axis(m, "Unsqueeze", extra, 0);

    pare_value *parts[] = {draft_shape(m, value), NULL};
    parts[1] = draft_binary(m, "Tile", draft_one_int(m, 1), repeats);
    return draft_binary(m, "Reshape", value, draft_concat(m, parts, 2, 0));
}

static pare_status hide_rank(pare_match *m, size_t index, pare_value *other)
{
    pare_node *concat = pare_root(m);
    pare_value *operand = pare_node_input(concat, index);
    pare_dim product = pare_dim_mul(count_of(operand), count_of(other));
    bool would_fold = pare_dim_equal(product, pare_dim_of(0)) != PARE_MAYBE;
    if (would_fold || pare_node_opset(concat) < FIRST_OPSET)
        return PARE_REJECTED;

    pare_value *hidden = draft_with_open_rank(m, operand, other);
    pare_set_input(pare_edit(m, concat), index, hidden);
    return pare_commit(m);
}

static pare_status hide_misfit(pare_match *m, void *data)
{
    (void)data;
    size_t index;
    pare_value *other = find_misfit(pare_root(m), &index);
    return other ? hide_rank(m, index, other) : PARE_REJECTED;
}

static pare_status open_call(pare_match *m, void *data)
{
    if (!pare_call_holds(m, pare_root(m), breaks_specification, NULL))
        return PARE_REJECTED;
    return inline_call(m, data);
}

static pare_status init(pare_registry *r)
{
    pare_add_node_rule(r, NULL, open_call, NULL);
    pare_add_node_rule(r, "Gemm", make_row, NULL);
    pare_add_node_rule(r, "Squeeze|Unsqueeze", order_axes, NULL);
    pare_add_node_rule(r, "Flatten", count_axis_from_front, NULL);
    return pare_add_node_rule(r, "Concat", hide_misfit, NULL);
}

PARE_PLUGIN("explicit-operands", "Keep a model loadable whose operands break the specification",
            init);
