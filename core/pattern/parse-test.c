/* The syntax of attributes, dims and conditions.
 *
 *   setting   = attribute test | "@" name
 *   condition = variable ["%" integer] test
 *   test      = ("=" | "!=" | "<" | "<=" | ">" | ">=") (value {"|" value} | reference)
 *   reference = variable | "@" name ["." attribute]
 *   variable  = "$" name
 *   dims      = "[" [dim {"," dim}] "]"
 *   dim       = integer | variable | "_" | "..."
 */
#include "pattern/parser.h"

static bool fail(struct parser *parser, struct position position, const char *cause)
{
    return text_fail(parser->lexer.arena, parser->lexer.error, position, "%s", cause);
}

/* What follows the "$". */
static struct name *parse_variable(struct parser *parser)
{
    const char *word = lex_word(&parser->lexer, "a name after \"$\"");
    const char *text = word ? arena_printf(parser->lexer.arena, "$%s", word) : NULL;
    struct name *variable = parser_name(parser, text);
    if (variable)
        variable->is_variable = true;
    return variable;
}

bool at_reference(struct parser *parser)
{
    return lex_peek(&parser->lexer) == '$' || lex_peek(&parser->lexer) == '@';
}

bool parse_reference(struct parser *parser, struct reference *reference)
{
    struct lexer *lexer = &parser->lexer;
    if (lex_symbol(lexer, "$")) {
        reference->name = parse_variable(parser);
        return reference->name != NULL;
    }

    lex_symbol(lexer, "@");
    reference->name = parser_name(parser, lex_word(lexer, "the name of a matched value"));
    if (!reference->name || !lex_symbol(lexer, "."))
        return reference->name != NULL;
    reference->attribute = lex_word(lexer, "the name of an attribute");
    return reference->attribute != NULL;
}

static bool parse_comparison(struct lexer *lexer, enum comparison *comparison)
{
    static const struct {
        const char *symbol;
        enum comparison comparison;
    } symbols[] = {{"==", EQUAL}, {"=", EQUAL},     {"!=", UNEQUAL}, {"<=", AT_MOST},
                   {"<", LESS},   {">=", AT_LEAST}, {">", GREATER}};

    /* In `Op<a>(x)`, the ">" closes the list. */
    bool is_closing = lex_peek(lexer) == '>' && lexer->next[1] == '(';
    for (size_t i = 0; !is_closing && i < sizeof symbols / sizeof *symbols; i++) {
        *comparison = symbols[i].comparison;
        if (lex_symbol(lexer, symbols[i].symbol))
            return true;
    }
    return lex_expected(lexer, "\"=\" or another comparison");
}

/* `name` is that of the attribute, if one is tested. */
static bool parse_test(struct parser *parser, const char *name, struct test *test)
{
    struct lexer *lexer = &parser->lexer;
    if (!parse_comparison(lexer, &test->comparison))
        return false;
    if (at_reference(parser))
        return parse_reference(parser, &test->reference);

    bool is_order = test->comparison != EQUAL && test->comparison != UNEQUAL;
    do {
        struct position position = lex_position(lexer);
        pare_attribute *value = lex_value(lexer);
        if (!value || !list_push(&test->values, lexer->arena, value))
            return false;

        value->name = name;
        bool is_number = value->kind == PARE_ATTRIBUTE_INT || value->kind == PARE_ATTRIBUTE_FLOAT;
        if (is_order && (!is_number || test->values.count > 1))
            return fail(parser, position, "\"<\" and \">\" compare with one number");
    } while (lex_symbol(lexer, "|"));
    return true;
}

static bool parse_setting(struct parser *parser, struct setting *setting)
{
    struct lexer *lexer = &parser->lexer;
    setting->position = lex_position(lexer);
    if (lex_peek(lexer) == '@') {
        struct reference *source = &setting->test.reference;
        return parse_reference(parser, source) &&
               (!source->attribute || fail(parser, setting->position,
                                           "expected the new attribute's name, as in a = @c.a"));
    }

    setting->name = lex_word(lexer, "the name of an attribute");
    return setting->name && parse_test(parser, setting->name, &setting->test);
}

bool parse_settings(struct parser *parser, struct list *settings)
{
    struct arena *arena = parser->lexer.arena;
    do {
        struct setting *setting = arena_alloc(arena, sizeof *setting);
        if (!list_push(settings, arena, setting) || !parse_setting(parser, setting))
            return false;
    } while (lex_symbol(&parser->lexer, ","));
    return true;
}

static bool parse_integer(struct parser *parser, int64_t least, const char *what, int64_t *number)
{
    struct lexer *lexer = &parser->lexer;
    struct position position = lex_position(lexer);
    const pare_attribute *value = lex_at_number(lexer) ? lex_value(lexer) : NULL;
    if (!value || value->kind != PARE_ATTRIBUTE_INT || value->ints[0] < least)
        return text_fail(lexer->arena, lexer->error, position, "expected %s", what);

    *number = value->ints[0];
    return true;
}

static bool parse_dim(struct parser *parser, struct dim_test *dim)
{
    struct lexer *lexer = &parser->lexer;
    if (lex_symbol(lexer, "_")) {
        dim->kind = DIM_ANY;
    } else if (lex_symbol(lexer, "...")) {
        dim->kind = DIM_REST;
    } else if (lex_symbol(lexer, "$")) {
        dim->kind = DIM_VARIABLE;
        dim->variable = parse_variable(parser);
        return dim->variable != NULL;
    } else {
        dim->kind = DIM_SIZE;
        return parse_integer(parser, 0, "a size, a $name, \"_\" or \"...\"", &dim->size);
    }
    return true;
}

bool parse_dims(struct parser *parser, struct term *term)
{
    struct lexer *lexer = &parser->lexer;
    if (term->dims)
        return fail(parser, lex_position(lexer), "this is a second list of dims");
    term->dims = arena_alloc(lexer->arena, sizeof *term->dims);
    if (!term->dims || lex_symbol(lexer, "]"))
        return term->dims != NULL;

    bool has_rest = false;
    do {
        struct position position = lex_position(lexer);
        struct dim_test *dim = arena_alloc(lexer->arena, sizeof *dim);
        if (!list_push(term->dims, lexer->arena, dim) || !parse_dim(parser, dim))
            return false;
        if (has_rest && dim->kind == DIM_REST)
            return fail(parser, position, "a list of dims has at most one \"...\"");
        has_rest |= dim->kind == DIM_REST;
    } while (lex_symbol(lexer, ","));
    return lex_symbol(lexer, "]") || lex_expected(lexer, "\",\" or \"]\"");
}

bool parse_condition(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct condition *condition = arena_alloc(lexer->arena, sizeof *condition);
    if (!list_push(&parser->pattern->conditions, lexer->arena, condition))
        return false;

    condition->position = lex_position(lexer);
    condition->line = lex_line(lexer);
    lex_symbol(lexer, "$");
    condition->variable = parse_variable(parser);
    if (!condition->variable)
        return false;
    if (lex_symbol(lexer, "%") &&
        !parse_integer(parser, 1, "a whole number above 0", &condition->modulus))
        return false;
    return parse_test(parser, NULL, &condition->test);
}
