#include "engine/progress.h"

#include <onnxpare/plugin.h>

/* The operators in their order. Constants and names do not count. */
struct form {
    size_t nodes;
    uint64_t hash;
};

static void add_graph(struct form *form, const pare_graph *graph)
{
    form->nodes += graph->node_count;
    for (const pare_node *node = graph->first; node; node = node->next) {
        form->hash = hash_text(form->hash, node->opcode->name);
        for (size_t i = 0; i < node->subgraph_count; i++)
            add_graph(form, pare_node_subgraph(node, i));
    }
}

static struct form form_of(const pare_model *model)
{
    struct form form = {0};
    add_graph(&form, model->graph);
    for (size_t i = 0; i < model->functions.count; i++)
        add_graph(&form, model->functions.items[i]);
    return form;
}

static bool is_any_form(const void *item, const void *key)
{
    (void)item;
    (void)key;
    return true;
}

enum advance progress_judge(struct progress *progress, pare_model *model)
{
    struct form form = form_of(model);
    bool has_grown = form.nodes > progress->nodes;
    progress->nodes = form.nodes;
    if (form.nodes < progress->fewest_nodes) {
        progress->fewest_nodes = form.nodes;
        return SHRUNK;
    }
    if (has_grown || table_find(&progress->forms, form.hash, is_any_form, NULL))
        return STALLED;
    if (!table_add(&progress->forms, form.hash, model))
        model_no_memory(model);
    return REARRANGED;
}

void progress_free(struct progress *progress)
{
    table_free(&progress->forms);
}
