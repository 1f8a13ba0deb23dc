/* /encoder/layer.0/attention/MatMul_output_0 -> v12
 *
 * Values, and the nodes that have a name, are numbered in the order of the file, so the names
 * depend on nothing but the model's structure. The model's inputs and outputs keep theirs.
 */
#include "support/graph/map.h"
#include "support/graph/walk.h"

#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 24 };

struct renaming {
    pare_match *m;
    struct map ports; /* the model's inputs and outputs, by name */
    size_t value_count;
    size_t node_count;
    bool has_changed;
};

static bool has_name(const void *value, const void *name)
{
    return strcmp(pare_value_name(value), name) == 0;
}

static pare_value *find_port(const struct renaming *renaming, const char *name)
{
    return map_find(&renaming->ports, map_hash_text(0, name), has_name, name);
}

static void add_port(struct renaming *renaming, pare_value *port)
{
    map_add(renaming->m, &renaming->ports, map_hash_text(0, pare_value_name(port)), port);
}

static void rename_value(pare_value *value, void *data)
{
    struct renaming *renaming = data;
    if (find_port(renaming, pare_value_name(value)) == value)
        return;

    char name[NAME_SIZE];
    do
        snprintf(name, sizeof name, "v%zu", renaming->value_count++);
    while (find_port(renaming, name));

    renaming->has_changed |= !has_name(value, name);
    pare_rename_value(renaming->m, value, name);
}

static void rename_node(struct renaming *renaming, pare_node *node)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "n%zu", renaming->node_count++);
    renaming->has_changed |= strcmp(pare_node_name(node), name) != 0;
    pare_rename_node(renaming->m, node, name);
}

static pare_status rename_in_graph(pare_graph *graph, void *data)
{
    if (pare_graph_is_sealed(graph))
        return PARE_OK;

    walk_values(graph, rename_value, data);
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        const char *name = pare_node_name(node);
        if (name && *name)
            rename_node(data, node);
    }
    return PARE_OK;
}

static pare_status rename_all(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct renaming renaming = {.m = m};
    for (size_t i = 0; i < pare_graph_input_count(graph); i++)
        add_port(&renaming, pare_graph_input(graph, i));
    for (size_t i = 0; i < pare_graph_output_count(graph); i++)
        add_port(&renaming, pare_graph_output(graph, i));

    pare_walk_model(pare_match_model(m), rename_in_graph, &renaming);
    if (!renaming.has_changed)
        return pare_reject(m, "the names are short already");
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "finish");
    return pare_add_model_pass(r, rename_all, NULL);
}

PARE_PLUGIN("rename-values", "Give inner values and nodes short, stable names", init);
