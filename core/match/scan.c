#include "match/scan.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS
#define OPERATOR_LETTERS WORD_LETTERS ".-:"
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

char scan_peek(struct scanner *scanner)
{
    scanner->next += strspn(scanner->next, BLANKS);
    return *scanner->next;
}

struct position scan_position(struct scanner *scanner)
{
    scan_peek(scanner);
    return (struct position){scanner->line, (size_t)(scanner->next - scanner->line_start) + 1};
}

bool scan_symbol(struct scanner *scanner, const char *symbol)
{
    size_t length = strlen(symbol);
    if (scan_peek(scanner) != *symbol || strncmp(scanner->next, symbol, length) != 0)
        return false;

    scanner->next += length;
    return true;
}

bool scan_expected(struct scanner *scanner, const char *what)
{
    return text_fail(scanner->arena, scanner->error, scan_position(scanner), "expected %s", what);
}

bool scan_at_number(struct scanner *scanner)
{
    char first = scan_peek(scanner);
    return first && strchr("+-." DIGITS, first);
}

bool scan_at_call(struct scanner *scanner)
{
    const char *end = scanner->next + strspn(scanner->next, OPERATOR_LETTERS BLANKS "|");
    return *end == '(' || *end == '<';
}

bool scan_next_line(struct scanner *scanner)
{
    while (scan_symbol(scanner, "\n")) {
        scanner->line++;
        scanner->line_start = scanner->next;
    }
    return *scanner->next != '\0';
}

static const char *scan_letters(struct scanner *scanner, const char *letters, const char *what)
{
    size_t length = scan_at_number(scanner) ? 0 : strspn(scanner->next, letters);
    if (length == 0) {
        scan_expected(scanner, what);
        return NULL;
    }

    const char *word = arena_text_n(scanner->arena, scanner->next, length);
    scanner->next += length;
    return word;
}

const char *scan_word(struct scanner *scanner, const char *what)
{
    return scan_letters(scanner, WORD_LETTERS, what);
}

pare_dtype scan_dtype(struct scanner *scanner, const char *what)
{
    struct position position = scan_position(scanner);
    pare_dtype dtype = pare_dtype_named(scan_word(scanner, what));
    if (dtype == PARE_UNDEFINED)
        text_fail(scanner->arena, scanner->error, position, "expected %s", what);
    return dtype;
}

/* The standard domain may be spelt out, but is left off. */
static const char *scan_operator(struct scanner *scanner)
{
    struct position position = scan_position(scanner);
    scan_symbol(scanner, "ai.onnx::");
    const char *text = scan_letters(scanner, OPERATOR_LETTERS, "an operator");
    if (!text)
        return NULL;

    const char *separator = strstr(text, "::");
    if (separator ? separator != text && separator[2] : !strpbrk(text, ".:"))
        return text;
    text_fail(scanner->arena, scanner->error, position,
              "expected an operator such as Relu or com.acme::Op");
    return NULL;
}

const char *scan_operators(struct scanner *scanner)
{
    const char *operators = scan_operator(scanner);
    while (operators && scan_symbol(scanner, "|")) {
        const char *other = scan_operator(scanner);
        operators = other ? arena_printf(scanner->arena, "%s|%s", operators, other) : NULL;
    }
    return operators;
}

bool scan_number(struct scanner *scanner, double *number)
{
    /* The host program's locale may have a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;

    char *end = NULL;
    if (scan_at_number(scanner))
        *number = strtod_l(scanner->next, &end, plain);
    freelocale(plain);
    if (!end || end == scanner->next)
        return scan_expected(scanner, "a number");
    scanner->next = end;
    return true;
}

/* Numbers are read both ways, since one float makes a whole list floats. */
struct numbers {
    int64_t *ints;
    float *floats;
    size_t count;
    bool has_float;
};

static bool add_number(struct scanner *scanner, struct numbers *numbers)
{
    struct position position = scan_position(scanner);
    const char *start = scanner->next;
    double number = 0;
    if (!scan_number(scanner, &number))
        return false;

    char *end;
    errno = 0;
    numbers->ints[numbers->count] = strtoll(start, &end, 10);
    numbers->floats[numbers->count++] = (float)number;
    if (end != scanner->next)
        numbers->has_float = true;
    else if (errno == ERANGE)
        return text_fail(scanner->arena, scanner->error, position, "the integer is too large");
    return true;
}

static bool scan_numbers(struct scanner *scanner, pare_attribute *value)
{
    bool is_list = scan_symbol(scanner, "[");
    size_t capacity = is_list ? strcspn(scanner->next, "]\n") + 1 : 1;
    struct numbers numbers = {
        .ints = arena_array(scanner->arena, capacity, sizeof *numbers.ints),
        .floats = arena_array(scanner->arena, capacity, sizeof *numbers.floats),
    };
    if (!numbers.ints || !numbers.floats)
        return false;

    bool has_more = !is_list || scan_peek(scanner) != ']';
    for (; has_more; has_more = is_list && scan_symbol(scanner, ",")) {
        if (!add_number(scanner, &numbers))
            return false;
    }
    if (is_list && !scan_symbol(scanner, "]"))
        return scan_expected(scanner, "\",\" or \"]\"");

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

static bool scan_string(struct scanner *scanner, pare_attribute *value)
{
    size_t length = strcspn(scanner->next, "\"\n");
    struct byte_string string = {arena_text_n(scanner->arena, scanner->next, length), length};
    scanner->next += length;
    if (!scan_symbol(scanner, "\""))
        return scan_expected(scanner, "the closing quote");

    value->kind = PARE_ATTRIBUTE_STRING;
    value->count = 1;
    value->strings = arena_copy(scanner->arena, &string, sizeof string);
    return string.bytes && value->strings;
}

pare_attribute *scan_value(struct scanner *scanner)
{
    pare_attribute *value = arena_alloc(scanner->arena, sizeof *value);
    if (!value)
        return NULL;

    if (scan_symbol(scanner, "\""))
        return scan_string(scanner, value) ? value : NULL;
    if (scan_at_number(scanner) || scan_peek(scanner) == '[')
        return scan_numbers(scanner, value) ? value : NULL;

    int64_t dtype = scan_dtype(scanner, "a number, a \"string\", a [list] or an element type");
    value->kind = PARE_ATTRIBUTE_INT;
    value->count = 1;
    value->ints = arena_copy(scanner->arena, &dtype, sizeof dtype);
    return dtype != PARE_UNDEFINED && value->ints ? value : NULL;
}
