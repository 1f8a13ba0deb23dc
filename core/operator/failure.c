/* Proofs that a subgraph cannot run to any good end. */
#include "operator/facts.h"

/* How many of the nodes after a subgraph's owner are tried with its results. */
enum { MOST_READERS = 64 };

/* The nodes that a supposition has reached, in the order of their graph. */
struct readers {
    pare_node *nodes[MOST_READERS];
    size_t count;
};

static bool node_must_fail(const pare_node *node)
{
    return node->calls_failure || (node->contradiction && !reads_unproved(node));
}

bool graph_must_fail(const pare_graph *graph)
{
    for (const pare_node *node = graph->first; node; node = node->next) {
        if (!node->is_stale && node_must_fail(node))
            return true;
    }
    return false;
}

bool graph_holds_failing_body(const pare_graph *graph)
{
    for (const pare_node *node = graph->first; node; node = node->next) {
        if (pare_call_holds_failing_body(node))
            return true;
        for (size_t i = 0; i < node->subgraph_count; i++) {
            const pare_graph *body = pare_node_subgraph(node, i);
            if (graph_must_fail(body) || graph_holds_failing_body(body))
                return true;
        }
    }
    return false;
}

bool pare_call_holds_failing_body(const pare_node *call)
{
    return call && !call->is_stale && call->calls_failing_body;
}

static void add_reader(struct readers *readers, pare_node *node)
{
    size_t place = readers->count;
    while (place > 0 && readers->nodes[place - 1]->order > node->order)
        place--;
    if (readers->count == MOST_READERS || (place > 0 && readers->nodes[place - 1] == node))
        return;
    for (size_t i = readers->count++; i > place; i--)
        readers->nodes[i] = readers->nodes[i - 1];
    readers->nodes[place] = node;
}

/* A node with a body is left out, as it could cost any time. What is known of it still holds. */
static void add_stale_readers(struct readers *readers, const pare_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        for (const pare_use *use = pare_first_use(node->outputs[i]); use; use = use->next) {
            pare_node *reader = use->node;
            if (reader && reader->graph == node->graph && reader->is_stale && !reader->draft &&
                reader->subgraph_count == 0 && !reader->opcode->function)
                add_reader(readers, reader);
        }
    }
}

static bool some_reader_fails(struct inferrer *inferrer, const pare_node *owner,
                              struct readers *readers)
{
    add_stale_readers(readers, owner);
    for (size_t i = 0; i < readers->count; i++) {
        infer_node(inferrer, readers->nodes[i]);
        if (node_must_fail(readers->nodes[i]))
            return true;
        add_stale_readers(readers, readers->nodes[i]);
    }
    return false;
}

bool results_must_fail(struct inferrer *inferrer, const pare_graph *body, struct arena *scratch)
{
    const pare_node *owner = body->owner;
    struct facts *proved = arena_array(scratch, owner->output_count, sizeof *proved);
    if (!proved || body->output_count != owner->output_count)
        return false;

    for (size_t i = 0; i < owner->output_count; i++) {
        struct facts supposed = facts_of(body->outputs[i].value);
        proved[i] = facts_of(owner->outputs[i]);
        if (owner->outputs[i])
            store_facts(owner->outputs[i], &supposed);
    }
    inferrer->is_supposing = true;
    struct readers readers = {.count = 0};
    bool fails = some_reader_fails(inferrer, owner, &readers);

    for (size_t i = 0; i < owner->output_count; i++) {
        if (owner->outputs[i])
            store_facts(owner->outputs[i], &proved[i]);
    }
    for (size_t i = 0; i < readers.count; i++)
        infer_node(inferrer, readers.nodes[i]);
    inferrer->is_supposing = false;
    return fails;
}
