#include "support/graph/one-hot.h"

enum { OPSET_WITH_NEGATIVE_INDICES = 11, STEP = 1024 };

static bool holds_negative(const pare_tensor *tensor)
{
    double numbers[STEP];
    size_t count = pare_tensor_count(tensor);
    for (size_t first = 0; first < count; first += STEP) {
        size_t length = count - first < STEP ? count - first : STEP;
        if (!pare_tensor_read_as(tensor, first, length, PARE_DOUBLE, numbers))
            return false;
        for (size_t i = 0; i < length; i++) {
            if (numbers[i] < 0)
                return true;
        }
    }
    return false;
}

bool has_forbidden_index(const pare_node *node)
{
    return pare_node_is(node, "OneHot") && pare_node_opset(node) < OPSET_WITH_NEGATIVE_INDICES &&
           holds_negative(pare_value_constant(pare_node_input(node, 0)));
}
