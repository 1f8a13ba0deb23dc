/* Matching a pattern, from its last statement to its first. Each earlier statement's node is
 * the producer of a value that a later one has bound. */
#include "engine/rule.h"

#include <onnxpare/query.h>

#include <string.h>

/* Before this opset, broadcasting was asked for with attributes. */
enum { FIRST_PATTERN_OPSET = 7 };

struct search {
    pare_match *m;
    const struct rule *rule;
    pare_node *root;
    size_t trail[MAX_NAMES]; /* the names bound so far, for backtracking */
    size_t trail_length;
    bool has_called;

    /* The attempt that got furthest, for `--explain`. */
    size_t most_nodes;
    const char *reason;
};

static size_t statement_count(const struct search *search)
{
    return search->rule->pattern->statements.count;
}

/* Notes why an attempt failed after the nodes from `index` on had matched. Returns false. */
PARE_PRINTF(3, 4) static bool miss(struct search *search, size_t index, const char *format, ...)
{
    pare_match *m = search->m;
    size_t nodes = statement_count(search) - index;
    bool is_near = 2 * nodes > statement_count(search) && nodes >= search->most_nodes;
    if (is_near && is_explained(m, &m->matched[index], nodes)) {
        va_list arguments;
        va_start(arguments, format);
        search->reason = arena_vprintf(&m->scratch, format, arguments);
        search->most_nodes = nodes;
        va_end(arguments);
    }
    return false;
}

static bool bind(struct search *search, const struct name *name, struct binding wanted)
{
    struct binding *binding = &search->m->bindings[name->index];
    if (!binding->is_bound) {
        *binding = wanted;
        binding->is_bound = true;
        search->trail[search->trail_length++] = name->index;
        return true;
    }
    if (binding->value != wanted.value || binding->count != wanted.count)
        return false;
    return wanted.count == 0 ||
           memcmp(binding->list, wanted.list, wanted.count * sizeof(pare_value *)) == 0;
}

static void unbind_to(struct search *search, size_t length)
{
    while (search->trail_length > length)
        search->m->bindings[search->trail[--search->trail_length]] = (struct binding){0};
}

/* Whether the constant leaves the shape of the node's result to the other operands. */
static bool is_neutral_in_shape(const pare_node *node, const pare_value *constant)
{
    for (size_t i = 0; i < node->input_count; i++) {
        const pare_value *other = node->inputs[i].value;
        if (other != constant && pare_broadcasts_into(constant, other))
            return true;
    }
    return pare_value_rank(constant) == 0;
}

static bool holds_ints(const pare_value *value, const pare_attribute *ints)
{
    pare_dim contents[PARE_MAX_CONTENTS];
    if (pare_value_rank(value) != 1 || pare_value_contents(value, contents) != (int)ints->count)
        return false;

    for (size_t i = 0; i < ints->count; i++) {
        if (!pare_dim_is(contents[i], ints->ints[i]))
            return false;
    }
    return true;
}

/* 0.1 means what the value's type makes of it. */
static bool holds_number(const pare_value *value, const struct term *term)
{
    pare_dtype dtype = pare_value_dtype(value);
    if (term->is_near)
        return pare_is_constant_near(value, term->number);
    if (pare_dtype_is_float(dtype) && pare_dtype_is_ordinary(dtype))
        return pare_is_constant_of(value, pare_dtype_round(dtype, term->number));
    return pare_is_constant_of(value, term->number);
}

static bool has_dtype(const pare_value *value, uint64_t dtypes)
{
    pare_dtype dtype = pare_value_dtype(value);
    return (unsigned)dtype < 64 && (dtypes & PARE_DTYPE_BIT(dtype));
}

/* What keeps a value from fitting a term; NULL when it fits. */
static const char *misfit(const pare_node *node, const struct term *term, const pare_value *value)
{
    if (term->is_constant && !pare_value_constant(value))
        return "is not constant";
    if (term->dtypes && !has_dtype(value, term->dtypes))
        return "does not have the element type that the pattern asks for";
    if (term->rank >= 0 && pare_value_rank(value) != term->rank)
        return "does not have the rank that the pattern asks for";
    if (term->kind == TERM_INTS && !holds_ints(value, term->ints))
        return "is not the list that the pattern asks for";
    if (term->kind != TERM_NUMBER)
        return NULL;

    if (!holds_number(value, term))
        return "is not the constant that the pattern asks for";
    if (!pare_node_has_trait(node, PARE_ELEMENTWISE))
        return pare_value_rank(value) == 0 ? NULL : "is no scalar";
    return is_neutral_in_shape(node, value) ? NULL : "may broadcast the result";
}

static bool match_term(struct search *search, size_t index, const struct term *term,
                       pare_value *value)
{
    const pare_node *node = search->m->matched[index];
    if (!value && !term->is_optional)
        return miss(search, index, "\"%s\" lacks an operand or output", pare_node_label(node));

    const char *fault = value ? misfit(node, term, value) : NULL;
    if (fault)
        return miss(search, index, "\"%s\" %s", value->name, fault);
    if (term->name && !bind(search, term->name, (struct binding){.value = value}))
        return miss(search, index, "\"%s\" does not read the value bound to %s",
                    pare_node_label(node), term->name->text);
    return true;
}

static bool match_rest(struct search *search, size_t index, const struct term *term, size_t first)
{
    const pare_node *node = search->m->matched[index];
    struct binding rest = {.count = node->input_count > first ? node->input_count - first : 0};
    rest.list = pare_scratch(search->m, rest.count, sizeof(pare_value *));
    if (!rest.list)
        return false;

    for (size_t i = 0; i < rest.count; i++) {
        rest.list[i] = node->inputs[first + i].value;
        const char *fault = rest.list[i] ? misfit(node, term, rest.list[i]) : NULL;
        if (fault)
            return miss(search, index, "\"%s\" %s", rest.list[i]->name, fault);
    }
    return !term->name || bind(search, term->name, rest);
}

static bool match_inputs(struct search *search, size_t index, const struct list *terms,
                         bool is_swapped)
{
    const pare_node *node = search->m->matched[index];
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *term = terms->items[i];
        if (term->is_variadic)
            return match_rest(search, index, term, i);
        if (!match_term(search, index, term, pare_node_input(node, is_swapped ? 1 - i : i)))
            return false;
    }
    for (size_t i = terms->count; i < node->input_count; i++) {
        if (node->inputs[i].value)
            return miss(search, index, "\"%s\" has more operands than the pattern",
                        pare_node_label(node));
    }
    return true;
}

static bool match_outputs(struct search *search, size_t index, const struct list *terms)
{
    const pare_node *node = search->m->matched[index];
    for (size_t i = 0; i < terms->count; i++) {
        if (!match_term(search, index, terms->items[i], pare_node_output(node, i)))
            return false;
    }
    for (size_t i = terms->count; i < node->output_count; i++) {
        if (pare_value_use_count(node->outputs[i]) > 0)
            return miss(search, index, "the output \"%s\" is used", node->outputs[i]->name);
    }
    return true;
}

/* A pattern may write a float as an integer. */
static bool attribute_fits(const pare_attribute *wanted, const pare_attribute *found)
{
    pare_attribute_kind kind = pare_attribute_kind_of(found);
    bool is_whole_float = (wanted->kind == PARE_ATTRIBUTE_INT && kind == PARE_ATTRIBUTE_FLOAT) ||
                          (wanted->kind == PARE_ATTRIBUTE_INTS && kind == PARE_ATTRIBUTE_FLOATS);
    if (!is_whole_float || wanted->count != found->count)
        return attributes_equal(wanted, found);

    for (size_t i = 0; i < wanted->count; i++) {
        if ((double)wanted->ints[i] != found->floats[i])
            return false;
    }
    return true;
}

static bool match_settings(struct search *search, size_t index, const struct list *settings)
{
    const pare_node *node = search->m->matched[index];
    for (size_t i = 0; i < settings->count; i++) {
        const struct setting *setting = settings->items[i];
        if (!attribute_fits(setting->value, node_find_attribute(node, setting->name)))
            return miss(search, index, "\"%s\" differs from the pattern in its attribute %s",
                        pare_node_label(node), setting->name);
    }
    return true;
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
    for (size_t index = 0; index + 1 < statement_count(search); index++) {
        const struct statement *statement = search->rule->pattern->statements.items[index];
        for (size_t i = 0; i < statement->outputs.count; i++) {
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

/* True when the search is over. */
static bool call_rule(struct search *search)
{
    pare_match *m = search->m;
    size_t rewrites = m->ledger->rewrite_count;
    search->has_called = true;
    pare_status status = search->rule->callback(m, search->rule->data);
    if (status == PARE_FAILED)
        pare_fail(m, "the rule failed");

    match_clear_changes(m);
    match_begin(m, m->pass, search->root->graph, search->root);
    return m->ledger->rewrite_count != rewrites || model_has_failed(m->model);
}

static const pare_value *bound_output(const pare_match *m, const struct statement *statement)
{
    for (size_t i = 0; i < statement->outputs.count; i++) {
        const struct term *term = statement->outputs.items[i];
        if (term->name && m->bindings[term->name->index].is_bound)
            return m->bindings[term->name->index].value;
    }
    return NULL;
}

static bool can_match(const pare_node *node, const char *operators)
{
    return pare_node_is(node, operators) &&
           (*node->opcode->domain || node->opcode->version >= FIRST_PATTERN_OPSET);
}

static bool match_statement(struct search *search, size_t index, pare_node *node);

static bool match_earlier(struct search *search, size_t matched_index)
{
    if (matched_index == 0)
        return keeps_inner_values(search) && call_rule(search);

    const struct statement *statement = search->rule->pattern->statements.items[matched_index - 1];
    const pare_value *output = bound_output(search->m, statement);
    if (!output)
        return false;
    if (output->graph != search->root->graph || !can_match(output->producer, statement->operators))
        return miss(search, matched_index, "\"%s\" does not come from %s in the same graph",
                    output->name, statement->operators);
    return match_statement(search, matched_index - 1, output->producer);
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
    if (!match_settings(search, index, &statement->settings) ||
        !match_outputs(search, index, &statement->outputs))
        return false;

    size_t bound = search->trail_length;
    if (match_inputs(search, index, &statement->inputs, false) && match_earlier(search, index))
        return true;

    unbind_to(search, bound);
    return can_swap(node, &statement->inputs) &&
           match_inputs(search, index, &statement->inputs, true) && match_earlier(search, index);
}

void match_pattern(pare_match *m, const struct rule *rule)
{
    if (!can_match(m->root, rule->operators))
        return;

    /* The trail is large, and needs no zeros. */
    struct search search;
    search.m = m;
    search.rule = rule;
    search.root = m->root;
    search.trail_length = 0;
    search.has_called = false;
    search.most_nodes = 0;
    search.reason = NULL;

    m->pattern = rule->pattern;
    match_statement(&search, statement_count(&search) - 1, m->root);
    if (search.reason && !search.has_called)
        explain_rejection(m, search.reason);
    unbind_to(&search, 0);
    m->pattern = NULL;
}
