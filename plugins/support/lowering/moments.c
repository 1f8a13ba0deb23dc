#include "support/lowering/moments.h"

#include "support/graph/draft.h"

struct population widened_input(pare_match *m)
{
    pare_value *x = pare_node_input(pare_root(m), 0);
    bool is_double = pare_value_dtype(x) == PARE_DOUBLE ||
                     pare_node_int(pare_root(m), "stash_type", PARE_FLOAT) == PARE_DOUBLE;
    pare_dtype dtype = is_double ? PARE_DOUBLE : PARE_FLOAT;
    return (struct population){.value = draft_cast(m, x, pare_value_dtype(x), dtype),
                               .dtype = dtype};
}

bool add_axes_from(pare_match *m, struct population *population, int64_t axis)
{
    int rank = pare_value_rank(pare_node_input(pare_root(m), 0));
    int64_t end = axis < 0 ? 0 : rank;
    if (axis >= end || axis < -PARE_MAX_RANK)
        return false;
    for (; axis < end && population->axis_count < PARE_MAX_RANK; axis++)
        population->axes[population->axis_count++] = axis;
    return axis == end;
}

pare_value *draft_mean(pare_match *m, const struct population *population, pare_value *value)
{
    return draft_on_axes(m, "ReduceMean", value, population->axes, population->axis_count);
}

void bind_moments(pare_match *m, const struct population *population)
{
    pare_value *mean = draft_mean(m, population, population->value);
    pare_value *centered = draft_binary(m, "Sub", population->value, mean);
    pare_bind(m, "mean", mean);
    pare_bind(m, "centered", centered);
    pare_bind(m, "variance", draft_mean(m, population, draft_binary(m, "Mul", centered, centered)));
}

pare_value *draft_deviation(pare_match *m, pare_value *variance, pare_dtype dtype)
{
    pare_value *epsilon = pare_new_scalar(m, dtype, pare_node_float(pare_root(m), "epsilon", 0));
    pare_value *sum = draft_binary(m, "Add", variance, epsilon);
    return pare_node_output(pare_new_node(m, "Sqrt", &sum, 1, 1), 0);
}

pare_value *draft_standardized(pare_match *m, const struct population *population)
{
    bind_moments(m, population);
    pare_bind(m, "deviation", draft_deviation(m, pare_bound(m, "variance"), population->dtype));
    return emit_value(m, "standardized = Div(centered, deviation)");
}

pare_value *draft_per_channel(pare_match *m, pare_value *list, int rank)
{
    if (rank <= 2)
        return list;
    int64_t target[PARE_MAX_RANK] = {-1};
    for (int i = 1; i < rank - 1; i++)
        target[i] = 1;
    return draft_binary(m, "Reshape", list, pare_new_ints(m, target, (size_t)rank - 1));
}

pare_value *draft_channel_affine(pare_match *m, pare_value *value, int rank)
{
    pare_value *scale = draft_per_channel(m, pare_node_input(pare_root(m), 1), rank);
    pare_value *bias = draft_per_channel(m, pare_node_input(pare_root(m), 2), rank);
    return draft_binary(m, "Add", draft_binary(m, "Mul", value, scale), bias);
}
