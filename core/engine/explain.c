/* What `--explain` says where no pattern came close. */
#include "engine/rule.h"

#include <string.h>

enum { MOST_FAR_MISSES = 5 };

void explain_far_miss(pare_match *m, size_t matched_nodes, const char *reason)
{
    struct ledger *ledger = m->ledger;
    if (matched_nodes > ledger->far_miss_nodes)
        ledger->far_misses.count = 0;
    if (matched_nodes < ledger->far_miss_nodes || ledger->far_misses.count == MOST_FAR_MISSES)
        return;

    ledger->far_miss_nodes = matched_nodes;
    char *text = arena_printf(&ledger->arena, "%s \"%s\": %s", m->root->opcode->name,
                              pare_node_label(m->root), reason);
    if (!list_push(&ledger->far_misses, &ledger->arena, text))
        model_no_memory(m->model);
}

/* The first statement that reads an output of this one. */
static size_t reader_of(const struct pattern *pattern, size_t index)
{
    for (size_t i = index + 1; i < pattern->statements.count; i++) {
        const struct statement *later = pattern->statements.items[i];
        for (size_t j = 0; j < later->inputs.count; j++) {
            const struct term *input = later->inputs.items[j];
            if (input->name && input->name->definition == pattern->statements.items[index])
                return i;
        }
    }
    return pattern->statements.count - 1;
}

/* A node of the same graph that reads this one, and is one of `operators` unless that is NULL. */
static pare_node *find_reader(const pare_node *node, const char *operators)
{
    for (size_t i = 0; i < node->output_count; i++) {
        for (const pare_use *use = pare_first_use(node->outputs[i]); use; use = use->next) {
            bool is_near = use->node && use->node->graph == node->graph;
            if (is_near && (!operators || pare_node_is(use->node, operators)))
                return use->node;
        }
    }
    return NULL;
}

static void explain_reader(pare_match *m, const pare_node *node, const struct statement *wanted)
{
    const pare_node *reader = find_reader(node, NULL);
    const char *found = reader ? arena_printf(&m->scratch, "%s \"%s\"", reader->opcode->name,
                                              pare_node_label(reader))
                               : "no node of its graph";
    if (found)
        explain_rejection(m, arena_printf(&m->scratch, "\"%s\" is read by %s, not by %s, in `%.*s`",
                                          pare_node_label(node), found, wanted->operators,
                                          wanted->line.length, wanted->line.start));
}

/* Follows the readers of a node that may stand for a statement, as far as the pattern's root. */
static void follow_readers(pare_match *m, const struct rule *rule, size_t index, pare_node *node)
{
    const struct pattern *pattern = rule->pattern;
    while (index + 1 < pattern->statements.count) {
        index = reader_of(pattern, index);
        const struct statement *statement = pattern->statements.items[index];
        pare_node *reader = find_reader(node, statement->operators);
        if (!reader && !statement->is_optional) {
            explain_reader(m, node, statement);
            return;
        }
        if (reader)
            node = reader;
    }

    const char *reason = pattern_miss(m, rule, node);
    if (reason)
        explain_rejection(m, reason);
}

void explain_inner_node(pare_match *m, const struct rule *rule, pare_node *node)
{
    for (size_t i = 0; rule->pattern && i + 1 < rule->pattern->statements.count; i++) {
        const struct statement *statement = rule->pattern->statements.items[i];
        if (pare_node_is(node, statement->operators)) {
            match_begin(m, rule->pass, node->graph, node);
            follow_readers(m, rule, i, node);
            match_end(m, PARE_OK);
            return;
        }
    }
}

static const char *describe_idle_pass(struct ledger *ledger, const pare_registry *pass)
{
    size_t fired = ledger->fired[pass->index];
    if (fired > 0)
        return arena_printf(&ledger->arena, "it rejected nothing; rewrites made: %zu", fired);

    const struct rule *rule = pass->rules.count == 1 ? pass->rules.items[0] : NULL;
    if (!rule || !rule->operators)
        return "it found nothing to rewrite or to reject";
    return arena_printf(&ledger->arena, "its rule starts from %s, and it found no such node",
                        rule->operators);
}

void explain_silence(struct ledger *ledger, const pare_registry *pass)
{
    if (!ledger->settings.explain || ledger->has_explained)
        return;

    for (size_t i = 0; i < ledger->far_misses.count; i++)
        ledger_tell(ledger, EVENT_REJECTION, pass, ledger->far_misses.items[i]);
    if (ledger->far_misses.count > 0)
        return;

    const char *subject = ledger->settings.explain;
    const char *text =
        pass ? describe_idle_pass(ledger, pass)
             : arena_printf(&ledger->arena,
                            "no rule rejected \"%s\": it was rewritten, or no pass of this "
                            "pipeline looks at its operator",
                            subject);
    ledger_tell(ledger, EVENT_NOTE, pass, text);
}
