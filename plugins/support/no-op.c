#include "support/no-op.h"

#include "support/target.h"

enum { MAX_MOVES = 8 };

pare_status commit_bypass(pare_match *m)
{
    pare_value *input = pare_node_input(pare_root(m), 0);
    if (!input || !pare_node_output(pare_root(m), 0))
        return pare_reject(m, "the node lacks its input or its output");
    return pare_commit_as(m, input);
}

bool keeps_shape(const pare_node *node)
{
    return pare_same_shape(pare_node_input(node, 0), pare_node_output(node, 0));
}

bool operand_is_all(const pare_node *node, const char *name, int64_t number)
{
    int64_t numbers[2 * PARE_MAX_RANK];
    int count = pare_operand_ints(node, name, numbers, sizeof numbers / sizeof *numbers);
    for (int i = 0; i < count; i++) {
        if (numbers[i] != number)
            return false;
    }
    return count >= 0;
}

const pare_value *source_of_elements(const pare_value *value)
{
    for (int step = 0; step < MAX_MOVES; step++) {
        const pare_node *producer = pare_value_producer(value);
        if (!pare_node_is(producer, "Expand|Tile|Slice|Split|Gather|Transpose|" RESHAPES))
            break;
        value = pare_node_input(producer, 0);
    }
    return value;
}

bool is_filled_with(const pare_value *value, double number)
{
    value = source_of_elements(value);
    const pare_node *producer = pare_value_producer(value);
    if (!pare_node_is(producer, "ConstantOfShape"))
        return pare_is_constant_of(value, number);

    double element = 0;
    const pare_tensor *tensor = pare_node_tensor(producer, "value");
    return (!tensor || pare_tensor_is_uniform(tensor, &element)) && element == number;
}
