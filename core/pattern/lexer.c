#include "pattern/lexer.h"

#include "base/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD_MARKS "_"
#define OPERATOR_MARKS WORD_MARKS ".-:"
#define BLANKS " \t\r"

bool text_fail(struct arena *arena, struct text_error *error, struct position position,
               const char *format, ...)
{
    if (error->cause)
        return false;

    va_list arguments;
    va_start(arguments, format);
    error->cause = arena_vprintf(arena, format, arguments);
    error->position = position;
    va_end(arguments);
    return false;
}

/* Unlike isalnum, this is the same in every locale. */
static bool is_letter_or_digit(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

/* How many letters, digits and `marks` the text starts with. */
static size_t count_letters(const char *text, const char *marks)
{
    size_t count = 0;
    while (is_letter_or_digit(text[count]) || (text[count] && strchr(marks, text[count])))
        count++;
    return count;
}

char lex_peek(struct lexer *lexer)
{
    while (*lexer->next == ' ' || *lexer->next == '\t' || *lexer->next == '\r')
        lexer->next++;
    return *lexer->next;
}

struct position lex_position(struct lexer *lexer)
{
    lex_peek(lexer);
    return (struct position){lexer->line, (size_t)(lexer->next - lexer->line_start) + 1};
}

bool lex_symbol(struct lexer *lexer, const char *symbol)
{
    if (lex_peek(lexer) != *symbol)
        return false;
    size_t length = strlen(symbol);
    if (strncmp(lexer->next, symbol, length) != 0)
        return false;

    lexer->next += length;
    return true;
}

bool lex_expected(struct lexer *lexer, const char *what)
{
    return text_fail(lexer->arena, lexer->error, lex_position(lexer), "expected %s", what);
}

bool lex_at_number(struct lexer *lexer)
{
    char first = lex_peek(lexer);
    return first && strchr("+-." DIGITS, first);
}

bool lex_at_call(struct lexer *lexer)
{
    const char *end = lexer->next + strspn(lexer->next, BLANKS "@$");
    end += count_letters(end, OPERATOR_MARKS BLANKS "|");
    end += strspn(end, BLANKS "?");
    return *end == '(' || *end == '<';
}

struct line lex_line(const struct lexer *lexer)
{
    return (struct line){lexer->line_start, (int)strcspn(lexer->line_start, "\r\n")};
}

bool lex_next_line(struct lexer *lexer)
{
    while (lex_symbol(lexer, "\n")) {
        lexer->line++;
        lexer->line_start = lexer->next;
    }
    return *lexer->next != '\0';
}

static const char *lex_letters(struct lexer *lexer, const char *marks, const char *what)
{
    size_t length = lex_at_number(lexer) ? 0 : count_letters(lexer->next, marks);
    if (length == 0) {
        lex_expected(lexer, what);
        return NULL;
    }

    const char *word = arena_text_n(lexer->arena, lexer->next, length);
    lexer->next += length;
    return word;
}

const char *lex_word(struct lexer *lexer, const char *what)
{
    return lex_letters(lexer, WORD_MARKS, what);
}

pare_dtype lex_dtype(struct lexer *lexer, const char *what)
{
    struct position position = lex_position(lexer);
    pare_dtype dtype = pare_dtype_named(lex_word(lexer, what));
    if (dtype == PARE_UNDEFINED)
        text_fail(lexer->arena, lexer->error, position, "expected %s", what);
    return dtype;
}

/* The standard domain may be spelt out, but is left off. */
static const char *lex_operator(struct lexer *lexer)
{
    struct position position = lex_position(lexer);
    lex_symbol(lexer, "ai.onnx::");
    const char *text = lex_letters(lexer, OPERATOR_MARKS, "an operator");
    if (!text)
        return NULL;

    const char *separator = strstr(text, "::");
    if (separator ? separator != text && separator[2] : !strpbrk(text, ".:"))
        return text;
    text_fail(lexer->arena, lexer->error, position,
              "expected an operator such as Relu or com.acme::Op");
    return NULL;
}

const char *lex_operators(struct lexer *lexer)
{
    const char *operators = lex_operator(lexer);
    while (operators && lex_symbol(lexer, "|")) {
        const char *other = lex_operator(lexer);
        operators = other ? arena_printf(lexer->arena, "%s|%s", operators, other) : NULL;
    }
    return operators;
}

bool lex_number(struct lexer *lexer, double *number)
{
    if (!lex_at_number(lexer))
        return lex_expected(lexer, "a number");

    char *end = NULL;
    *number = plain_strtod(lexer->next, &end);
    if (!end)
        return false;
    if (end == lexer->next)
        return lex_expected(lexer, "a number");
    lexer->next = end;
    return true;
}

/* Numbers are read both ways, since one float makes a whole list floats. */
struct numbers {
    int64_t *ints;
    float *floats;
    size_t count;
    bool has_float;
};

static bool add_number(struct lexer *lexer, struct numbers *numbers)
{
    struct position position = lex_position(lexer);
    const char *start = lexer->next;
    double number = 0;
    if (!lex_number(lexer, &number))
        return false;

    char *end;
    errno = 0;
    numbers->ints[numbers->count] = strtoll(start, &end, 10);
    numbers->floats[numbers->count++] = (float)number;
    if (end != lexer->next)
        numbers->has_float = true;
    else if (errno == ERANGE)
        return text_fail(lexer->arena, lexer->error, position, "the integer is too large");
    return true;
}

static bool lex_numbers(struct lexer *lexer, pare_attribute *value)
{
    bool is_list = lex_symbol(lexer, "[");
    size_t capacity = is_list ? strcspn(lexer->next, "]\n") + 1 : 1;
    struct numbers numbers = {
        .ints = arena_array(lexer->arena, capacity, sizeof *numbers.ints),
        .floats = arena_array(lexer->arena, capacity, sizeof *numbers.floats),
    };
    if (!numbers.ints || !numbers.floats)
        return false;

    bool has_more = !is_list || lex_peek(lexer) != ']';
    for (; has_more; has_more = is_list && lex_symbol(lexer, ",")) {
        if (!add_number(lexer, &numbers))
            return false;
    }
    if (is_list && !lex_symbol(lexer, "]"))
        return lex_expected(lexer, "\",\" or \"]\"");

    value->count = numbers.count;
    if (numbers.has_float) {
        value->kind = is_list ? PARE_ATTRIBUTE_FLOATS : PARE_ATTRIBUTE_FLOAT;
        value->floats = numbers.floats;
    } else {
        value->kind = is_list ? PARE_ATTRIBUTE_INTS : PARE_ATTRIBUTE_INT;
        value->ints = numbers.ints;
    }
    return true;
}

static bool lex_string(struct lexer *lexer, pare_attribute *value)
{
    size_t length = strcspn(lexer->next, "\"\n");
    struct byte_string string = {arena_text_n(lexer->arena, lexer->next, length), length};
    lexer->next += length;
    if (!lex_symbol(lexer, "\""))
        return lex_expected(lexer, "the closing quote");

    value->kind = PARE_ATTRIBUTE_STRING;
    value->count = 1;
    value->strings = arena_copy(lexer->arena, &string, sizeof string);
    return string.bytes && value->strings;
}

pare_attribute *lex_value(struct lexer *lexer)
{
    pare_attribute *value = arena_alloc(lexer->arena, sizeof *value);
    if (!value)
        return NULL;

    if (lex_symbol(lexer, "\""))
        return lex_string(lexer, value) ? value : NULL;
    if (lex_at_number(lexer) || lex_peek(lexer) == '[')
        return lex_numbers(lexer, value) ? value : NULL;

    int64_t dtype = lex_dtype(lexer, "a number, a \"string\", a [list] or an element type");
    value->kind = PARE_ATTRIBUTE_INT;
    value->count = 1;
    value->ints = arena_copy(lexer->arena, &dtype, sizeof dtype);
    return dtype != PARE_UNDEFINED && value->ints ? value : NULL;
}
