/* Carrying out a rewrite that has been validated. */
#include "rewrite/commit.h"

static void place_value(pare_value *value)
{
    value->is_draft = false;
    if (value->initializer)
        graph_add_initializer(value->graph, value, value->initializer);
}

static void link_node(pare_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        pare_value *input = node->inputs[i].value;
        use_link(&node->inputs[i], input);
        node->reads_omitted |= input && input->may_be_omitted;
    }
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i])
            node->outputs[i]->is_draft = false;
    }
    node_set_attributes(node, node->attributes, node->attribute_count);
    import_opset(node);
}

static void place_draft(pare_match *m, pare_node *node)
{
    pare_node *anchor = node->draft->anchor;
    node->draft = NULL;
    node->generation = m->root ? m->root->generation + 1 : 0;
    graph_insert(node->graph, node, anchor);
    link_node(node);
    mark_stale(node);
    m->inferrer->calls_are_stale |= node->opcode->function != NULL;
}

static void place_drafts(pare_match *m)
{
    const struct changes *changes = &m->changes;
    for (size_t i = 0; i < changes->new_values.count; i++)
        place_value(changes->new_values.items[i]);
    for (size_t i = 0; i < changes->drafts.count; i++)
        place_draft(m, changes->drafts.items[i]);
    for (size_t i = 0; i < changes->nested_drafts.count; i++)
        link_node(changes->nested_drafts.items[i]);
    for (size_t i = 0; i < changes->copied_graphs.count; i++) {
        pare_graph *graph = changes->copied_graphs.items[i];
        for (size_t j = 0; j < graph->output_count; j++)
            use_link(&graph->outputs[j], graph->outputs[j].value);
    }
}

/* The name goes with all that the file says under it. */
static void hand_on_name(pare_value *old, pare_value *heir)
{
    bool has_own_type = heir->awaits_name && heir->redeclared;
    if (!has_own_type) {
        heir->declared = old->declared;
        heir->redeclared = old->redeclared;
    }
    heir->name = old->name;
    heir->name_is_new = old->name_is_new;
    heir->origin = old->origin;
    heir->awaits_name = false;
    old->name_is_new = true;
    old->origin = NULL;
}

static pare_value *add_identity(pare_match *m, const pare_value *old, pare_value *replacement)
{
    pare_graph *graph = old->graph;
    pare_node *anchor = old->producer;
    if (!anchor || !pare_value_is_visible(replacement, anchor))
        anchor = NULL;

    pare_node *node = draft_node(m, graph, anchor, draft_opcode(m, graph, "Identity"), 1, 1);
    if (!node || !draft_output(node, 0, old->name))
        return NULL;

    node->inputs[0].value = replacement;
    place_draft(m, node);
    return node->outputs[0];
}

static pare_value *add_constant(pare_match *m, const pare_value *old, const pare_tensor *tensor)
{
    pare_value *value = draft_constant_node(m, old->graph, old->producer, tensor);
    if (value)
        place_draft(m, value->producer);
    return value;
}

static void move_uses(pare_match *m, pare_value *old)
{
    pare_value *replacement = old->successor;
    pare_value *output = replacement;
    if (old->output_uses > 0 && replacement->awaits_name &&
        would_return_initializer(old, replacement))
        output = add_constant(m, old, replacement->initializer);
    else if (needs_identity(old, replacement))
        output = add_identity(m, old, replacement);
    if (!output)
        return;
    if (old->output_uses > 0 && !output->is_input)
        hand_on_name(old, output);

    /* The node that stands in for an initializer gives the type that the rewrite declared for it.
     */
    if (output != replacement && replacement->redeclared &&
        would_return_initializer(old, replacement)) {
        output->declared = replacement->declared;
        output->redeclared = true;
    }

    pare_use *next;
    for (pare_use *use = old->uses; use; use = next) {
        next = use->next;
        if (use->node && !use_can_read(use, replacement))
            continue;

        use_unlink(use);
        use_link(use, use->node ? replacement : output);
        mark_stale(use->node ? use->node : old->graph->owner);
    }
}

static bool has_shape_rule(const pare_node *node)
{
    const struct definition *definition = node->opcode->definition;
    return node->opcode->function || (definition && definition->shape_rule);
}

/* A new value takes the name of the one that it replaced, and a new node that of its producer. */
static void inherit(pare_value *old)
{
    pare_value *heir = old->successor;
    if (!heir || !old->is_removed || heir->is_removed)
        return;

    pare_node *node = heir->producer;
    if (node && node->is_new && !*node->name && old->producer) {
        node->name = old->producer->name;
        node->name_is_new = true;
    }
    if (!heir->awaits_name || heir->is_input)
        return;

    bool has_own_type = heir->redeclared;
    hand_on_name(old, heir);
    if (node && !has_shape_rule(node) && !has_own_type && old->type &&
        node->opcode != (old->producer ? old->producer->opcode : NULL)) {
        heir->declared = old->type;
        heir->redeclared = true;
    }
}

/* Marks what is new and has not inherited a name yet. */
static void mark_new(const struct changes *changes, bool is_new)
{
    for (size_t i = 0; i < changes->new_values.count; i++) {
        pare_value *value = changes->new_values.items[i];
        value->awaits_name = is_new;
    }
    for (size_t i = 0; i < changes->drafts.count; i++) {
        pare_node *node = changes->drafts.items[i];
        node->is_new = is_new;
        for (size_t j = 0; j < node->output_count; j++) {
            if (node->outputs[j])
                node->outputs[j]->awaits_name = is_new;
        }
    }
}

static void append(pare_match *m, struct list *list, const struct list *more)
{
    for (size_t i = 0; i < more->count; i++)
        match_record(m, list, more->items[i]);
}

/* `values` holds the inputs and outputs of the graphs whose ports were listed anew. */
static void remove_what_died(pare_match *m, struct list *values)
{
    const struct changes *changes = &m->changes;
    struct list nodes = {0};
    append(m, values, &changes->replaced);
    append(m, values, &changes->new_values);
    append(m, values, &changes->removed_initializers);
    append(m, &nodes, &changes->drafts);
    append(m, &nodes, &changes->superseded);
    for (size_t i = 0; i < values->count; i++) {
        const pare_value *value = values->items[i];
        if (value->producer)
            match_record(m, &nodes, value->producer);
    }
    remove_functions(m, &nodes);
    remove_unused(m, &nodes, values);

    for (size_t i = 0; i < values->count; i++) {
        pare_value *value = values->items[i];
        if (value->producer || value->is_input || value->is_initializer)
            continue;
        value->is_removed = true;
        if (value->use_count > 0)
            pare_fail(m, "the input \"%s\" was dropped, but is still used", value->name);
    }
    finish_removals(m);
}

static void apply_declarations(pare_match *m)
{
    for (size_t i = 0; i < m->changes.declarations.count; i++) {
        const struct relabeling *declaration = m->changes.declarations.items[i];
        pare_value *value = declaration->value;
        value->declared = declaration->type;
        value->redeclared = true;
        if (value->is_input && !value->graph->owner)
            m->inferrer->all_is_stale = true;
        else if (value->producer && !has_shape_rule(value->producer))
            mark_stale(value->producer);
    }
}

static void apply_renames(pare_match *m)
{
    for (size_t i = 0; i < m->changes.renames.count; i++) {
        const struct relabeling *rename = m->changes.renames.items[i];
        if (rename->value) {
            rename->value->name = rename->name;
            rename->value->name_is_new = true;
        } else {
            rename->node->name = rename->name;
            rename->node->name_is_new = true;
        }
    }
}

/* A type that came with a name must not contradict what the new node computes. */
static void drop_wrong_declarations(const pare_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        pare_value *value = node->outputs[i];
        if (!value || value->output_uses > 0 || pare_value_dtype(value) == PARE_UNDEFINED)
            continue;
        if (value->declared && pare_type_dtype(value->declared) != pare_value_dtype(value)) {
            value->declared = NULL;
            value->redeclared = true;
        }
    }
}

static void infer_drafts(pare_match *m)
{
    if (m->inferrer->all_is_stale)
        infer_model(m->inferrer);

    m->first_new_node = NULL;
    for (size_t i = 0; i < m->changes.drafts.count; i++) {
        pare_node *node = m->changes.drafts.items[i];
        if (node->is_removed)
            continue;
        if (node->is_stale)
            infer_node(m->inferrer, node);
        drop_wrong_declarations(node);
        if (pare_node_precedes(node, m->first_new_node) ||
            (!m->first_new_node && node->graph == m->graph))
            m->first_new_node = node;
    }
}

void apply_changes(pare_match *m)
{
    const struct changes *changes = &m->changes;
    lower_ir_version(m->model, changes->lowered_ir_version);
    raise_ir_version(m->model, changes->ir_version);
    apply_opsets(m);
    apply_declarations(m);

    struct list values = {0};
    place_drafts(m);
    mark_new(changes, true);
    apply_ports(m, &values);
    for (size_t i = 0; i < changes->replaced.count && !model_has_failed(m->model); i++) {
        pare_value *old = changes->replaced.items[i];
        if (old->successor)
            move_uses(m, old);
    }
    if (model_has_failed(m->model))
        return;

    remove_what_died(m, &values);
    /* A value that replaces several holds what the root computed, so that name comes first. */
    if (pare_node_output(m->root, 0))
        inherit(pare_node_output(m->root, 0));
    for (size_t i = 0; i < changes->replaced.count; i++)
        inherit(changes->replaced.items[i]);
    mark_new(changes, false);
    apply_renames(m);
    if (!model_has_failed(m->model))
        infer_drafts(m);
}
