/* The syntax that patterns and replacements share. check.c checks what each may hold.
 *
 *   line      = statement | condition
 *   statement = term {"," term} "=" (call | term)
 *   call      = (operators | reference) ["?"] ["<" setting {"," setting} ">"] operands
 *   operands  = "(" [operand {"," operand}] ")"
 *   operand   = call | (["~"] number | reference) {":" type} | list | term
 *   term      = name {":" type | "?" | "!" | "..."}
 *   type      = "const" | rank | dims | element-type {"|" element-type}
 *
 * parse-test.c has the rest.
 */
#include "pattern/parser.h"

#include <stdlib.h>
#include <string.h>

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

const struct statement *pattern_root(const struct pattern *pattern)
{
    return pattern->statements.items[pattern->statements.count - 1];
}

void count_terms(const struct list *terms, size_t *least, size_t *most)
{
    *least = 0;
    *most = terms->count;
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *term = terms->items[i];
        if (term->is_variadic)
            *most = SIZE_MAX;
        else if (!term->is_optional)
            *least = i + 1;
    }
}

struct name *parser_name(struct parser *parser, const char *text)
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

static bool parse_type_test(struct parser *parser, struct term *term)
{
    if (lex_symbol(&parser->lexer, "["))
        return parse_dims(parser, term);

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
        else if (!parse_type_test(parser, term))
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
    term->name = parser_name(parser, word);
    if (!term->name)
        return false;
    if (!is_new && term->name->is_list != term->is_variadic)
        return fail_at(parser, term->position, "is both a list and a single value", word);
    term->name->is_list = term->is_variadic;
    return true;
}

static struct statement *new_statement(struct parser *parser)
{
    if (parser->call_count++ == MAX_STATEMENTS) {
        fail_too_large(parser);
        return NULL;
    }

    struct statement empty = {.position = lex_position(&parser->lexer),
                              .line = lex_line(&parser->lexer)};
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

    output->name = parser_name(parser, "");
    operand->name = output->name;
    return output->name && parse_call(parser, statement) && add_statement(parser, statement);
}

/* A number, or a reference to an attribute. */
static bool parse_constant(struct parser *parser, struct term *term)
{
    term->kind = at_reference(parser) && !term->is_near ? TERM_REFERENCE : TERM_NUMBER;
    bool is_parsed = term->kind == TERM_REFERENCE ? parse_reference(parser, &term->reference)
                                                  : lex_number(&parser->lexer, &term->number);
    while (is_parsed && lex_symbol(&parser->lexer, ":"))
        is_parsed = parse_type_test(parser, term);
    return is_parsed;
}

static bool parse_operand(struct parser *parser, struct term *term)
{
    struct lexer *lexer = &parser->lexer;
    if (!term)
        return false;

    term->is_near = lex_symbol(lexer, "~");
    if (term->is_near || lex_at_number(lexer) || (at_reference(parser) && !lex_at_call(lexer)))
        return parse_constant(parser, term);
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
    if (at_reference(parser))
        statement->operators = parse_reference(parser, &statement->operator_from) ? "" : NULL;
    else
        statement->operators = lex_operators(lexer);
    if (!statement->operators)
        return false;

    statement->is_optional = lex_symbol(lexer, "?");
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

static bool parse_line_end(struct parser *parser)
{
    char next = lex_peek(&parser->lexer);
    return next == '\n' || next == '\0' || lex_expected(&parser->lexer, "the end of the line");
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
    return is_parsed && parse_line_end(parser) && add_statement(parser, statement);
}

static bool parse_line(struct parser *parser)
{
    if (lex_peek(&parser->lexer) == '$')
        return parse_condition(parser) && parse_line_end(parser);
    return parse_statement(parser);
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
        if (!parser.pattern || !parse_line(&parser))
            return NULL;
    } while (lex_next_line(&parser.lexer));

    if (parser.pattern->statements.count > 0)
        return parser.pattern;
    lex_expected(&parser.lexer, "a node, as in y = Relu(x)");
    return NULL;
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
        if (setting->test.comparison != EQUAL || setting->test.values.count != 1)
            return text_fail(arena, error, setting->position, "expected a value");
        if (!list_push(attributes, arena, setting->test.values.items[0]))
            return false;
    }
    return true;
}
