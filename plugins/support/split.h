/* Drafting a Split, in any opset. */
#ifndef PLUGINS_SUPPORT_SPLIT_H
#define PLUGINS_SUPPORT_SPLIT_H

#include <onnxpare/plugin.h>

static inline pare_node *draft_split(pare_match *m, pare_value *value, int64_t axis,
                                     const int64_t *sizes, size_t count)
{
    pare_node *split = pare_new_node(m, "Split", &value, 1, count);
    pare_set_int(split, "axis", axis);
    pare_set_operand_ints(split, "split", sizes, count);
    return split;
}

#endif
