/* What operators demand of their operands, where the shape of the result does not depend on it.
 *
 * ONNX Runtime refuses to load a model with a node that it sees to break such a demand, even in a
 * branch that never runs. So these are contradictions too, and the branch can be removed.
 */
#include "ops/shapes/rules.h"

#include <inttypes.h>

static pare_status check_least_rank(pare_inference *c, const pare_node *node, size_t input,
                                    int least)
{
    int rank = pare_value_rank(pare_node_input(node, input));
    if (rank < 0 || rank >= least)
        return PARE_OK;
    return pare_contradiction(c, "its input has rank %d, and must have at least rank %d", rank,
                              least);
}

static pare_status check_matrix(pare_inference *c, const pare_node *node)
{
    return check_rank(c, node, 0, 2);
}

static pare_status check_matrices(pare_inference *c, const pare_node *node)
{
    return check_least_rank(c, node, 0, 2);
}

static pare_status check_image(pare_inference *c, const pare_node *node)
{
    return check_rank(c, node, 0, 4);
}

static pare_status check_equal_ranks(pare_inference *c, const pare_node *node)
{
    return check_rank(c, node, 0, pare_value_rank(pare_node_input(node, 1)));
}

static pare_status check_pool(pare_inference *c, const pare_node *node)
{
    int axes = shape_of_operand(node, "kernel_shape").rank;
    return axes > 0 ? check_rank(c, node, 0, axes + 2) : PARE_OK;
}

static pare_status check_factors(pare_inference *c, const pare_node *node)
{
    pare_status status = check_least_rank(c, node, 0, 1);
    return status == PARE_OK ? check_least_rank(c, node, 1, 1) : status;
}

static pare_status check_gemm(pare_inference *c, const pare_node *node)
{
    if (pare_node_opset(node) >= 29)
        return PARE_OK;
    pare_status status = check_least_rank(c, node, 0, 1);
    return status == PARE_OK ? check_rank(c, node, 1, 2) : status;
}

static pare_status check_det(pare_inference *c, const pare_node *node)
{
    if (dims_conflict(dim_of_input(node, 0, -2), dim_of_input(node, 0, -1)))
        return pare_contradiction(c, "its matrices are not square");
    return check_matrices(c, node);
}

static pare_status check_batch_norm(pare_inference *c, const pare_node *node)
{
    if (dims_conflict(dim_of_input(node, 0, 1), dim_of_input(node, 1, 0)))
        return pare_contradiction(c, "its scale does not fit the number of channels");
    return PARE_OK;
}

/* Before opset 11, some of these operators took an axis past the last. */
static pare_status check_axis(pare_inference *c, const pare_node *node)
{
    if (!pare_node_attribute(node, "axis") || pare_node_opset(node) < 11)
        return PARE_OK;
    struct shape shape = shape_of_input(node, 0);
    int64_t axis = pare_node_int(node, "axis", 0);
    return resolve_axis(c, &shape, &axis);
}

static pare_status check_top_k(pare_inference *c, const pare_node *node)
{
    pare_dim size = dim_of_input(node, 0, pare_node_int(node, "axis", -1));
    pare_dim k = dim_of_operand(node, "k");
    if (dims_conflict(size, k) && pare_dim_less(size, k) == PARE_YES)
        return pare_contradiction(c, "its axis has fewer than k elements");
    return check_axis(c, node);
}

static pare_status check_distinct_axes(pare_inference *c, const pare_node *node, int rank)
{
    int64_t axes[PARE_MAX_RANK];
    int count = pare_operand_ints(node, "axes", axes, PARE_MAX_RANK);
    for (int i = 0; i < count; i++) {
        if (axes[i] < 0 && rank >= 0)
            axes[i] += rank;
        for (int j = 0; j < i; j++) {
            if (axes[j] == axes[i])
                return pare_contradiction(c, "it lists axis %" PRId64 " twice", axes[i]);
        }
    }
    return PARE_OK;
}

static pare_status check_unsqueeze(pare_inference *c, const pare_node *node)
{
    int rank = pare_value_rank(pare_node_input(node, 0));
    int added = shape_of_operand(node, "axes").rank;
    return check_distinct_axes(c, node, rank < 0 || added < 0 ? PARE_UNKNOWN : rank + added);
}

static pare_status check_slice(pare_inference *c, const pare_node *node)
{
    static const char *const lists[] = {"ends", "axes", "steps"};
    int starts = shape_of_operand(node, "starts").rank;
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        /* To ONNX Runtime an empty list is one that is left out. */
        int length = shape_of_operand(node, lists[i]).rank;
        if (starts >= 0 && length > 0 && length != starts)
            return pare_contradiction(c, "it has %d starts and %d %s", starts, length, lists[i]);
    }

    struct shape steps = shape_of_operand(node, "steps");
    for (int i = 0; i < steps.rank; i++) {
        if (pare_dim_is(steps.dims[i], 0))
            return pare_contradiction(c, "it has a step of 0");
    }
    return check_distinct_axes(c, node, pare_value_rank(pare_node_input(node, 0)));
}

static pare_status check_reshape(pare_inference *c, const pare_node *node)
{
    int rank = pare_value_rank(pare_node_input(node, 0));
    if (rank < 0 || pare_node_int(node, "allowzero", 0))
        return PARE_OK;

    struct shape target = shape_of_operand(node, "shape");
    for (int i = rank; i < target.rank; i++) {
        if (pare_dim_is(target.dims[i], 0))
            return pare_contradiction(c, "its shape copies axis %d, which the input lacks", i);
    }
    return PARE_OK;
}

static pare_status check_split(pare_inference *c, const pare_node *node)
{
    int lengths = shape_of_operand(node, "split").rank;
    size_t outputs = pare_node_output_count(node);
    if (lengths > 0 && (size_t)lengths != outputs)
        return pare_contradiction(c, "it has %d lengths for %zu outputs", lengths, outputs);
    return PARE_OK;
}

static pare_status check_split_to_sequence(pare_inference *c, const pare_node *node)
{
    const pare_value *split = pare_node_input(node, 1);
    pare_dim lengths[PARE_MAX_CONTENTS];
    int count = pare_value_rank(split) == 1 ? pare_value_contents(split, lengths) : PARE_UNKNOWN;
    pare_dim total = count > 0 ? pare_dim_of(0) : pare_dim_unknown();
    for (int i = 0; i < count; i++)
        total = pare_dim_add(total, lengths[i]);
    if (dims_conflict(total, dim_of_input(node, 0, pare_node_int(node, "axis", 0))))
        return pare_contradiction(c, "its pieces do not add up to the size of the axis");
    return check_axis(c, node);
}

static pare_status check_gather_nd(pare_inference *c, const pare_node *node)
{
    int rank = pare_value_rank(pare_node_input(node, 0));
    if (rank >= 0 && pare_dim_less(pare_dim_of(rank), dim_of_input(node, 1, -1)) == PARE_YES)
        return pare_contradiction(c, "its indices are for more than %d axes", rank);
    return check_factors(c, node);
}

/* One of the two lists is absent or empty. */
static pare_status check_resize(pare_inference *c, const pare_node *node)
{
    const pare_value *sizes = pare_operand_value(node, "sizes");
    const pare_value *list = sizes ? sizes : pare_operand_value(node, "scales");
    int64_t length;
    if (pare_node_attribute(node, "axes") || pare_value_rank(list) != 1 ||
        !pare_dim_is_constant(pare_value_dim(list, 0), &length) || length < 1 ||
        length > PARE_MAX_RANK)
        return PARE_OK;
    return check_rank(c, node, 0, (int)length);
}

const struct shape_rule operand_checks[] = {
    {"", "AveragePool LpPool MaxPool", check_pool},
    {"", "BatchNormalization", check_batch_norm},
    {"", "Compress Hardmax LogSoftmax Softmax Unique", check_axis},
    {"", "ConvTranspose GridSample", check_equal_ranks},
    {"", "DepthToSpace RoiAlign SpaceToDepth", check_image},
    {"", "Det", check_det},
    {"", "EyeLike", check_matrix},
    {"", "GatherND", check_gather_nd},
    {"", "Gemm", check_gemm},
    {"", "MatMul MatMulInteger", check_factors},
    {"", "Reshape", check_reshape},
    {"", "Resize", check_resize},
    {"", "ReverseSequence Trilu", check_matrices},
    {"", "Slice", check_slice},
    {"", "Split", check_split},
    {"", "SplitToSequence", check_split_to_sequence},
    {"", "TopK", check_top_k},
    {"", "Unsqueeze", check_unsqueeze},
    {0},
};
