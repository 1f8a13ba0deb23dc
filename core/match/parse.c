/* The syntax that patterns and replacements share. grammar.c checks what each may hold.
 *
 *   statement = term {"," term} "=" (call | term)
 *   call      = operators ["<" setting {"," setting} ">"] "(" [operand {"," operand}] ")"
 *   operand   = call | ["~"] number {":" test} | list | term
 *   term      = name {":" test | "?" | "!" | "..."}
 */
#include "match/scan.h"

#include <stdlib.h>
#include <string.h>

struct parser {
    struct scanner scanner;
    struct pattern *pattern;
    size_t call_count;
};

static bool fail_at(struct parser *parser, struct position position, const char *cause,
                    const char *subject)
{
    struct scanner *scanner = &parser->scanner;
    return text_fail(scanner->arena, scanner->error, position, "\"%s\" %s", subject, cause);
}

static bool fail_too_large(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    return text_fail(scanner->arena, scanner->error, scan_position(scanner),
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

    struct arena *arena = parser->scanner.arena;
    name = arena_copy(arena, &(struct name){.text = text, .index = names->count}, sizeof *name);
    return list_push(names, arena, name) ? name : NULL;
}

static struct term *add_term(struct parser *parser, struct list *terms)
{
    struct arena *arena = parser->scanner.arena;
    struct term plain = {.position = scan_position(&parser->scanner), .rank = PARE_UNKNOWN};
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
    while (scan_symbol(&parser->scanner, "|")) {
        pare_dtype dtype = scan_dtype(&parser->scanner, "an element type");
        if (dtype == PARE_UNDEFINED)
            return false;
        term->dtypes |= PARE_DTYPE_BIT(dtype);
    }
    return true;
}

static bool parse_test(struct parser *parser, struct term *term)
{
    struct position position = scan_position(&parser->scanner);
    const char *word = scan_word(&parser->scanner, "const, a rank or an element type");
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
    struct scanner *scanner = &parser->scanner;
    for (;;) {
        if (scan_symbol(scanner, "?"))
            term->is_optional = true;
        else if (scan_symbol(scanner, "!"))
            term->is_shared = true;
        else if (scan_symbol(scanner, "..."))
            term->is_variadic = true;
        else if (!scan_symbol(scanner, ":"))
            return true;
        else if (!parse_test(parser, term))
            return false;
    }
}

static bool parse_term(struct parser *parser, struct term *term)
{
    const char *word = term ? scan_word(&parser->scanner, "a name") : NULL;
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
    struct scanner *scanner = &parser->scanner;
    setting->source = intern_name(parser, scan_word(scanner, "the name of a matched value"));
    if (!setting->source || !setting->name)
        return setting->source != NULL;
    if (!scan_symbol(scanner, "."))
        return scan_expected(scanner, "\".\" and the name of an attribute");

    setting->copied = scan_word(scanner, "the name of an attribute");
    return setting->copied != NULL;
}

static bool parse_setting(struct parser *parser, struct setting *setting)
{
    struct scanner *scanner = &parser->scanner;
    setting->position = scan_position(scanner);
    if (scan_symbol(scanner, "@"))
        return parse_copy(parser, setting);

    setting->name = scan_word(scanner, "the name of an attribute");
    if (!setting->name)
        return false;
    if (!scan_symbol(scanner, "="))
        return scan_expected(scanner, "\"=\"");
    if (scan_symbol(scanner, "@"))
        return parse_copy(parser, setting);

    setting->value = scan_value(scanner);
    if (setting->value)
        setting->value->name = setting->name;
    return setting->value != NULL;
}

static bool parse_settings(struct parser *parser, struct list *settings)
{
    struct arena *arena = parser->scanner.arena;
    do {
        struct setting *setting = arena_alloc(arena, sizeof *setting);
        if (!list_push(settings, arena, setting) || !parse_setting(parser, setting))
            return false;
    } while (scan_symbol(&parser->scanner, ","));
    return true;
}

static struct statement *new_statement(struct parser *parser)
{
    if (parser->call_count++ == MAX_STATEMENTS) {
        fail_too_large(parser);
        return NULL;
    }

    struct statement empty = {.position = scan_position(&parser->scanner)};
    return arena_copy(parser->scanner.arena, &empty, sizeof empty);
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
    return list_push(&parser->pattern->statements, parser->scanner.arena, statement);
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
    bool is_parsed = scan_number(&parser->scanner, &term->number);
    while (is_parsed && scan_symbol(&parser->scanner, ":"))
        is_parsed = parse_test(parser, term);
    return is_parsed;
}

static bool parse_operand(struct parser *parser, struct term *term)
{
    struct scanner *scanner = &parser->scanner;
    if (!term)
        return false;

    term->is_near = scan_symbol(scanner, "~");
    if (term->is_near || scan_at_number(scanner))
        return parse_number(parser, term);
    if (scan_peek(scanner) != '[')
        return scan_at_call(scanner) ? parse_nested_call(parser, term) : parse_term(parser, term);

    term->kind = TERM_INTS;
    term->ints = scan_value(scanner);
    if (term->ints && term->ints->kind != PARE_ATTRIBUTE_INTS)
        return text_fail(scanner->arena, scanner->error, term->position,
                         "a list of operands holds only integers");
    return term->ints != NULL;
}

static bool parse_call(struct parser *parser, struct statement *statement)
{
    struct scanner *scanner = &parser->scanner;
    statement->position = scan_position(scanner);
    statement->operators = scan_operators(scanner);
    if (!statement->operators)
        return false;

    if (scan_symbol(scanner, "<")) {
        if (!parse_settings(parser, &statement->settings))
            return false;
        if (!scan_symbol(scanner, ">"))
            return scan_expected(scanner, "\",\" or \">\"");
    }
    if (!scan_symbol(scanner, "("))
        return scan_expected(scanner, "\"(\"");
    if (scan_symbol(scanner, ")"))
        return true;

    do {
        if (!parse_operand(parser, add_term(parser, &statement->inputs)))
            return false;
    } while (scan_symbol(scanner, ","));
    return scan_symbol(scanner, ")") || scan_expected(scanner, "\",\" or \")\"");
}

static bool parse_statement(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct statement *statement = new_statement(parser);
    if (!statement)
        return false;

    do {
        if (!parse_term(parser, add_term(parser, &statement->outputs)))
            return false;
    } while (scan_symbol(scanner, ","));
    if (!scan_symbol(scanner, "="))
        return scan_expected(scanner, "\"=\", as in y = Relu(x)");

    bool is_parsed = scan_at_call(scanner)
                         ? parse_call(parser, statement)
                         : parse_term(parser, add_term(parser, &statement->inputs));
    if (!is_parsed)
        return false;
    if (scan_peek(scanner) != '\n' && scan_peek(scanner) != '\0')
        return scan_expected(scanner, "the end of the line");
    return add_statement(parser, statement);
}

static struct parser new_parser(struct arena *arena, const char *text, struct text_error *error)
{
    return (struct parser){
        .scanner = {.arena = arena, .next = text, .line_start = text, .line = 1, .error = error},
        .pattern = arena_alloc(arena, sizeof(struct pattern)),
    };
}

struct pattern *parse_statements(struct arena *arena, const char *text, struct text_error *error)
{
    struct parser parser = new_parser(arena, text, error);
    scan_next_line(&parser.scanner);
    do {
        if (!parser.pattern || !parse_statement(&parser))
            return NULL;
    } while (scan_next_line(&parser.scanner));
    return parser.pattern;
}

bool parse_attributes(struct arena *arena, const char *text, struct list *attributes,
                      struct text_error *error)
{
    struct parser parser = new_parser(arena, text, error);
    struct list settings = {0};
    if (!parser.pattern || !parse_settings(&parser, &settings))
        return false;
    if (scan_peek(&parser.scanner) != '\0')
        return scan_expected(&parser.scanner, "\",\"");

    for (size_t i = 0; i < settings.count; i++) {
        const struct setting *setting = settings.items[i];
        if (!setting->value)
            return text_fail(arena, error, setting->position, "expected a value");
        if (!list_push(attributes, arena, setting->value))
            return false;
    }
    return true;
}
