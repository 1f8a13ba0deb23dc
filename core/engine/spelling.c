/* Warning of mistakes in a rule, which would else just never fire: a misspelt operator or
 * attribute, or a wrong number of operands.
 *
 * None is an error, as some runtimes keep operators of their own in the standard domain. What any
 * opset allows is taken to be meant.
 */
#include "base/suggestion.h"
#include "engine/compare.h"
#include "engine/rule.h"
#include "operator/signature.h"
#include "rewrite/emit.h"

#include <string.h>

struct proofreader {
    pare_match *m;
    const pare_registry *pass;
    const struct statement *statement; /* NULL for a node rule */
};

PARE_PRINTF(2, 3) static void warn(const struct proofreader *reader, const char *format, ...)
{
    struct arena *arena = &reader->m->ledger->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);

    const struct line *line = reader->statement ? &reader->statement->line : NULL;
    const char *place =
        line ? reader->pass->place_of(reader->pass, arena, line->start, (size_t)line->length)
             : NULL;
    if (text && place)
        text = arena_printf(arena, "%s: %s", place, text);
    ledger_tell(reader->m->ledger, EVENT_WARNING, reader->pass, text);
}

static bool is_in_model(const pare_model *model, const char *name)
{
    for (size_t i = 0; i < model->opcode_list.count; i++) {
        if (opcode_is(model->opcode_list.items[i], name))
            return true;
    }
    return false;
}

static void warn_of_operator(const struct proofreader *reader, const char *name)
{
    const struct list *families = &reader->m->inferrer->opcodes.catalogue->families;
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < families->count; i++) {
        const struct operator_family *family = families->items[i];
        if (!*family->domain)
            suggestion_consider(&suggestion, family->name);
    }

    if (suggestion.nearest)
        warn(reader, "no standard operator \"%s\"; did you mean \"%s\"?", name, suggestion.nearest);
    else
        warn(reader, "no standard operator \"%s\"; any other is written DOMAIN::%s", name, name);
}

/* NULL for an operator that no plugin knows. */
static const struct operator_family *check_operator(const struct proofreader *reader, char *text)
{
    const struct catalogue *catalogue = reader->m->inferrer->opcodes.catalogue;
    char *separator = strstr(text, "::");
    if (!separator) {
        if (catalogue_first_version(catalogue, "", text) == 0 &&
            !is_in_model(reader->m->model, text))
            warn_of_operator(reader, text);
        return catalogue_family(catalogue, "", text);
    }

    const char *name = separator + strlen("::");
    if (strchr(name, ':'))
        warn(reader,
             "the name \"%s\" holds a \":\", but only a domain has a version; did you mean "
             "\"%.*s\"?",
             name, (int)strcspn(name, ":"), name);
    *separator = '\0';
    return catalogue_family(catalogue, text, name);
}

/* The signatures of all versions of the operators. False when one of them has none. */
static bool add_signatures(struct arena *arena, const struct operator_family *family,
                           struct list *signatures)
{
    size_t before = signatures->count;
    for (size_t i = 0; family && i < family->entries.count; i++) {
        const pare_operator *entry = family->entries.items[i];
        if (entry->definition.signature)
            list_push(signatures, arena, (void *)entry->definition.signature);
    }
    return signatures->count > before;
}

static void check_attribute(const struct proofreader *reader, const struct list *signatures,
                            const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < signatures->count; i++) {
        const struct signature *signature = signatures->items[i];
        struct attribute_spec spec;
        if (!signature->attributes || signature_find(signature, name, &spec))
            return;
        for (const char *rest = signature->attributes; signature_next(&rest, &spec);) {
            const char *known = arena_text(&reader->m->ledger->arena, spec.name);
            if (known)
                suggestion_consider(&suggestion, known);
        }
    }

    const char *op = reader->statement->operators;
    if (suggestion.nearest)
        warn(reader, "%s has no attribute \"%s\"; did you mean \"%s\"?", op, name,
             suggestion.nearest);
    else
        warn(reader, "%s has no attribute \"%s\"", op, name);
}

/* False when the attribute is known, and no version of it can hold the value. */
static bool may_have_kind(const struct list *signatures, const char *name,
                          const pare_attribute *value)
{
    bool is_known = false;
    for (size_t i = 0; i < signatures->count; i++) {
        struct attribute_spec spec;
        if (!signature_find(signatures->items[i], name, &spec))
            continue;
        if (spec.kind == PARE_ATTRIBUTE_UNDEFINED || kinds_are_comparable(spec.kind, value->kind))
            return true;
        is_known = true;
    }
    return !is_known;
}

static void check_values(const struct proofreader *reader, const struct list *signatures,
                         const struct setting *setting)
{
    const struct test *test = &setting->test;
    bool is_equality = test->comparison == EQUAL || test->comparison == UNEQUAL;
    for (size_t i = 0; is_equality && i < test->values.count; i++) {
        const pare_attribute *value = test->values.items[i];
        if (!may_have_kind(signatures, setting->name, value))
            warn(reader, "the attribute \"%s\" of %s is never of the kind %s", setting->name,
                 reader->statement->operators, attribute_kind_name(value->kind));
    }
}

static void check_count(const struct proofreader *reader, const char *what,
                        const struct list *terms, size_t least, size_t most)
{
    size_t fewest_given;
    size_t most_given;
    count_terms(terms, &fewest_given, &most_given);
    const char *op = reader->statement->operators;
    if (fewest_given > most)
        warn(reader, "%s has %zu %s here, but takes at most %zu", op, fewest_given, what, most);
    if (most_given < least)
        warn(reader, "%s needs %zu %s, but has %zu here", op, least, what, most_given);
}

static void check_counts(const struct proofreader *reader, const struct list *signatures)
{
    struct signature widest = {.least_inputs = SIZE_MAX};
    for (size_t i = 0; i < signatures->count; i++) {
        const struct signature *signature = signatures->items[i];
        if (signature->least_inputs < widest.least_inputs)
            widest.least_inputs = signature->least_inputs;
        if (signature->most_inputs > widest.most_inputs)
            widest.most_inputs = signature->most_inputs;
        if (signature->most_outputs > widest.most_outputs)
            widest.most_outputs = signature->most_outputs;
    }
    check_count(reader, "operands", &reader->statement->inputs, widest.least_inputs,
                widest.most_inputs);
    check_count(reader, "outputs", &reader->statement->outputs, 0, widest.most_outputs);
}

/* `operators` is a list such as "Add|Sub". */
static void check_call_of(const struct proofreader *reader, const char *operators)
{
    struct arena *arena = &reader->m->ledger->arena;
    struct list signatures = {0};
    bool knows_all = true;
    for (char *rest = arena_text(arena, operators); rest;)
        knows_all &= add_signatures(arena, check_operator(reader, strsep(&rest, "|")), &signatures);
    if (!knows_all || !reader->statement)
        return;

    check_counts(reader, &signatures);
    for (size_t i = 0; i < reader->statement->settings.count; i++) {
        const struct setting *setting = reader->statement->settings.items[i];
        if (!setting->name)
            continue;
        check_attribute(reader, &signatures, setting->name);
        check_values(reader, &signatures, setting);
    }
}

static void check_statements(struct proofreader reader, const struct pattern *pattern)
{
    for (size_t i = 0; pattern && i < pattern->statements.count; i++) {
        reader.statement = pattern->statements.items[i];
        if (reader.statement->operators && *reader.statement->operators)
            check_call_of(&reader, reader.statement->operators);
    }
}

void check_spelling(pare_match *m, const pare_registry *pass)
{
    struct proofreader reader = {m, pass, NULL};
    for (size_t i = 0; i < pass->rules.count; i++) {
        const struct rule *rule = pass->rules.items[i];
        if (!rule->pattern && rule->operators)
            check_call_of(&reader, rule->operators);
        check_statements(reader, rule->pattern);
        check_statements(reader, rule->replacement);
    }
    for (size_t i = 0; i < pass->bodies.count; i++) {
        const struct body *body = pass->bodies.items[i];
        check_statements(reader, body->text);
    }
}
