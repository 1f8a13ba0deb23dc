/* What the passes tell the user: warnings, rejections and rewrites. */
#include "rewrite/transaction.h"

#include <string.h>

enum { MOST_DESCRIBED_NODES = 16 };

static bool is_news(struct ledger *ledger, const char *text)
{
    uint64_t hash = hash_text(0, text);
    if (table_find(&ledger->told, hash, table_same_text, text))
        return false;

    char *kept = arena_text(&ledger->arena, text);
    if (!kept || !table_add(&ledger->told, hash, kept))
        model_no_memory(ledger->model);
    return true;
}

void ledger_tell(struct ledger *ledger, enum event event, const pare_registry *pass,
                 const char *text)
{
    const struct ledger_settings *settings = &ledger->settings;
    if (!settings->listener || (!text && event != EVENT_PROGRESS))
        return;

    bool may_repeat = event == EVENT_PROGRESS || event == EVENT_REWRITE;
    if (may_repeat || is_news(ledger, text))
        settings->listener(event, pass, text, settings->listener_data);
}

bool node_has_name(const pare_node *node, const char *name)
{
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i] && strcmp(node->outputs[i]->name, name) == 0)
            return true;
    }
    return strcmp(node->name, name) == 0;
}

bool is_explained(const pare_match *m, pare_node *const *nodes, size_t count)
{
    const char *subject = m->ledger->settings.explain;
    if (!subject)
        return false;

    for (size_t i = 0; i < count; i++) {
        if (nodes[i] && node_has_name(nodes[i], subject))
            return true;
    }
    return strcmp(m->pass->name, subject) == 0;
}

static const char *describe_node(pare_match *m, const pare_node *node)
{
    return arena_printf(&m->scratch, "%s \"%s\"", node->opcode->name, pare_node_label(node));
}

void explain_rejection(pare_match *m, const char *reason)
{
    const char *subject = m->root ? describe_node(m, m->root) : "the graph";
    m->ledger->has_explained = true;
    if (subject && reason)
        ledger_tell(m->ledger, EVENT_REJECTION, m->pass,
                    arena_printf(&m->scratch, "%s: %s", subject, reason));
}

const char *describe_rewrite(pare_match *m)
{
    size_t count;
    pare_node *const *nodes = match_nodes(m, &count);
    if (count == 0 && m->changes.replaced.count > 0) {
        const pare_value *first = m->changes.replaced.items[0];
        return arena_printf(&m->scratch, "the value \"%s\"", first->name);
    }
    if (count == 0)
        return arena_printf(&m->scratch, "the graph \"%s\"", m->graph->name);

    const char *text = "";
    for (size_t i = 0; text && i < count && i < MOST_DESCRIBED_NODES; i++) {
        if (m->pattern && m->is_missing[i])
            continue;
        const char *next = describe_node(m, nodes[i]);
        text = next ? arena_printf(&m->scratch, "%s%s%s", text, *text ? ", " : "", next) : NULL;
    }
    return text;
}

pare_status pare_reject(pare_match *m, const char *format, ...)
{
    if (m->is_folding)
        return PARE_REJECTED;

    size_t count;
    pare_node *const *nodes = match_nodes(m, &count);
    if (is_explained(m, nodes, count)) {
        va_list arguments;
        va_start(arguments, format);
        explain_rejection(m, arena_vprintf(&m->scratch, format, arguments));
        va_end(arguments);
    }
    if (m->changes.newer && m->root)
        ledger_hold_back(m->ledger, m->changes.newer, m->root);
    match_clear_changes(m);
    return PARE_REJECTED;
}

pare_status pare_fail(pare_match *m, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vprintf(&m->scratch, format, arguments);
    va_end(arguments);
    if (!cause)
        return model_no_memory(m->model);
    return model_fail(m->model, "%s: %s", m->pass->name, cause);
}

void pare_warn(pare_match *m, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ledger_tell(m->ledger, EVENT_WARNING, m->pass, arena_vprintf(&m->scratch, format, arguments));
    va_end(arguments);
}

void pare_note(pare_match *m, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ledger_tell(m->ledger, EVENT_NOTE, m->pass, arena_vprintf(&m->scratch, format, arguments));
    va_end(arguments);
}
