#include "support/sizes/fill.h"

enum { MAX_MOVES = 8 };

const pare_value *source_of_elements(const pare_value *value)
{
    for (int step = 0; step < MAX_MOVES; step++) {
        const pare_node *producer = pare_value_producer(value);
        if (!pare_node_has_trait(producer, PARE_MOVES_ELEMENTS))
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
