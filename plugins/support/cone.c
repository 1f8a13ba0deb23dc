#include "support/cone.h"

/* The node's place in the cone, or -1. */
static int place_of(const struct cone *cone, const pare_node *node)
{
    for (int i = 0; i < cone->count; i++) {
        if (cone->nodes[i] == node)
            return i;
    }
    return -1;
}

static bool is_read_only_inside(const struct cone *cone, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        const pare_use *use = pare_first_use(pare_node_output(node, i));
        for (; use; use = pare_next_use(use)) {
            if (place_of(cone, pare_use_node(use)) < 0)
                return false;
        }
    }
    return true;
}

static void add_producers(struct cone *cone, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_input_count(node) && cone->count < MAX_CONE; i++) {
        const pare_value *input = pare_node_input(node, i);
        pare_node *producer = pare_value_constant(input) ? NULL : pare_value_producer(input);
        if (producer && place_of(cone, producer) < 0 && is_read_only_inside(cone, producer))
            cone->nodes[cone->count++] = producer;
    }
}

void cone_find(struct cone *cone, pare_node *tip)
{
    cone->nodes[0] = tip;
    cone->count = 1;
    for (int i = 0; i < cone->count; i++)
        add_producers(cone, cone->nodes[i]);

    for (int i = cone->count - 1; i >= 0; i--) {
        cone->needs[i] = UINT64_C(1) << i;
        for (size_t j = 0; j < pare_node_input_count(cone->nodes[i]); j++)
            cone->needs[i] |= cone_part_for(cone, pare_node_input(cone->nodes[i], j));
    }
}

cone_part cone_part_for(const struct cone *cone, const pare_value *value)
{
    int place = place_of(cone, pare_value_producer(value));
    return place < 0 ? 0 : cone->needs[place];
}

int cone_part_size(cone_part part)
{
    return __builtin_popcountll(part);
}
