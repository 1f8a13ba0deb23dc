/* GroupNormalization(x, scale, bias)
 *     -> Reshape(InstanceNormalization(Reshape(x, [0, groups, -1])), Shape(x)) * scale + bias
 *
 * The channels of a group lie together, so each row of the reshaped tensor is one group. Scale and
 * bias have an element for each channel; before opset 21, they have one for each group.
 */
#include "support/graph/draft.h"
#include "support/lowering/moments.h"

enum { OPSET_WITH_CHANNEL_SCALES = 21, MOST_GROUPS = 1 << 16 };

static pare_value *draft_list_of(pare_match *m, float number, int64_t count)
{
    void *data = NULL;
    const pare_tensor *list = pare_tensor_new(m, PARE_FLOAT, 1, &count, &data);
    for (int64_t i = 0; list && i < count; i++)
        ((float *)data)[i] = number;
    return pare_new_constant(m, list);
}

static pare_value *standardize_rows(pare_match *m, const struct population *rows, int64_t groups)
{
    if (groups > MOST_GROUPS || !pare_can_emit(m, "InstanceNormalization", rows->dtype))
        return draft_standardized(m, rows);

    pare_value *inputs[] = {rows->value, draft_list_of(m, 1, groups), draft_list_of(m, 0, groups)};
    pare_node *norm = pare_new_node(m, "InstanceNormalization", inputs, 3, 1);
    pare_set_float(norm, "epsilon", pare_node_float(pare_root(m), "epsilon", 0));
    return pare_node_output(norm, 0);
}

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    int rank = pare_value_rank(pare_node_input(node, 0));
    int64_t groups = pare_node_int(node, "num_groups", 0);
    if (rank < 2 || groups < 1)
        return pare_reject(m, "the rank or the number of groups is not known");

    struct population rows = widened_input(m);
    int64_t target[] = {0, groups, -1};
    rows.value = draft_binary(m, "Reshape", rows.value, pare_new_ints(m, target, 3));
    rows.axes[rows.axis_count++] = 2;
    pare_value *y = draft_cast(m, standardize_rows(m, &rows, groups), rows.dtype, dtype);

    bool scales_groups = pare_node_opset(node) < OPSET_WITH_CHANNEL_SCALES;
    if (scales_groups)
        y = draft_channel_affine(m, y, 3);
    y = draft_reshape_to_sizes(m, y, emit_value(m, "shape = Shape(x)"));
    return pare_commit_as(m, scales_groups ? y : draft_channel_affine(m, y, rank));
}

/* ONNX has withdrawn the form of opsets 18 to 20, so no node can be taken down to those. */
static pare_status init(pare_registry *r)
{
    return add_lowering_below(r, "GroupNormalization", OPSET_WITH_CHANNEL_SCALES, lower);
}

PARE_PLUGIN("lower-group-norm", "Spell out GroupNormalization", init);
