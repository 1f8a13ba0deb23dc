/* Registering rules and passes. */
#include "base/error.h"
#include "engine/rule.h"

#include "operator/signature.h"
#include "rewrite/emit.h"

#include <limits.h>
#include <string.h>

static pare_status push_copy(pare_registry *r, struct list *list, const void *item, size_t size)
{
    if (r->arena->failed || !list_push(list, r->arena, arena_copy(r->arena, item, size)))
        return error_no_memory(&r->error);
    return r->error ? PARE_FAILED : PARE_OK;
}

static pare_status refuse_text(pare_registry *r, struct text_error error, size_t lines_before)
{
    if (r->error || !error.cause)
        return error_no_memory(&r->error);

    r->error_cause = error.cause;
    r->error_line = lines_before + error.position.line;
    r->error_column = error.position.column;
    return error_set(&r->error, "pattern line %zu, column %zu: %s", r->error_line, r->error_column,
                     error.cause);
}

/* What is parsed points into its text, so that is copied. */
static const struct pattern *parse_copy(pare_registry *r, const char *text,
                                        struct text_error *error)
{
    const char *copy = arena_text(r->arena, text);
    return copy ? parse_statements(r->arena, copy, error) : NULL;
}

static const struct pattern *read_pattern(pare_registry *r, const char *text)
{
    struct text_error error = {0};
    const struct pattern *pattern = parse_copy(r, text, &error);
    if (pattern && check_pattern(r->arena, pattern, &error))
        return pattern;

    refuse_text(r, error, 0);
    return NULL;
}

static pare_status add_pattern_rule(pare_registry *r, const struct pattern *pattern,
                                    const struct pattern *replacement, pare_rule_fn *callback,
                                    void *data)
{
    const struct statement *root = pattern_root(pattern);
    struct rule rule = {r, pattern, root->operators, callback, data, replacement, .traits = 0};
    return push_copy(r, &r->rules, &rule, sizeof rule);
}

pare_status pare_add_rule(pare_registry *r, const char *pattern, pare_rule_fn *rule, void *data)
{
    const struct pattern *parsed = read_pattern(r, pattern);
    return parsed ? add_pattern_rule(r, parsed, NULL, rule, data) : PARE_FAILED;
}

/* A newline at the very end starts no line. */
static size_t count_lines(const char *text)
{
    size_t lines = 1;
    for (; *text; text++)
        lines += text[0] == '\n' && text[1] != '\0';
    return lines;
}

pare_status pare_add_replacement(pare_registry *r, const char *pattern, const char *replacement)
{
    const struct pattern *matched = read_pattern(r, pattern);
    if (!matched)
        return PARE_FAILED;

    struct text_error error = {0};
    const struct pattern *emitted = parse_copy(r, replacement, &error);
    if (!emitted || !check_replacement(r->arena, emitted, matched, &error))
        return refuse_text(r, error, count_lines(pattern));
    return add_pattern_rule(r, matched, emitted, emit_replacement, (void *)emitted);
}

static pare_operator *add_called_operator(pare_registry *r, const struct statement *call)
{
    const char *separator = strstr(call->operators, "::");
    const char *domain =
        arena_text_n(r->arena, call->operators, (size_t)(separator - call->operators));
    if (!domain) {
        error_no_memory(&r->error);
        return NULL;
    }

    struct signature counts;
    count_terms(&call->inputs, &counts.least_inputs, &counts.most_inputs);
    count_terms(&call->outputs, &counts.least_outputs, &counts.most_outputs);
    pare_operator *op = pare_add_operator(r, domain, separator + strlen("::"), 1, INT_MAX);
    pare_operator_set_signature(op, counts.least_inputs, counts.most_inputs, counts.least_outputs,
                                counts.most_outputs, NULL);
    return op;
}

pare_operator *pare_define_operator(pare_registry *r, const char *call, const char *body)
{
    struct text_error error = {0};
    struct body parsed = {.pass = r, .call = parse_copy(r, call, &error)};
    if (!parsed.call || !check_call(r->arena, parsed.call, &error)) {
        refuse_text(r, error, 0);
        return NULL;
    }

    parsed.text = body ? parse_copy(r, body, &error) : NULL;
    if (body && (!parsed.text || !check_body(r->arena, parsed.text, parsed.call, &error))) {
        refuse_text(r, error, count_lines(call));
        return NULL;
    }

    pare_operator *op = add_called_operator(r, pattern_root(parsed.call));
    if (!op || !body)
        return op;
    if (push_copy(r, &r->bodies, &parsed, sizeof parsed) != PARE_OK)
        return NULL;
    op->definition.body = r->bodies.items[r->bodies.count - 1];
    pare_operator_set_shape_rule(op, body_infer, NULL);
    return op;
}

const char *pare_text_error(const pare_registry *r, size_t *line, size_t *column)
{
    *line = r->error_line;
    *column = r->error_column;
    return r->error_cause;
}

pare_status pare_add_node_rule(pare_registry *r, const char *operators, pare_rule_fn *rule,
                               void *data)
{
    struct rule added = {.pass = r, .callback = rule, .data = data};
    added.operators = operators ? arena_text(r->arena, operators) : NULL;
    return push_copy(r, &r->rules, &added, sizeof added);
}

pare_status pare_add_trait_rule(pare_registry *r, unsigned traits, pare_rule_fn *rule, void *data)
{
    struct rule added = {.pass = r, .callback = rule, .data = data, .traits = traits};
    return traits ? push_copy(r, &r->rules, &added, sizeof added) : PARE_OK;
}

pare_status pare_add_graph_pass(pare_registry *r, pare_graph_fn *pass, void *data)
{
    struct walker walker = {pass, data, .main_graph_only = false};
    return push_copy(r, &r->walkers, &walker, sizeof walker);
}

pare_status pare_add_model_pass(pare_registry *r, pare_graph_fn *pass, void *data)
{
    struct walker walker = {pass, data, .main_graph_only = true};
    return push_copy(r, &r->walkers, &walker, sizeof walker);
}

void *pare_registry_alloc(pare_registry *r, size_t size)
{
    void *memory = arena_alloc(r->arena, size);
    if (!memory)
        error_no_memory(&r->error);
    return memory;
}
