#include "support/graph/readers.h"

bool readers_of(const pare_value *value, struct readers *readers)
{
    readers->count = 0;
    if (pare_value_use_count(value) > MAX_READERS)
        return false;

    for (const pare_use *use = pare_first_use(value); use; use = pare_next_use(use)) {
        pare_node *node = pare_use_node(use);
        if (pare_node_graph(node) != pare_value_graph(value))
            return false;
        if (!pare_node_has_trait(node, PARE_READS_SHAPE))
            readers->nodes[readers->count++] = node;
    }
    return true;
}

pare_node *only_reader(const pare_value *value)
{
    struct readers readers;
    return readers_of(value, &readers) && readers.count == 1 ? readers.nodes[0] : NULL;
}

bool is_only_for(const pare_node *node, const pare_node *user)
{
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        const pare_value *output = pare_node_output(node, i);
        if (pare_value_use_count(output) > 0 && pare_only_user(output) != user)
            return false;
    }
    return true;
}
