/* What a pattern may hold, and what a replacement may. */
#include "pattern/lexer.h"

#include <string.h>

struct checker {
    struct arena *arena;
    struct text_error *error;
    const struct pattern *pattern; /* that a replacement belongs to */
};

static bool refuse(const struct checker *checker, struct position position, const char *cause)
{
    return text_fail(checker->arena, checker->error, position, "%s", cause);
}

static bool refuse_name(const struct checker *checker, struct position position,
                        const struct name *name, const char *cause)
{
    return text_fail(checker->arena, checker->error, position, "\"%s\" %s", name->text, cause);
}

static bool check_outputs(const struct checker *checker, const struct statement *statement)
{
    for (size_t i = 0; i < statement->outputs.count; i++) {
        const struct term *output = statement->outputs.items[i];
        if (output->is_variadic)
            return refuse(checker, output->position, "an output cannot be a list");
    }
    return true;
}

static bool is_read(const struct statement *statement)
{
    for (size_t i = 0; i < statement->outputs.count; i++) {
        const struct term *output = statement->outputs.items[i];
        if (output->name && output->name->is_read)
            return true;
    }
    return false;
}

static bool check_matched_node(const struct checker *checker, const struct statement *statement)
{
    if (!statement->operators)
        return refuse(checker, statement->position, "expected an operator, as in y = Relu(x)");

    for (size_t i = 0; i < statement->inputs.count; i++) {
        const struct term *input = statement->inputs.items[i];
        if (input->is_variadic && i + 1 < statement->inputs.count)
            return refuse(checker, input->position, "only the last operand can be a list");
        if (input->is_shared)
            return refuse(checker, input->position, "\"!\" belongs where the name is defined");
        if (input->is_optional && input->name && input->name->definition)
            return refuse_name(checker, input->position, input->name,
                               "is defined by the pattern, so it cannot be optional");
    }
    for (size_t i = 0; i < statement->settings.count; i++) {
        const struct setting *setting = statement->settings.items[i];
        if (setting->source)
            return refuse(checker, setting->position, "only a replacement can copy with \"@\"");
    }
    return check_outputs(checker, statement);
}

bool check_pattern(struct arena *arena, const struct pattern *pattern, struct text_error *error)
{
    struct checker checker = {arena, error, NULL};
    for (size_t i = 0; i < pattern->statements.count; i++) {
        const struct statement *statement = pattern->statements.items[i];
        if (!check_matched_node(&checker, statement))
            return false;
        if (i + 1 < pattern->statements.count && !is_read(statement))
            return refuse(&checker, statement->position,
                          "no later line uses this node, but all must lead to the last one");
    }
    return true;
}

static bool check_plain(const struct checker *checker, const struct list *terms)
{
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *term = terms->items[i];
        int allowed_dtypes = term->kind == TERM_NUMBER ? 1 : 0;
        bool tests_dtype = __builtin_popcountll(term->dtypes) > allowed_dtypes;
        if (term->is_constant || tests_dtype || term->rank >= 0 || term->is_near || term->is_shared)
            return refuse(checker, term->position, "tests belong in the pattern");
    }
    return true;
}

static bool check_sources(const struct checker *checker, const struct statement *statement)
{
    for (size_t i = 0; i < statement->inputs.count; i++) {
        const struct term *input = statement->inputs.items[i];
        if (!input->name || input->name->definition)
            continue;

        const struct name *matched = pattern_find_name(checker->pattern, input->name->text);
        if (!matched)
            return refuse_name(checker, input->position, input->name, "is not in the pattern");
        if (matched->is_list != input->is_variadic)
            return refuse_name(checker, input->position, input->name,
                               matched->is_list ? "is a list: add \"...\"" : "is no list");
    }
    for (size_t i = 0; i < statement->settings.count; i++) {
        const struct setting *setting = statement->settings.items[i];
        if (!setting->source)
            continue;

        const struct name *matched = pattern_find_name(checker->pattern, setting->source->text);
        if (!matched || !matched->definition)
            return refuse_name(checker, setting->position, setting->source,
                               "is not the output of a node in the pattern");
    }
    return true;
}

static bool is_single_name(const struct list *terms)
{
    const struct term *term = terms->items[0];
    return terms->count == 1 && term->name && !term->is_variadic;
}

static bool check_new_node(const struct checker *checker, const struct statement *statement)
{
    if (statement->operators && strchr(statement->operators, '|'))
        return refuse(checker, statement->position, "a new node has only one operator");
    if (!statement->operators &&
        !(is_single_name(&statement->inputs) && is_single_name(&statement->outputs)))
        return refuse(checker, statement->position, "expected one name on each side");

    return check_outputs(checker, statement) && check_plain(checker, &statement->inputs) &&
           check_plain(checker, &statement->outputs) &&
           (!checker->pattern || check_sources(checker, statement));
}

static bool replaces_root(const struct pattern *replacement, const struct pattern *pattern)
{
    const struct statement *root = pattern->statements.items[pattern->statements.count - 1];
    for (size_t i = 0; i < replacement->names.count; i++) {
        const struct name *name = replacement->names.items[i];
        const struct name *matched = pattern_find_name(pattern, name->text);
        if (name->definition && matched && matched->definition == root)
            return true;
    }
    return false;
}

bool check_replacement(struct arena *arena, const struct pattern *replacement,
                       const struct pattern *pattern, struct text_error *error)
{
    struct checker checker = {arena, error, pattern};
    struct position last = {1, 1};
    for (size_t i = 0; i < replacement->statements.count; i++) {
        const struct statement *statement = replacement->statements.items[i];
        if (!check_new_node(&checker, statement))
            return false;
        last.line = statement->position.line;
    }
    if (pattern && !replaces_root(replacement, pattern))
        return refuse(&checker, last,
                      "nothing is assigned to the result of the pattern's last line");
    return true;
}
