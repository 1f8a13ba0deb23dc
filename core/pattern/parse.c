/* The syntax that patterns and replacements share. check.c checks what each may hold.
 *
 *   statement = term {"," term} "=" (call | term)
 *   call      = operators ["<" setting {"," setting} ">"] "(" [operand {"," operand}] ")"
 *   operand   = call | ["~"] number {":" test} | list | term
 *   term      = name {":" test | "?" | "!" | "..."}
 */
#include "pattern/lexer.h"

#include <stdlib.h>
#include <string.h>

struct parser {
    struct lexer lexer;
    struct pattern *pattern;
    size_t call_count;
};

static bool fail_at(struct parser *parser, struct position position, const char *cause,
                    const char *subject)
{
    struct lexer *lexer = &parser->lexer;
    return text_fail(lexer->arena, lexer->error, position, "\"%s\" %s", subject, cause);
}

static bool fail_too_large(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    return text_fail(lexer->arena, lexer->error, lex_position(lexer),
                     "the text has more than %d nodes or %d names", MAX_STATEMENTS, MAX_NAMES);
}

struct name *pattern_find_name(const struct pattern *pattern, const char *text)
{
    for (size_t i = 0; pattern && *text && i < pattern->names.count; i++) {
        struct name *name = pattern->names.items[i];
        if (strcmp(name->text, text) == 0)
            return name;
    }
    return NULL;
}

static struct name *intern_name(struct parser *parser, const char *text)
{
    struct list *names = &parser->pattern->names;
    struct name *name = text ? pattern_find_name(parser->pattern, text) : NULL;
    if (name || !text)
        return name;
    if (names->count == MAX_NAMES) {
        fail_too_large(parser);
        return NULL;
    }

    struct arena *arena = parser->lexer.arena;
    name = arena_copy(arena, &(struct name){.text = text, .index = names->count}, sizeof *name);
    return list_push(names, arena, name) ? name : NULL;
}

static struct term *add_term(struct parser *parser, struct list *terms)
{
    struct arena *arena = parser->lexer.arena;
    struct term plain = {.position = lex_position(&parser->lexer), .rank = PARE_UNKNOWN};
    struct term *term = arena_copy(arena, &plain, sizeof plain);
    return list_push(terms, arena, term) ? term : NULL;
}

static bool parse_rank(const char *word, int *rank)
{
    const char prefix[] = "rank";
    if (strncmp(word, prefix, strlen(prefix)) != 0)
        return false;

    const char *digits = word + strlen(prefix);
    char *end;
    unsigned long number = strtoul(digits, &end, 10);
    *rank = (int)number;
    return end != digits && *end == '\0' && number <= PARE_MAX_RANK;
}

/* What follows the first element type in `float|float16`. */
static bool parse_more_dtypes(struct parser *parser, struct term *term)
{
    while (lex_symbol(&parser->lexer, "|")) {
        pare_dtype dtype = lex_dtype(&parser->lexer, "an element type");
        if (dtype == PARE_UNDEFINED)
            return false;
        term->dtypes |= PARE_DTYPE_BIT(dtype);
    }
    return true;
}

static bool parse_test(struct parser *parser, struct term *term)
{
    struct position position = lex_position(&parser->lexer);
    const char *word = lex_word(&parser->lexer, "const, a rank or an element type");
    if (!word)
        return false;

    if (strcmp(word, "const") == 0) {
        term->is_constant = true;
        return true;
    }
    if (pare_dtype_named(word) != PARE_UNDEFINED) {
        if (term->dtypes)
            return fail_at(parser, position, "is a second type; join them with \"|\"", word);
        term->dtypes = PARE_DTYPE_BIT(pare_dtype_named(word));
        return parse_more_dtypes(parser, term);
    }
    bool has_rank = term->rank >= 0;
    if (!parse_rank(word, &term->rank))
        return fail_at(parser, position,
                       "is no test; use const, a rank such as rank2, or a type such as float",
                       word);
    return !has_rank || fail_at(parser, position, "is a second rank", word);
}

static bool parse_marks(struct parser *parser, struct term *term)
{
    struct lexer *lexer = &parser->lexer;
    for (;;) {
        if (lex_symbol(lexer, "?"))
            term->is_optional = true;
        else if (lex_symbol(lexer, "!"))
            term->is_shared = true;
        else if (lex_symbol(lexer, "..."))
            term->is_variadic = true;
        else if (!lex_symbol(lexer, ":"))
            return true;
        else if (!parse_test(parser, term))
            return false;
    }
}

static bool parse_term(struct parser *parser, struct term *term)
{
    const char *word = term ? lex_word(&parser->lexer, "a name") : NULL;
    if (!word || !parse_marks(parser, term))
        return false;
    if (strcmp(word, "_") == 0) {
        term->kind = TERM_ANY;
        return true;
    }

    bool is_new = !pattern_find_name(parser->pattern, word);
    term->name = intern_name(parser, word);
    if (!term->name)
        return false;
    if (!is_new && term->name->is_list != term->is_variadic)
        return fail_at(parser, term->position, "is both a list and a single value", word);
    term->name->is_list = term->is_variadic;
    return true;
}

static bool parse_copy(struct parser *parser, struct setting *setting)
{
    struct lexer *lexer = &parser->lexer;
    setting->source = intern_name(parser, lex_word(lexer, "the name of a matched value"));
    if (!setting->source || !setting->name)
        return setting->source != NULL;
    if (!lex_symbol(lexer, "."))
        return lex_expected(lexer, "\".\" and the name of an attribute");

    setting->copied = lex_word(lexer, "the name of an attribute");
    return setting->copied != NULL;
}

static bool parse_setting(struct parser *parser, struct setting *setting)
{
    struct lexer *lexer = &parser->lexer;
    setting->position = lex_position(lexer);
    if (lex_symbol(lexer, "@"))
        return parse_copy(parser, setting);

    setting->name = lex_word(lexer, "the name of an attribute");
    if (!setting->name)
        return false;
    if (!lex_symbol(lexer, "="))
        return lex_expected(lexer, "\"=\"");
    if (lex_symbol(lexer, "@"))
        return parse_copy(parser, setting);

    setting->value = lex_value(lexer);
    if (setting->value)
        setting->value->name = setting->name;
    return setting->value != NULL;
}

static bool parse_settings(struct parser *parser, struct list *settings)
{
    struct arena *arena = parser->lexer.arena;
    do {
        struct setting *setting = arena_alloc(arena, sizeof *setting);
        if (!list_push(settings, arena, setting) || !parse_setting(parser, setting))
            return false;
    } while (lex_symbol(&parser->lexer, ","));
    return true;
}

static struct statement *new_statement(struct parser *parser)
{
    if (parser->call_count++ == MAX_STATEMENTS) {
        fail_too_large(parser);
        return NULL;
    }

    struct statement empty = {.position = lex_position(&parser->lexer)};
    return arena_copy(parser->lexer.arena, &empty, sizeof empty);
}

static bool add_statement(struct parser *parser, struct statement *statement)
{
    for (size_t i = 0; i < statement->inputs.count; i++) {
        const struct term *input = statement->inputs.items[i];
        if (input->name)
            input->name->is_read = true;
    }
    for (size_t i = 0; i < statement->outputs.count; i++) {
        const struct term *output = statement->outputs.items[i];
        struct name *name = output->name;
        if (name && name->definition)
            return fail_at(parser, output->position, "is defined twice", name->text);
        if (name && name->is_read)
            return fail_at(parser, output->position, "is used before it is defined", name->text);
        if (name)
            name->definition = statement;
    }
    return list_push(&parser->pattern->statements, parser->lexer.arena, statement);
}

static bool parse_call(struct parser *parser, struct statement *statement);

static bool parse_nested_call(struct parser *parser, struct term *operand)
{
    struct statement *statement = new_statement(parser);
    struct term *output = statement ? add_term(parser, &statement->outputs) : NULL;
    if (!output)
        return false;

    output->name = intern_name(parser, "");
    operand->name = output->name;
    return output->name && parse_call(parser, statement) && add_statement(parser, statement);
}

static bool parse_number(struct parser *parser, struct term *term)
{
    term->kind = TERM_NUMBER;
    bool is_parsed = lex_number(&parser->lexer, &term->number);
    while (is_parsed && lex_symbol(&parser->lexer, ":"))
        is_parsed = parse_test(parser, term);
    return is_parsed;
}

static bool parse_operand(struct parser *parser, struct term *term)
{
    struct lexer *lexer = &parser->lexer;
    if (!term)
        return false;

    term->is_near = lex_symbol(lexer, "~");
    if (term->is_near || lex_at_number(lexer))
        return parse_number(parser, term);
    if (lex_peek(lexer) != '[')
        return lex_at_call(lexer) ? parse_nested_call(parser, term) : parse_term(parser, term);

    term->kind = TERM_INTS;
    term->ints = lex_value(lexer);
    if (term->ints && term->ints->kind != PARE_ATTRIBUTE_INTS)
        return text_fail(lexer->arena, lexer->error, term->position,
                         "a list of operands holds only integers");
    return term->ints != NULL;
}

static bool parse_call(struct parser *parser, struct statement *statement)
{
    struct lexer *lexer = &parser->lexer;
    statement->position = lex_position(lexer);
    statement->operators = lex_operators(lexer);
    if (!statement->operators)
        return false;

    if (lex_symbol(lexer, "<")) {
        if (!parse_settings(parser, &statement->settings))
            return false;
        if (!lex_symbol(lexer, ">"))
            return lex_expected(lexer, "\",\" or \">\"");
    }
    if (!lex_symbol(lexer, "("))
        return lex_expected(lexer, "\"(\"");
    if (lex_symbol(lexer, ")"))
        return true;

    do {
        if (!parse_operand(parser, add_term(parser, &statement->inputs)))
            return false;
    } while (lex_symbol(lexer, ","));
    return lex_symbol(lexer, ")") || lex_expected(lexer, "\",\" or \")\"");
}

static bool parse_statement(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct statement *statement = new_statement(parser);
    if (!statement)
        return false;

    do {
        if (!parse_term(parser, add_term(parser, &statement->outputs)))
            return false;
    } while (lex_symbol(lexer, ","));
    if (!lex_symbol(lexer, "="))
        return lex_expected(lexer, "\"=\", as in y = Relu(x)");

    bool is_parsed = lex_at_call(lexer) ? parse_call(parser, statement)
                                        : parse_term(parser, add_term(parser, &statement->inputs));
    if (!is_parsed)
        return false;
    if (lex_peek(lexer) != '\n' && lex_peek(lexer) != '\0')
        return lex_expected(lexer, "the end of the line");
    return add_statement(parser, statement);
}

static struct parser new_parser(struct arena *arena, const char *text, struct text_error *error)
{
    return (struct parser){
        .lexer = {.arena = arena, .next = text, .line_start = text, .line = 1, .error = error},
        .pattern = arena_alloc(arena, sizeof(struct pattern)),
    };
}

struct pattern *parse_statements(struct arena *arena, const char *text, struct text_error *error)
{
    struct parser parser = new_parser(arena, text, error);
    lex_next_line(&parser.lexer);
    do {
        if (!parser.pattern || !parse_statement(&parser))
            return NULL;
    } while (lex_next_line(&parser.lexer));
    return parser.pattern;
}

bool parse_attributes(struct arena *arena, const char *text, struct list *attributes,
                      struct text_error *error)
{
    struct parser parser = new_parser(arena, text, error);
    struct list settings = {0};
    if (!parser.pattern || !parse_settings(&parser, &settings))
        return false;
    if (lex_peek(&parser.lexer) != '\0')
        return lex_expected(&parser.lexer, "\",\"");

    for (size_t i = 0; i < settings.count; i++) {
        const struct setting *setting = settings.items[i];
        if (!setting->value)
            return text_fail(arena, error, setting->position, "expected a value");
        if (!list_push(attributes, arena, setting->value))
            return false;
    }
    return true;
}
