#include "support/sizes/size-of.h"

#include "support/graph/draft.h"

/* Enough steps to leave a layer of a transformer. */
enum { MAX_STEPS = 32, MAX_OPERANDS = 4, OPSET_WITH_SHAPE_RANGE = 15 };

struct place {
    pare_value *value;
    int axis;
};

/* Moves to an operand of the value's producer that has an axis of the same size. */
static bool step_back(struct place *place)
{
    const pare_node *node = pare_value_producer(place->value);
    pare_dim size = pare_value_dim(place->value, place->axis);
    for (size_t i = 0; i < MAX_OPERANDS; i++) {
        pare_value *operand = pare_node_input(node, i);
        for (int axis = 0; axis < pare_value_rank(operand); axis++) {
            if (pare_dim_same(pare_value_dim(operand, axis), size)) {
                *place = (struct place){operand, axis};
                return true;
            }
        }
    }
    return false;
}

static int clamped_axis(int64_t axis, int rank)
{
    if (axis < 0)
        return axis > -rank ? (int)axis + rank : 0;
    return axis < rank ? (int)axis : rank;
}

int axes_of_shape(const pare_node *shape, int *count)
{
    int rank = pare_value_rank(pare_node_input(shape, 0));
    int start = clamped_axis(pare_node_int(shape, "start", 0), rank);
    int end = clamped_axis(pare_node_int(shape, "end", rank), rank);
    *count = end > start ? end - start : 0;
    return start;
}

pare_value *draft_shape(pare_match *m, pare_value *value)
{
    return pare_node_output(pare_new_node(m, "Shape", &value, 1, 1), 0);
}

pare_value *draft_one_int(pare_match *m, int64_t number)
{
    return pare_new_ints(m, &number, 1);
}

pare_value *draft_size_of(pare_match *m, pare_value *value, int axis)
{
    int64_t size;
    if (pare_dim_is_constant(pare_value_dim(value, axis), &size))
        return draft_one_int(m, size);

    struct place place = {value, axis};
    int steps = 0;
    while (steps < MAX_STEPS && step_back(&place))
        steps++;

    pare_node *shape = pare_new_node(m, "Shape", &place.value, 1, 1);
    if (pare_graph_opset(pare_value_graph(value), "") < OPSET_WITH_SHAPE_RANGE)
        return draft_gather(m, pare_node_output(shape, 0), draft_one_int(m, place.axis), 0);
    pare_set_int(shape, "start", place.axis);
    pare_set_int(shape, "end", place.axis + 1);
    return pare_node_output(shape, 0);
}
