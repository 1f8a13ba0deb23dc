/* A match's lifetime: one callback, and the rewrites that it makes. */
#include "rewrite/transaction.h"

void match_begin(pare_match *m, pare_registry *pass, pare_graph *graph, pare_node *root)
{
    m->pass = pass;
    m->graph = graph;
    m->root = root;
}

void match_clear_changes(pare_match *m)
{
    struct changes *changes = &m->changes;
    for (size_t i = 0; i < changes->replaced.count; i++) {
        pare_value *old = changes->replaced.items[i];
        old->successor = NULL;
    }
    for (size_t i = 0; i < changes->new_values.count; i++) {
        pare_value *value = changes->new_values.items[i];
        value->is_removed |= value->is_draft;
        if (value->is_draft)
            match_hold_tensor(m, value->initializer);
    }
    /* A draft that was not committed is dead, and its record goes with the arena. */
    for (size_t i = 0; i < changes->drafts.count; i++) {
        pare_node *node = changes->drafts.items[i];
        node->is_removed |= node->draft != NULL;
        node->draft = NULL;
    }

    if (m->pending.failed)
        model_no_memory(m->model);
    arena_reset(&m->pending);
    *changes = (struct changes){0};
}

/* Only now does no pass point to the data of those that stay, so that it can leave memory. */
static void release_tensors(pare_match *m)
{
    for (size_t i = 0; i < m->held_tensors.count; i++)
        tensor_release(m->held_tensors.items[i]);
    for (size_t i = 0; i < m->held_tensors.count; i++)
        tensor_keep_to_budget(m->held_tensors.items[i]);
    m->held_tensors = (struct list){0};
}

void match_end(pare_match *m, pare_status status)
{
    match_clear_changes(m);
    if (m->held_tensors.count > 0)
        release_tensors(m);

    if (m->scratch.failed)
        model_no_memory(m->model);
    if (status == PARE_FAILED)
        model_fail(m->model, "the pass \"%s\" failed", m->pass->name);
    arena_reset(&m->scratch);
}

void match_free(pare_match *m)
{
    arena_free(&m->scratch);
    arena_free(&m->pending);
    last_bits_free(&m->last_bits);
    recent_folds_free(&m->recent_folds);
}

const pare_tensor *match_hold_tensor(pare_match *m, const pare_tensor *tensor)
{
    if (tensor && !list_push(&m->held_tensors, &m->scratch, (void *)tensor))
        model_no_memory(m->model);
    return model_has_failed(m->model) ? NULL : tensor;
}

bool match_record(pare_match *m, struct list *list, void *item)
{
    if (list_push(list, &m->pending, item))
        return true;

    model_no_memory(m->model);
    return false;
}

static void *checked(pare_match *m, void *memory)
{
    if (!memory)
        model_no_memory(m->model);
    return memory;
}

void *match_alloc(pare_match *m, size_t count, size_t size)
{
    return checked(m, arena_array(&m->pending, count, size));
}

void *pare_scratch(pare_match *m, size_t count, size_t size)
{
    return checked(m, arena_array(&m->scratch, count, size));
}

void match_obstruct(pare_match *m, const char *format, ...)
{
    if (m->changes.obstacle)
        return;

    va_list arguments;
    va_start(arguments, format);
    m->changes.obstacle = checked(m, arena_vprintf(&m->pending, format, arguments));
    va_end(arguments);
}

pare_node *const *match_nodes(const pare_match *m, size_t *count)
{
    if (m->pattern) {
        *count = m->pattern->statements.count;
        return m->matched;
    }
    *count = m->root ? 1 : 0;
    return &m->root;
}

pare_model *pare_match_model(const pare_match *m)
{
    return m->model;
}

const pare_options *pare_match_options(const pare_match *m)
{
    return m->pass->options;
}

pare_node *pare_root(const pare_match *m)
{
    return m->root;
}

void pare_focus(pare_match *m, pare_node *node)
{
    if (!node || node->draft) {
        pare_fail(m, "pare_focus needs a node of the model");
        return;
    }
    m->root = node;
    m->graph = node->graph;
}

void pare_focus_graph(pare_match *m, pare_graph *graph)
{
    m->root = NULL;
    if (graph)
        m->graph = graph;
}
