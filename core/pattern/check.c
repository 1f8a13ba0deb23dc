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

/* An optional node stands for its first operand where it is missing. */
static bool check_optional(const struct checker *checker, const struct statement *statement)
{
    if (!statement->is_optional)
        return true;

    const struct term *first = statement->inputs.count > 0 ? statement->inputs.items[0] : NULL;
    if (statement->outputs.count != 1 || !first || !first->name || first->is_variadic)
        return refuse(
            checker, statement->position,
            "an optional node needs one output, and a name or a node as its first operand");
    return true;
}

static bool check_tested_attribute(const struct checker *checker, const struct setting *setting)
{
    const struct name *name = setting->test.reference.name;
    if (name && !name->is_variable)
        return refuse(checker, setting->position, "only a replacement can copy with \"@\"");
    if (name && setting->test.comparison != EQUAL)
        return refuse(checker, setting->position,
                      "bind this with \"=\", and compare the two names on a line of their own");
    return true;
}

static bool check_matched_node(const struct checker *checker, const struct statement *statement)
{
    if (!statement->operators || statement->operator_from.name)
        return refuse(checker, statement->position, "expected an operator, as in y = Relu(x)");

    for (size_t i = 0; i < statement->inputs.count; i++) {
        const struct term *input = statement->inputs.items[i];
        if (input->is_variadic && i + 1 < statement->inputs.count)
            return refuse(checker, input->position, "only the last operand can be a list");
        if (input->kind == TERM_REFERENCE)
            return refuse(checker, input->position, "only a replacement has such an operand");
        if (input->is_shared)
            return refuse(checker, input->position, "\"!\" belongs where the name is defined");
        if (input->is_optional && input->name && input->name->definition)
            return refuse_name(checker, input->position, input->name,
                               "is defined by the pattern, so it cannot be optional");
    }
    for (size_t i = 0; i < statement->settings.count; i++) {
        if (!check_tested_attribute(checker, statement->settings.items[i]))
            return false;
    }
    return check_outputs(checker, statement) && check_optional(checker, statement);
}

static bool dims_bind(const struct list *terms, const struct name *variable)
{
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *term = terms->items[i];
        for (size_t j = 0; term->dims && j < term->dims->count; j++) {
            const struct dim_test *dim = term->dims->items[j];
            if (dim->variable == variable)
                return true;
        }
    }
    return false;
}

static bool binds(const struct statement *statement, const struct name *variable)
{
    for (size_t i = 0; i < statement->settings.count; i++) {
        const struct setting *setting = statement->settings.items[i];
        if (setting->test.reference.name == variable)
            return true;
    }
    return dims_bind(&statement->inputs, variable) || dims_bind(&statement->outputs, variable);
}

static bool check_bound(const struct checker *checker, const struct pattern *pattern,
                        struct position position, const struct name *variable)
{
    for (size_t i = 0; variable && i < pattern->statements.count; i++) {
        if (binds(pattern->statements.items[i], variable))
            return true;
    }
    return !variable || refuse_name(checker, position, variable, "is bound to no attribute or dim");
}

static bool check_conditions(const struct checker *checker, const struct pattern *pattern)
{
    for (size_t i = 0; i < pattern->conditions.count; i++) {
        const struct condition *condition = pattern->conditions.items[i];
        if (!check_bound(checker, pattern, condition->position, condition->variable) ||
            !check_bound(checker, pattern, condition->position, condition->test.reference.name))
            return false;
    }
    return true;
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
    if (pattern_root(pattern)->is_optional)
        return refuse(&checker, pattern_root(pattern)->position,
                      "the last node cannot be optional; write a second rule without it");
    return check_conditions(&checker, pattern);
}

static bool check_plain(const struct checker *checker, const struct list *terms)
{
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *term = terms->items[i];
        int allowed_dtypes = term->kind == TERM_NUMBER || term->kind == TERM_REFERENCE ? 1 : 0;
        bool tests_dtype = __builtin_popcountll(term->dtypes) > allowed_dtypes;
        bool tests_shape = term->rank >= 0 || term->dims;
        if (term->is_constant || tests_dtype || tests_shape || term->is_near || term->is_shared)
            return refuse(checker, term->position, "tests belong in the pattern");
    }
    return true;
}

static bool check_reference(const struct checker *checker, struct position position,
                            const struct reference *reference)
{
    const struct name *name = reference->name;
    const struct name *matched = name ? pattern_find_name(checker->pattern, name->text) : NULL;
    if (name && name->is_variable && !matched)
        return refuse_name(checker, position, name, "is not in the pattern");
    if (name && !name->is_variable && (!matched || !matched->definition))
        return refuse_name(checker, position, name, "is not the output of a node in the pattern");
    return true;
}

static bool check_sources(const struct checker *checker, const struct statement *statement)
{
    for (size_t i = 0; i < statement->inputs.count; i++) {
        const struct term *input = statement->inputs.items[i];
        if (!check_reference(checker, input->position, &input->reference))
            return false;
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
        if (!check_reference(checker, setting->position, &setting->test.reference))
            return false;
    }
    return check_reference(checker, statement->position, &statement->operator_from);
}

static bool check_assignments(const struct checker *checker, const struct list *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        const struct setting *setting = settings->items[i];
        if (setting->test.comparison != EQUAL || setting->test.values.count > 1)
            return refuse(checker, setting->position, "tests belong in the pattern");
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
           check_assignments(checker, &statement->settings) && check_optional(checker, statement) &&
           (!checker->pattern || check_sources(checker, statement));
}

static bool replaces_root(const struct pattern *replacement, const struct pattern *pattern)
{
    const struct statement *root = pattern_root(pattern);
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
    if (replacement->conditions.count > 0) {
        const struct condition *condition = replacement->conditions.items[0];
        return refuse(&checker, condition->position, "tests belong in the pattern");
    }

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

static bool are_plain_names(const struct list *terms)
{
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *term = terms->items[i];
        if (!term->name)
            return false;
    }
    return true;
}

bool check_call(struct arena *arena, const struct pattern *call, struct text_error *error)
{
    struct checker checker = {arena, error, NULL};
    const struct statement *root = pattern_root(call);
    if (!check_pattern(arena, call, error))
        return false;

    bool is_plain = call->statements.count == 1 && root->settings.count == 0 &&
                    are_plain_names(&root->inputs) && are_plain_names(&root->outputs);
    if (!is_plain || !strstr(root->operators, "::") || strchr(root->operators, '|'))
        return refuse(
            &checker, root->position,
            "expected one operator with its domain, and names, as in y = com.acme::Op(x, b?)");
    return check_plain(&checker, &root->inputs) && check_plain(&checker, &root->outputs);
}

bool check_body(struct arena *arena, const struct pattern *body, const struct pattern *call,
                struct text_error *error)
{
    struct checker checker = {arena, error, call};
    for (size_t i = 0; i < body->statements.count; i++) {
        const struct statement *statement = body->statements.items[i];
        if (statement->operators && strstr(statement->operators, "::"))
            return refuse(&checker, statement->position, "a body holds only standard operators");
    }

    const struct list *outputs = &pattern_root(call)->outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        const struct term *output = outputs->items[i];
        const struct name *name = pattern_find_name(body, output->name->text);
        if (!name || !name->definition)
            return refuse_name(&checker, pattern_root(body)->position, output->name,
                               "is an output, but the body does not compute it");
    }
    return check_replacement(arena, body, call, error);
}
