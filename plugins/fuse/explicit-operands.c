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
 */
#include "support/axes/axis-set.h"
#include "support/axes/draft-moves.h"
#include "support/graph/draft.h"
#include "support/lowering/lowering.h"
#include "support/sizes/size-of.h"

enum { FIRST_OPSET = 7, OPSET_WITH_NEGATIVE_AXES = 11, OPSET_WITH_GEMM_OF_ANY_RANK = 29 };

static pare_status make_row(pare_match *m, void *data)
{
    (void)data;
    pare_node *gemm = pare_root(m);
    pare_value *a = pare_node_input(gemm, 0);
    if (pare_value_rank(a) != 1 || pare_node_opset(gemm) >= OPSET_WITH_GEMM_OF_ANY_RANK)
        return PARE_REJECTED;

    pare_value *row = draft_with_axis(m, "Unsqueeze", a, 0);
    pare_set_input(pare_edit(m, gemm), 0, row);
    return pare_commit(m);
}

static pare_status order_axes(pare_match *m, void *data)
{
    (void)data;
    pare_node *node = pare_root(m);
    if (pare_node_opset(node) >= OPSET_WITH_NEGATIVE_AXES)
        return PARE_REJECTED;

    size_t count = 0;
    const int64_t *given = pare_node_ints(node, "axes", &count);
    bool adds_axes = pare_node_is(node, "Unsqueeze");
    bool is_plain = true;
    for (size_t i = 0; given && i < count; i++)
        is_plain &= given[i] >= 0 && (adds_axes || i == 0 || given[i] > given[i - 1]);
    pare_value *x = pare_node_input(node, 0);
    axis_set axes = axis_set_of(node, adds_axes ? pare_node_output(node, 0) : x);
    if (is_plain || axes == 0)
        return PARE_REJECTED;

    axis_set_apply(pare_edit(m, node), x, axes);
    return pare_commit(m);
}

static pare_status count_axis_from_front(pare_match *m, void *data)
{
    (void)data;
    pare_node *flatten = pare_root(m);
    int rank = pare_value_rank(pare_node_input(flatten, 0));
    int64_t axis = pare_node_int(flatten, "axis", 1);
    if (pare_node_opset(flatten) >= OPSET_WITH_NEGATIVE_AXES || rank < 0 || axis >= 0 ||
        axis < -rank)
        return PARE_REJECTED;

    pare_set_int(pare_edit(m, flatten), "axis", axis + rank);
    return pare_commit(m);
}

/* Both ranks are known. */
static bool is_misfit(const pare_value *a, const pare_value *b, int64_t axis)
{
    int rank = pare_value_rank(a);
    bool differs = rank != pare_value_rank(b);
    for (int i = 0; !differs && i < rank; i++) {
        int64_t first;
        int64_t second;
        differs = i != axis && i != axis + rank &&
                  pare_dim_is_constant(pare_value_dim(a, i), &first) &&
                  pare_dim_is_constant(pare_value_dim(b, i), &second) && first != second;
    }
    return differs;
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

/* Each operand is compared with the first and with the one before, which takes linear time. */
static pare_status hide_misfit(pare_match *m, void *data)
{
    (void)data;
    const pare_node *concat = pare_root(m);
    size_t count = pare_node_input_count(concat);
    for (size_t i = 0; i < count; i++) {
        if (pare_value_rank(pare_node_input(concat, i)) < 0)
            return PARE_REJECTED;
    }

    int64_t axis = pare_node_int(concat, "axis", 1);
    for (size_t i = 1; i < count; i++) {
        const size_t others[] = {0, i - 1};
        for (size_t j = 0; j < 2; j++) {
            pare_value *other = pare_node_input(concat, others[j]);
            if (is_misfit(other, pare_node_input(concat, i), axis))
                return hide_rank(m, i, other);
        }
    }
    return PARE_REJECTED;
}

static pare_status init(pare_registry *r)
{
    pare_add_node_rule(r, "Gemm", make_row, NULL);
    pare_add_node_rule(r, "Squeeze|Unsqueeze", order_axes, NULL);
    pare_add_node_rule(r, "Flatten", count_axis_from_front, NULL);
    return pare_add_node_rule(r, "Concat", hide_misfit, NULL);
}

PARE_PLUGIN("explicit-operands", "Keep a model loadable whose operands break the specification",
            init);
