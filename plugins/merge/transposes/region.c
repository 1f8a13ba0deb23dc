#include "merge/transposes/region.h"

#include "merge/transposes/layout.h"

#include <stdlib.h>

static void join(pare_match *m, struct region *region, const pare_graph *graph,
                 const pare_node *node)
{
    pare_value *result = pare_node_output(node, 0);
    if (pare_node_graph(node) != graph || map_has_pointer(&region->members, result) ||
        !suits_any_layout(m, node, region->rank))
        return;
    if (map_has_pointer(region->taken, result)) {
        region->is_cut_short = true;
        return;
    }

    map_add_pointer(m, region->taken, result);
    map_add_pointer(m, &region->members, result);
    /* Without memory for the sets, the list must not grow for ever. */
    if (map_has_pointer(&region->members, result))
        value_list_add(m, &region->results, result);
}

static void join_neighbours(pare_match *m, struct region *region, const pare_value *result)
{
    const pare_node *node = pare_value_producer(result);
    const pare_graph *graph = pare_node_graph(node);
    size_t count = data_input_count(node);
    for (size_t i = 0; i < count; i++)
        join(m, region, graph, pare_value_producer(pare_node_input(node, i)));

    for (const pare_use *use = pare_first_use(result); use; use = pare_next_use(use)) {
        if (pare_use_index(use) < data_input_count(pare_use_node(use)))
            join(m, region, graph, pare_use_node(use));
    }
}

static int compare_order(const void *a, const void *b)
{
    const pare_node *first = pare_value_producer(*(pare_value *const *)a);
    const pare_node *second = pare_value_producer(*(pare_value *const *)b);
    return pare_node_precedes(second, first) - pare_node_precedes(first, second);
}

static void list_entries(pare_match *m, struct region *region)
{
    struct map listed = {0};
    for (size_t i = 0; i < region->results.count; i++) {
        const pare_node *node = pare_value_producer(region->results.items[i]);
        size_t count = data_input_count(node);
        for (size_t j = 0; j < count; j++) {
            pare_value *input = pare_node_input(node, j);
            if (!input || map_has_pointer(&region->members, input) ||
                map_has_pointer(&listed, input))
                continue;
            map_add_pointer(m, &listed, input);
            value_list_add(m, &region->entries, input);
        }
    }
}

struct region region_around(pare_match *m, const pare_node *node, struct map *taken)
{
    struct region region = {.rank = pare_value_rank(pare_node_output(node, 0)), .taken = taken};
    join(m, &region, pare_node_graph(node), node);
    for (size_t i = 0; i < region.results.count; i++)
        join_neighbours(m, &region, region.results.items[i]);

    if (region.results.count > 1)
        qsort(region.results.items, region.results.count, sizeof(pare_value *), compare_order);
    list_entries(m, &region);
    return region;
}

bool region_has_use(const struct region *region, const pare_use *use)
{
    const pare_node *user = pare_use_node(use);
    return map_has_pointer(&region->members, pare_node_output(user, 0)) &&
           pare_use_index(use) < data_input_count(user);
}
