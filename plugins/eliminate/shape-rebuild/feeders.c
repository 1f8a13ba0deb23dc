#include "eliminate/shape-rebuild/feeders.h"

/* The node's place among the feeders, or -1. */
static int place_of(const struct feeders *feeders, const pare_node *node)
{
    for (int i = 0; i < feeders->count; i++) {
        if (feeders->nodes[i] == node)
            return i;
    }
    return -1;
}

static bool is_read_only_inside(const struct feeders *feeders, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        const pare_use *use = pare_first_use(pare_node_output(node, i));
        for (; use; use = pare_next_use(use)) {
            if (place_of(feeders, pare_use_node(use)) < 0)
                return false;
        }
    }
    return true;
}

static void add_producers(struct feeders *feeders, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_input_count(node) && feeders->count < MAX_FEEDERS; i++) {
        const pare_value *input = pare_node_input(node, i);
        pare_node *producer = pare_value_constant(input) ? NULL : pare_value_producer(input);
        if (producer && place_of(feeders, producer) < 0 && is_read_only_inside(feeders, producer))
            feeders->nodes[feeders->count++] = producer;
    }
}

void feeders_find(struct feeders *feeders, pare_node *tip)
{
    feeders->nodes[0] = tip;
    feeders->count = 1;
    for (int i = 0; i < feeders->count; i++)
        add_producers(feeders, feeders->nodes[i]);

    for (int i = feeders->count - 1; i >= 0; i--) {
        feeders->needs[i] = UINT64_C(1) << i;
        for (size_t j = 0; j < pare_node_input_count(feeders->nodes[i]); j++)
            feeders->needs[i] |= feeders_needed_for(feeders, pare_node_input(feeders->nodes[i], j));
    }
}

feeder_set feeders_needed_for(const struct feeders *feeders, const pare_value *value)
{
    int place = place_of(feeders, pare_value_producer(value));
    return place < 0 ? 0 : feeders->needs[place];
}

int feeder_set_size(feeder_set part)
{
    return __builtin_popcountll(part);
}
