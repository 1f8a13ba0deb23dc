/* Topological sorting. A node that comes too early waits until its last input is defined. */
#include "ir/ir.h"

#include <stdlib.h>

/* While a graph is sorted, each node's `order` is its index in `entries`. */
struct entry {
    pare_node *node;
    size_t missing_inputs;
    struct entry *next;
};

struct sorting {
    pare_graph *graph;
    struct entry *entries;
    struct entry *last_sorted;
    size_t sorted_count;
};

typedef void reader_fn(const pare_node *node, const pare_node *reader, void *data);

/* Visits each node of the same graph that reads an output, itself or from a subgraph. */
static void for_each_reader(const pare_node *node, reader_fn *visit, void *data)
{
    for (size_t i = 0; i < node->output_count; i++) {
        for (const pare_use *use = pare_first_use(node->outputs[i]); use; use = use->next) {
            const pare_node *reader = node_within(use->node, node->graph);
            if (reader)
                visit(node, reader, data);
        }
    }
}

static void check_order(const pare_node *node, const pare_node *reader, void *is_sorted)
{
    if (reader->order <= node->order)
        *(bool *)is_sorted = false;
}

static void count_input(const pare_node *node, const pare_node *reader, void *data)
{
    (void)node;
    struct sorting *sorting = data;
    sorting->entries[reader->order].missing_inputs++;
}

static void append(struct sorting *sorting, struct entry *entry)
{
    sorting->last_sorted->next = entry;
    sorting->last_sorted = entry;
    sorting->sorted_count++;
}

static void provide_input(const pare_node *node, const pare_node *reader, void *data)
{
    (void)node;
    struct sorting *sorting = data;
    struct entry *entry = &sorting->entries[reader->order];
    entry->missing_inputs--;
    if (entry->missing_inputs == 0)
        append(sorting, entry);
}

/* Each node also waits for its own turn, so none moves forward. */
static void sort_entries(struct sorting *sorting, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for_each_reader(sorting->entries[i].node, count_input, sorting);

    for (size_t i = 0; i < count; i++) {
        const struct entry *done = sorting->last_sorted;
        provide_input(NULL, sorting->entries[i].node, sorting);
        for (const struct entry *entry = done->next; entry; entry = entry->next)
            for_each_reader(entry->node, provide_input, sorting);
    }
}

static pare_status report_cycle(const struct sorting *sorting)
{
    const struct entry *stuck = sorting->entries;
    while (stuck->missing_inputs == 0)
        stuck++;
    return model_fail(sorting->graph->model,
                      "the graph has a cycle: the inputs of node \"%s\" are never computed",
                      pare_node_label(stuck->node));
}

static void relink(pare_graph *graph, const struct entry *sorted)
{
    graph->first = NULL;
    graph->last = NULL;
    graph->node_count = 0;
    for (; sorted; sorted = sorted->next)
        graph_insert(graph, sorted->node, NULL);
}

static pare_status sort_nodes(pare_graph *graph, void *data)
{
    (void)data;
    bool is_sorted = true;
    for (const pare_node *node = graph->first; node; node = node->next)
        for_each_reader(node, check_order, &is_sorted);
    if (is_sorted)
        return PARE_OK;

    struct entry head = {0};
    struct sorting sorting = {graph, calloc(graph->node_count, sizeof head), &head, 0};
    if (!sorting.entries)
        return model_no_memory(graph->model);

    size_t count = 0;
    for (pare_node *node = graph->first; node; node = node->next) {
        node->order = count;
        sorting.entries[count++] = (struct entry){.node = node, .missing_inputs = 1};
    }
    sort_entries(&sorting, count);

    pare_status status = sorting.sorted_count == count ? PARE_OK : report_cycle(&sorting);
    if (status == PARE_OK)
        relink(graph, head.next);
    free(sorting.entries);
    return status;
}

/* A subgraph may return a value from around it. No node reads that, so sorting does not see it. */
static pare_status check_outputs(pare_graph *graph, void *data)
{
    (void)data;
    for (size_t i = 0; i < graph->output_count; i++) {
        const pare_value *value = graph->outputs[i].value;
        if (value->graph != graph && !pare_value_is_visible(value, graph->owner))
            return model_fail(
                graph->model,
                "a subgraph of node \"%s\" returns \"%s\", which is not defined before it",
                pare_node_label(graph->owner), value->name);
    }
    return PARE_OK;
}

bool graph_sort(pare_graph *graph)
{
    return pare_walk_graph(graph, sort_nodes, NULL) == PARE_OK &&
           pare_walk_graph(graph, check_outputs, NULL) == PARE_OK;
}
