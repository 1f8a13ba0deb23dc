/* Making names unique, once, after all rewrites.
 *
 * Names from the file are kept. A proposal gets a number when any value of the same main graph
 * or function has that name. So does a kept name that has come to hide another one, because a
 * rewrite has moved a name or a value.
 */
#include "ir/ir.h"

#include <string.h>

struct name {
    const char *text;
    size_t last_number;      /* that was put behind it to make another name */
    const pare_value *owner; /* the value in scope that has it */
};

struct naming {
    pare_model *model;
    struct arena arena;
    struct table names;
    bool is_interface; /* the values being named have the first pick */
    bool has_proposal;
};

typedef void value_fn(struct naming *naming, pare_value *value);

static bool has_text(const void *item, const void *key)
{
    const struct name *name = item;
    return strcmp(name->text, key) == 0;
}

static struct name *find(const struct naming *naming, const char *text)
{
    return table_find(&naming->names, hash_text(0, text), has_text, text);
}

static struct name *reserve(struct naming *naming, const char *text)
{
    uint64_t hash = hash_text(0, text);
    struct name *name = table_find(&naming->names, hash, has_text, text);
    if (name)
        return name;

    name = arena_copy(&naming->arena, &(struct name){.text = text}, sizeof *name);
    if (!name || !table_add(&naming->names, hash, name)) {
        model_no_memory(naming->model);
        return NULL;
    }
    return name;
}

static struct name *reserve_unused(struct naming *naming, const char *proposal)
{
    struct name *taken = find(naming, proposal);
    const char *text = proposal;
    while (taken && text && find(naming, text))
        text = arena_printf(&naming->model->arena, "%s_%zu", proposal, ++taken->last_number);
    return text ? reserve(naming, text) : NULL;
}

static void for_each_value(struct naming *naming, const pare_graph *graph, value_fn *visit)
{
    for (size_t i = 0; i < graph->input_count; i++)
        visit(naming, graph->inputs[i]);
    for (pare_value *value = graph->first_initializer; value; value = value->next_initializer)
        visit(naming, value);
    for (const pare_node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->output_count; i++) {
            if (node->outputs[i])
                visit(naming, node->outputs[i]);
        }
    }
}

static void reserve_kept(struct naming *naming, pare_value *value)
{
    if (!value->name_is_new)
        reserve(naming, value->name);
}

static pare_status reserve_graph(pare_graph *graph, void *naming)
{
    for_each_value(naming, graph, reserve_kept);
    return PARE_OK;
}

static void enter_scope(struct naming *naming, pare_value *value)
{
    bool may_keep = !value->name_is_new || naming->is_interface;
    struct name *name = may_keep ? reserve(naming, value->name) : NULL;
    if (!name || (name->owner && name->owner != value))
        name = reserve_unused(naming, value->name);
    if (!name)
        return;

    name->owner = value;
    value->name = name->text;
    value->name_is_new = false;
}

static void leave_scope(struct naming *naming, pare_value *value)
{
    struct name *name = find(naming, value->name);
    if (name)
        name->owner = NULL;
}

static void name_values(struct naming *naming, const pare_graph *graph)
{
    for_each_value(naming, graph, enter_scope);
    for (const pare_node *node = graph->first; node && graph->may_have_subgraphs;
         node = node->next) {
        for (size_t i = 0; i < node->subgraph_count; i++)
            name_values(naming, pare_node_subgraph(node, i));
    }
    if (graph->owner)
        for_each_value(naming, graph, leave_scope);
}

static void forget_names(struct naming *naming)
{
    table_free(&naming->names);
    arena_reset(&naming->arena);
}

/* Some tools need every node to have a name once any has. Its result tells where it belongs. */
static const char *propose_name(struct naming *naming, const pare_node *node)
{
    const pare_value *result = node->output_count > 0 ? node->outputs[0] : NULL;
    if (!result)
        return node->opcode->name;

    const char *name =
        arena_printf(&naming->model->arena, "%s_%s", node->opcode->name, result->name);
    if (!name)
        model_no_memory(naming->model);
    return name ? name : "";
}

static pare_status name_nodes(pare_graph *graph, void *data)
{
    struct naming *naming = data;
    bool has_proposal = false;
    bool has_names = false;
    for (const pare_node *node = graph->first; node; node = node->next) {
        has_proposal |= node->name_is_new;
        has_names |= *node->name != '\0';
    }
    if (!has_proposal)
        return PARE_OK;

    for (const pare_node *node = graph->first; node; node = node->next) {
        if (!node->name_is_new)
            reserve(naming, node->name);
    }
    for (pare_node *node = graph->first; node; node = node->next) {
        if (has_names && node->name_is_new && !*node->name)
            node->name = propose_name(naming, node);
        bool is_proposal = node->name_is_new && *node->name;
        const struct name *name = is_proposal ? reserve_unused(naming, node->name) : NULL;
        if (name)
            node->name = name->text;
        node->name_is_new = false;
    }
    forget_names(naming);
    return PARE_OK;
}

static void notice_proposal(struct naming *naming, pare_value *value)
{
    naming->has_proposal |= value->name_is_new;
}

static void name_all_values(struct naming *naming, pare_graph *body)
{
    pare_walk_graph(body, reserve_graph, naming);

    naming->is_interface = true;
    for (size_t i = 0; i < body->input_count; i++)
        enter_scope(naming, body->inputs[i]);
    for (size_t i = 0; i < body->output_count; i++)
        enter_scope(naming, body->outputs[i].value);
    naming->is_interface = false;

    name_values(naming, body);
    forget_names(naming);
}

static void name_body(struct naming *naming, pare_graph *body)
{
    /* The kept names of one graph differ from each other. */
    naming->has_proposal = false;
    for_each_value(naming, body, notice_proposal);
    if (naming->has_proposal || body->may_have_subgraphs)
        name_all_values(naming, body);
    pare_walk_graph(body, name_nodes, naming);
}

bool model_settle_names(pare_model *model)
{
    if (model->names_are_unsettled && !model_has_failed(model)) {
        struct naming naming = {.model = model};
        name_body(&naming, model->graph);
        for (size_t i = 0; i < model->functions.count; i++)
            name_body(&naming, model->functions.items[i]);
        arena_free(&naming.arena);
        model->names_are_unsettled = false;
    }
    return !model_has_failed(model);
}
