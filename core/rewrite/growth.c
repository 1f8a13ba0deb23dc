/* How much a rewrite enlarges the model: its new constants, less those that it leaves unused. */
#include "rewrite/commit.h"

static void mark_leaving(pare_match *m, struct list *leaving, pare_node *node)
{
    if (node && !node->is_leaving && match_record(m, leaving, node))
        node->is_leaving = true;
}

static bool is_only_used_by_leaving(const pare_value *value)
{
    if (!value || value->successor)
        return true;
    if (value->frees_nothing)
        return false;

    for (const pare_use *use = value->uses; use; use = use->next) {
        if (!use->node || !use->node->is_leaving)
            return false;
    }
    return true;
}

static bool will_be_unused(const pare_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        if (!is_only_used_by_leaving(node->outputs[i]))
            return false;
    }
    return true;
}

static size_t constant_bytes(const pare_value *value)
{
    const pare_tensor *tensor = pare_value_constant(value);
    return tensor ? pare_tensor_bytes(tensor) : 0;
}

/* Marks the values that must not be counted: those that drafts read, and those counted already. */
static void keep(pare_match *m, struct list *kept, pare_value *value)
{
    if (value && !value->frees_nothing && match_record(m, kept, value))
        value->frees_nothing = true;
}

static size_t release_inputs(pare_match *m, struct list *leaving, struct list *kept,
                             const pare_node *node)
{
    size_t freed = 0;
    for (size_t i = 0; i < node->input_count; i++) {
        pare_value *input = node->inputs[i].value;
        if (!input || input->successor || !is_only_used_by_leaving(input))
            continue;

        if (pare_value_constant(input)) {
            freed += constant_bytes(input);
            keep(m, kept, input);
        } else if (input->producer && will_be_unused(input->producer)) {
            mark_leaving(m, leaving, input->producer);
        }
    }
    return freed;
}

size_t pare_max_growth(const pare_match *m)
{
    return m->pass->max_growth;
}

size_t growth_of_changes(pare_match *m)
{
    const struct changes *changes = &m->changes;
    struct list leaving = {0};
    struct list kept = {0};
    size_t freed = 0;

    for (size_t i = 0; i < changes->drafts.count; i++) {
        const pare_node *draft = changes->drafts.items[i];
        for (size_t j = 0; j < draft->input_count; j++)
            keep(m, &kept, draft->inputs[j].value);
    }
    for (size_t i = 0; i < changes->superseded.count; i++)
        mark_leaving(m, &leaving, changes->superseded.items[i]);
    for (size_t i = 0; i < changes->replaced.count; i++) {
        const pare_value *old = changes->replaced.items[i];
        keep(m, &kept, old->successor);
        freed += old->successor ? constant_bytes(old) : 0;
        if (old->producer && will_be_unused(old->producer))
            mark_leaving(m, &leaving, old->producer);
    }
    for (size_t i = 0; i < leaving.count; i++)
        freed += release_inputs(m, &leaving, &kept, leaving.items[i]);

    while (leaving.count > 0)
        ((pare_node *)list_pop(&leaving))->is_leaving = false;
    while (kept.count > 0)
        ((pare_value *)list_pop(&kept))->frees_nothing = false;
    return changes->added_bytes > freed ? changes->added_bytes - freed : 0;
}
