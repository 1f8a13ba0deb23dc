#include "support/axes/draft-moves.h"

#include "support/axes/permutation.h"
#include "support/graph/draft.h"

pare_value *draft_with_axis(pare_match *m, const char *op, pare_value *value, int64_t axis)
{
    pare_node *node = pare_new_node(m, op, &value, 1, 1);
    pare_set_operand_ints(node, "axes", &axis, 1);
    return pare_node_output(node, 0);
}

pare_value *draft_stretch(pare_match *m, pare_value *value, int64_t axis, int64_t start,
                          int64_t end)
{
    pare_node *slice = pare_new_node(m, "Slice", &value, 1, 1);
    pare_set_operand_ints(slice, "starts", &start, 1);
    pare_set_operand_ints(slice, "ends", &end, 1);
    pare_set_operand_ints(slice, "axes", &axis, 1);
    return pare_node_output(slice, 0);
}

pare_value *draft_reshape_to(pare_match *m, pare_value *value, const int64_t *sizes, size_t count)
{
    return draft_binary(m, "Reshape", value, pare_new_ints(m, sizes, count));
}

pare_value *draft_swap(pare_match *m, pare_value *value, int rank, int axis)
{
    struct permutation permutation = {.rank = rank};
    for (int i = 0; i < rank; i++)
        permutation.axes[i] = i;
    permutation.axes[axis] = axis + 1;
    permutation.axes[axis + 1] = axis;
    return draft_transpose(m, value, &permutation);
}

pare_value *draft_copy_reading(pare_match *m, const pare_node *node, const pare_value *old,
                               pare_value *input)
{
    pare_node *copy = pare_copy_node(m, node, NULL, 0, 1);
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        pare_value *operand = pare_node_input(node, i);
        pare_set_input(copy, i, operand == old ? input : operand);
    }
    return pare_node_output(copy, 0);
}
