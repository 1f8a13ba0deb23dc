#include "support/graph/no-op.h"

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
