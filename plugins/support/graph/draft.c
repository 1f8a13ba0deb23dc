#include "support/graph/draft.h"

#include "support/graph/calls.h"

#include <string.h>

pare_status require_float_operator(pare_match *m, const char *op, const pare_value *value)
{
    if (strstr(op, "::") && is_in_function(pare_root(m)))
        return pare_reject(m, "with %s in a function, onnx.checker finds no type for a call", op);

    pare_dtype dtype = pare_value_dtype(value);
    if (pare_dtype_is_float(dtype) && pare_can_emit(m, op, dtype))
        return PARE_OK;
    return pare_reject(m, "there is no %s for %s in the model's opset", op, pare_dtype_name(dtype));
}

pare_value *draft_binary(pare_match *m, const char *op, pare_value *first, pare_value *second)
{
    pare_value *operands[] = {first, second};
    return pare_node_output(pare_new_node(m, op, operands, 2, 1), 0);
}

pare_value *draft_concat(pare_match *m, pare_value *const *parts, size_t count, int64_t axis)
{
    pare_node *concat = pare_new_node(m, "Concat", parts, count, 1);
    pare_set_int(concat, "axis", axis);
    return pare_node_output(concat, 0);
}

pare_value *draft_gather(pare_match *m, pare_value *value, pare_value *indices, int64_t axis)
{
    pare_value *operands[] = {value, indices};
    pare_node *gather = pare_new_node(m, "Gather", operands, 2, 1);
    pare_set_int(gather, "axis", axis);
    return pare_node_output(gather, 0);
}

pare_node *draft_split(pare_match *m, pare_value *value, int64_t axis, const int64_t *sizes,
                       size_t count)
{
    pare_node *split = pare_new_node(m, "Split", &value, 1, count);
    pare_set_int(split, "axis", axis);
    pare_set_operand_ints(split, "split", sizes, count);
    return split;
}
