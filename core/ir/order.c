/* The list of a graph's nodes. Each has a number that rises along it, so that two nodes are
 * compared at once. A new node takes a number between those of its neighbours. */
#include "ir/ir.h"

static const uint64_t SPACING = UINT64_C(1) << 32;

/* Numbers a new node. Where its neighbours leave no gap, the shortest run of nodes that spans
 * more than the square of its length is spread out, which costs O(log n) on average. */
static void number(pare_node *node)
{
    uint64_t base = node->previous ? node->previous->order : 0;
    uint64_t parts = 2;
    const pare_node *end = node->next;
    while (end && end->order - base <= parts * parts) {
        end = end->next;
        parts++;
    }

    uint64_t step = end ? (end->order - base) / parts : SPACING;
    for (; node != end; node = node->next) {
        base += step;
        node->order = base;
    }
}

void graph_insert(pare_graph *graph, pare_node *node, pare_node *next)
{
    node->graph = graph;
    node->next = next;
    node->previous = next ? next->previous : graph->last;
    if (node->previous)
        node->previous->next = node;
    else
        graph->first = node;
    if (next)
        next->previous = node;
    else
        graph->last = node;
    graph->node_count++;
    graph->may_have_stale_nodes |= node->is_stale;
    graph->may_have_subgraphs |= node->subgraph_count > 0;
    number(node);
}

/* The node keeps its links, so that a loop can go on from it. */
void graph_unlink(pare_node *node)
{
    pare_graph *graph = node->graph;
    if (node->previous)
        node->previous->next = node->next;
    else
        graph->first = node->next;
    if (node->next)
        node->next->previous = node->previous;
    else
        graph->last = node->previous;
    graph->node_count--;
}

pare_node *node_within(const pare_node *node, const pare_graph *graph)
{
    while (node && node->graph != graph)
        node = node->graph->owner;
    return (pare_node *)node;
}

size_t pare_graph_node_count(const pare_graph *graph)
{
    return graph ? graph->node_count : 0;
}

pare_node *pare_first_node(const pare_graph *graph)
{
    return graph ? graph->first : NULL;
}

pare_node *pare_last_node(const pare_graph *graph)
{
    return graph ? graph->last : NULL;
}

pare_node *pare_next_node(const pare_node *node)
{
    pare_node *next = node ? node->next : NULL;
    while (next && next->is_removed)
        next = next->next;
    return next;
}

pare_node *pare_previous_node(const pare_node *node)
{
    pare_node *previous = node ? node->previous : NULL;
    while (previous && previous->is_removed)
        previous = previous->previous;
    return previous;
}

bool pare_node_precedes(const pare_node *a, const pare_node *b)
{
    return a && b && a->graph == b->graph && a->order < b->order;
}

bool pare_value_is_visible(const pare_value *value, const pare_node *node)
{
    if (!value || value->is_removed)
        return false;

    const pare_node *reader = node_within(node, value->graph);
    return reader && (!value->producer || value->producer->order < reader->order);
}
