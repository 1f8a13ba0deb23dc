#include "support/axes/axis-set.h"

axis_set axis_set_of(const pare_node *node, const pare_value *value)
{
    int64_t axes[PARE_MAX_RANK];
    int count = pare_operand_ints(node, "axes", axes, PARE_MAX_RANK);
    int rank = pare_value_rank(value);
    if (count < 1 || (rank >= 0 && !pare_normalize_axes(axes, (size_t)count, rank)))
        return 0;

    axis_set set = 0;
    for (int i = 0; i < count; i++) {
        if (axes[i] < 0 || axes[i] >= PARE_MAX_RANK || (set >> axes[i] & 1))
            return 0;
        set |= (axis_set)1 << axes[i];
    }
    return set;
}

axis_set axis_set_join(axis_set wide, axis_set narrow)
{
    if (!wide || !narrow)
        return 0;

    axis_set both = wide;
    for (int axis = 0; axis < PARE_MAX_RANK; axis++) {
        if (wide >> axis & 1)
            continue;
        both |= (narrow & 1) << axis;
        narrow >>= 1;
    }
    return narrow ? 0 : both;
}

void axis_set_apply(pare_node *draft, pare_value *input, axis_set axes)
{
    int64_t list[PARE_MAX_RANK];
    size_t count = 0;
    for (int axis = 0; axis < PARE_MAX_RANK; axis++) {
        if (axes >> axis & 1)
            list[count++] = axis;
    }
    pare_set_input(draft, 0, input);
    pare_set_operand_ints(draft, "axes", list, count);
}
