/* Matching a pattern, from its last statement to its first. Each earlier statement's node is
 * the producer of a value that a later one has bound. */
#include "engine/matcher.h"

#include "engine/compare.h"

#include <string.h>

enum {
    FIRST_PATTERN_OPSET = 7, /* before it, broadcasting was asked for with attributes */
    MOST_OMISSIONS = 4096    /* many optional nodes in a row could take exponential time */
};

static size_t statement_count(const struct search *search)
{
    return search->rule->pattern->statements.count;
}

bool miss(struct search *search, size_t index, const char *format, ...)
{
    pare_match *m = search->m;
    if (!m->ledger->settings.explain)
        return false;

    size_t nodes = 0;
    for (size_t i = index; i < statement_count(search); i++)
        nodes += !m->is_missing[i];
    bool is_asked =
        search->is_dry || is_explained(m, &m->matched[index], statement_count(search) - index);
    if (!is_asked || nodes < search->most_nodes ||
        (nodes == search->most_nodes && search->omissions > 0))
        return false;

    va_list arguments;
    va_start(arguments, format);
    const char *reason = arena_vprintf(&m->scratch, format, arguments);
    va_end(arguments);
    const struct line *line = search->line;
    search->reason = reason && line ? arena_printf(&m->scratch, "%s, in `%.*s`", reason,
                                                   line->length, line->start)
                                    : reason;
    search->most_nodes = nodes;
    return false;
}

static bool is_matched(const struct search *search, const pare_node *node)
{
    for (size_t i = 0; i < statement_count(search); i++) {
        if (search->m->matched[i] == node)
            return true;
    }
    return false;
}

static bool keeps_inner_values(struct search *search)
{
    search->line = NULL;
    for (size_t index = 0; index + 1 < statement_count(search); index++) {
        const struct statement *statement = search->rule->pattern->statements.items[index];
        for (size_t i = 0; !search->m->is_missing[index] && i < statement->outputs.count; i++) {
            const struct term *term = statement->outputs.items[i];
            const pare_value *value = pare_node_output(search->m->matched[index], i);
            const pare_use *use = term->is_shared ? NULL : pare_first_use(value);
            while (use && is_matched(search, use->node))
                use = use->next;
            if (use)
                return miss(search, 0, "\"%s\" is also used outside the pattern", value->name);
        }
    }
    return true;
}

static bool meets_conditions(struct search *search)
{
    const struct list *conditions = &search->rule->pattern->conditions;
    for (size_t i = 0; i < conditions->count; i++) {
        const struct condition *condition = conditions->items[i];
        search->line = &condition->line;
        if (!condition_holds(search->m, condition))
            return miss(search, 0, "the condition is not known to hold");
    }
    return true;
}

/* True when the search is over. */
static bool call_rule(struct search *search)
{
    pare_match *m = search->m;
    size_t rewrites = m->ledger->rewrite_count;
    search->has_matched = true;
    if (search->is_dry)
        return true;

    pare_status status = search->rule->callback(m, search->rule->data);
    if (status == PARE_FAILED)
        pare_fail(m, "the rule failed");

    match_clear_changes(m);
    match_begin(m, m->pass, search->root->graph, search->root);
    return m->ledger->rewrite_count != rewrites || model_has_failed(m->model);
}

/* NULL when only a missing node would read the statement's outputs. */
static const struct binding *bound_output(const pare_match *m, const struct statement *statement)
{
    for (size_t i = 0; i < statement->outputs.count; i++) {
        const struct term *term = statement->outputs.items[i];
        if (term->name && m->bindings[term->name->index].is_bound)
            return &m->bindings[term->name->index];
    }
    return NULL;
}

static bool suits_patterns(const pare_node *node)
{
    return !pare_node_is_opaque(node) &&
           (*node->opcode->domain || node->opcode->version >= FIRST_PATTERN_OPSET);
}

static bool can_match(const pare_node *node, const char *operators)
{
    return node && opcode_is(node->opcode, operators) && suits_patterns(node);
}

static bool match_statement(struct search *search, size_t index, pare_node *node);

static bool match_earlier(struct search *search, size_t matched_index);

static bool match_producer(struct search *search, size_t index, const pare_value *output)
{
    const struct statement *statement = search->rule->pattern->statements.items[index];
    const pare_node *producer = output->producer;
    search->line = &statement->line;
    if (output->graph == search->root->graph && can_match(producer, statement->operators))
        return match_statement(search, index, output->producer);

    if (statement->is_optional)
        return false;
    return miss(search, index + 1, "\"%s\" does not come from %s in the same graph, but from %s",
                output->name, statement->operators, producer ? producer->opcode->name : "no node");
}

/* A missing optional node hands its first operand on. `output` is NULL if nothing reads it. */
static bool match_missing(struct search *search, size_t index, pare_value *output)
{
    const struct statement *statement = search->rule->pattern->statements.items[index];
    search->m->matched[index] = search->root;
    search->m->is_missing[index] = true;
    search->line = &statement->line;
    if (!output)
        return match_earlier(search, index);

    return ++search->omissions <= MOST_OMISSIONS &&
           match_term(search, index, statement->outputs.items[0], output) &&
           match_term(search, index, statement->inputs.items[0], output) &&
           match_earlier(search, index);
}

static bool match_earlier(struct search *search, size_t matched_index)
{
    if (matched_index == 0)
        return keeps_inner_values(search) && meets_conditions(search) && call_rule(search);

    size_t index = matched_index - 1;
    const struct statement *statement = search->rule->pattern->statements.items[index];
    const struct binding *output = bound_output(search->m, statement);
    if (!output)
        return match_missing(search, index, NULL);
    if (!output->value)
        return false;

    size_t bound = search->trail_length;
    if (match_producer(search, index, output->value))
        return true;

    unbind_to(search, bound);
    return statement->is_optional && match_missing(search, index, output->value);
}

static bool can_swap(const pare_node *node, const struct list *terms)
{
    if (terms->count != 2 || node->input_count != 2 || !pare_node_has_trait(node, PARE_COMMUTATIVE))
        return false;

    const struct term *last = terms->items[1];
    return !last->is_variadic && node->inputs[0].value != node->inputs[1].value;
}

static bool match_statement(struct search *search, size_t index, pare_node *node)
{
    const struct statement *statement = search->rule->pattern->statements.items[index];
    search->m->matched[index] = node;
    search->m->is_missing[index] = false;
    search->line = &statement->line;
    if (!match_settings(search, index, &statement->settings) ||
        !match_outputs(search, index, &statement->outputs))
        return false;

    size_t bound = search->trail_length;
    if (match_inputs(search, index, &statement->inputs, false) && match_earlier(search, index))
        return true;

    unbind_to(search, bound);
    search->line = &statement->line;
    return can_swap(node, &statement->inputs) &&
           match_inputs(search, index, &statement->inputs, true) && match_earlier(search, index);
}

static void run_search(struct search *search, pare_match *m, const struct rule *rule,
                       pare_node *root)
{
    /* The trail is large, and needs no zeros. */
    search->m = m;
    search->rule = rule;
    search->root = root;
    search->trail_length = 0;
    search->omissions = 0;
    search->has_matched = false;
    search->most_nodes = 0;
    search->reason = NULL;

    m->pattern = rule->pattern;
    /* A sweep brings only roots of the rule's operators. */
    if (search->is_dry ? can_match(root, rule->operators) : suits_patterns(root))
        match_statement(search, statement_count(search) - 1, root);
    unbind_to(search, 0);
    m->pattern = NULL;
    if (search->has_matched)
        search->reason = NULL;
}

bool pattern_may_match(const struct pattern *pattern, const pare_node *root)
{
    size_t count = pattern->statements.count;
    const struct statement *parent = count > 1 ? pattern->statements.items[count - 2] : NULL;
    if (!parent || parent->is_optional)
        return true;

    for (size_t i = 0; i < root->input_count; i++) {
        const pare_value *input = root->inputs[i].value;
        if (input && input->producer && opcode_is(input->producer->opcode, parent->operators))
            return true;
    }
    return false;
}

void match_pattern(pare_match *m, const struct rule *rule)
{
    struct search search;
    search.is_dry = false;
    run_search(&search, m, rule, m->root);
    if (!search.reason)
        return;

    /* A whole pass has many misses, of which only the close ones are of interest. */
    bool is_for_pass = strcmp(m->ledger->settings.explain, m->pass->name) == 0;
    if (is_for_pass && 2 * search.most_nodes <= statement_count(&search))
        explain_far_miss(m, search.most_nodes, search.reason);
    else
        explain_rejection(m, search.reason);
}

const char *pattern_miss(pare_match *m, const struct rule *rule, pare_node *root)
{
    struct search search;
    search.is_dry = true;
    run_search(&search, m, rule, root);
    return search.reason;
}
