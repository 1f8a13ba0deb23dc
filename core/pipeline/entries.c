/* inih splits the assignments. It would cut long lines and section names, join indented lines
 * and hide empty sections, so it gets its lines from a reader that deals with those first.
 * It only sees the start of a line, and so a value is taken from the reader's own copy.
 */
#include "pipeline/entries.h"

#include "base/error.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <string.h>

static const char blanks[] = " \t";
static const char byte_order_mark[] = "\xEF\xBB\xBF";

struct reader {
    FILE *stream;
    struct arena *arena;
    struct list *entries;
    struct place place;
    const char *section;
    char line[MAX_LINE + 1];
    const char *start; /* inih's copy */
    size_t indentation;
    const char *problem; /* why reading has stopped early */
};

static bool stop(struct reader *reader, const char *problem)
{
    reader->problem = problem;
    return false;
}

static bool is_blank(int byte)
{
    return byte == ' ' || byte == '\t';
}

static bool is_comment(const char *text)
{
    return *text == ';' || *text == '#';
}

/* Ends the line before its trailing blanks and comment. None starts between quotes. */
static void trim(char *line)
{
    char *end = line;
    for (char *next = line; *next && !(is_blank(*next) && is_comment(next + 1)); next++) {
        char *closing = *next == '"' ? strchr(next + 1, '"') : NULL;
        if (closing)
            next = closing;
        if (!is_blank(*next))
            end = next + 1;
    }
    *end = '\0';
}

/* Takes the next byte, with CRLF as LF. */
static int next_byte(FILE *stream)
{
    int byte = getc(stream);
    if (byte != '\r')
        return byte;
    int next = getc(stream);
    return next == '\n' || next == EOF ? '\n' : '\r';
}

/* Reads a line without its indentation and its end. Only the start of a comment is kept. */
static bool read_line(struct reader *reader)
{
    char *line = reader->line;
    int byte = next_byte(reader->stream);
    if (byte == EOF)
        return false;
    reader->place.line++;
    reader->indentation = 0;

    size_t length = 0;
    for (; byte != EOF && byte != '\n'; byte = next_byte(reader->stream)) {
        if (byte == '\0')
            return stop(reader, "a NUL byte; save the pipeline as UTF-8 text");
        if (byte == '\r')
            return stop(reader, "a carriage return inside a line; end lines with LF or CRLF");
        if (length == 0 && is_blank(byte))
            reader->indentation++;
        else if (length < MAX_LINE)
            line[length++] = (char)byte;
        else if (!is_comment(line) && !is_blank(byte))
            return stop(reader, "the line is longer than 8192 bytes");

        if (reader->place.line == 1 && length == 3 && memcmp(line, byte_order_mark, 3) == 0)
            length = 0;
    }
    line[length] = '\0';
    return true;
}

static bool add_entry(struct reader *reader, const char *key, const char *value)
{
    struct entry entry = {.section = reader->section, .place = reader->place};
    if (key) {
        entry.key = lower_case(reader->arena, key);
        entry.value = arena_text(reader->arena, value);
    }
    struct entry *copy = arena_copy(reader->arena, &entry, sizeof entry);
    if (reader->arena->failed || !list_push(reader->entries, reader->arena, copy))
        return stop(reader, "out of memory");
    return true;
}

static bool read_heading(struct reader *reader, char *line)
{
    char *end = strchr(line, ']');
    if (!end)
        return stop(reader, "the heading lacks its \"]\"");
    const char *rest = end + 1 + strspn(end + 1, blanks);
    if (*rest && !is_comment(rest))
        return stop(reader, "text follows the heading; give it a line of its own");

    while (is_blank(end[-1]))
        end--;
    *end = '\0';
    reader->section = lower_case(reader->arena, line + 1 + strspn(line + 1, blanks));
    line[0] = '\0';
    return add_entry(reader, NULL, NULL);
}

static char *supply_line(char *start, int size, void *data)
{
    struct reader *reader = data;
    if (reader->problem || !read_line(reader))
        return NULL;
    if (reader->line[0] == '[' && !read_heading(reader, reader->line))
        return NULL;
    trim(reader->line);

    /* inih takes a full buffer for a line that goes on. */
    size_t length = strnlen(reader->line, (size_t)size - 2);
    memcpy(start, reader->line, length);
    start[length] = '\0';
    reader->start = start;
    return start;
}

/* Takes off the quotes around a value, in which "" stands for one. */
static bool unquote(struct reader *reader, char *value)
{
    const char *next = value + 1;
    for (; next[0] != '"' || next[1] == '"'; next++) {
        if (*next == '\0')
            return stop(reader, "the value lacks its closing quote");
        next += *next == '"';
        *value++ = *next;
    }
    if (next[1] != '\0')
        return stop(reader, "text follows the closing quote; write a quote inside quotes as \"\"");
    *value = '\0';
    reader->place.column++;
    return true;
}

static int take_assignment(void *data, const char *section, const char *key, const char *start)
{
    (void)section;
    struct reader *reader = data;
    if (!reader->section)
        return stop(reader, "a key comes before any heading, such as [pipeline]");

    char *value = reader->line + (start - reader->start);
    value += strspn(value, blanks);
    reader->place.column = reader->indentation + (size_t)(value - reader->line) + 1;
    return (*value != '"' || unquote(reader, value)) && add_entry(reader, key, value);
}

pare_status entries_read(FILE *stream, const char *path, struct arena *arena, struct list *entries,
                         pare_error **error)
{
    struct reader reader = {
        .stream = stream, .arena = arena, .entries = entries, .place.file = path};
    int bad_line = ini_parse_stream(supply_line, &reader, take_assignment, &reader);

    if (ferror(stream))
        return error_set(error, "%s: %s", path, strerror(errno));
    if (bad_line < 0)
        return error_no_memory(error);
    if (bad_line > 0 && (!reader.problem || (size_t)bad_line < reader.place.line)) {
        reader.place.line = (size_t)bad_line;
        reader.problem = "expected \"key = value\" or a [heading]";
    }
    if (reader.problem)
        return place_error(reader.place, error, "%s", reader.problem);
    if (!reader.section)
        return error_set(error, "%s: the file has no section, such as [pipeline]", path);
    return PARE_OK;
}

static bool needs_quotes(const char *value)
{
    size_t length = strlen(value);
    if (length == 0)
        return false;
    return isspace((unsigned char)value[0]) || isspace((unsigned char)value[length - 1]) ||
           value[0] == '"' || strpbrk(value, ";#");
}

bool entry_format(char line[MAX_LINE + 1], const char *key, const char *value)
{
    const char *quote = needs_quotes(value) ? "\"" : "";
    size_t length = strlen(key) + strlen(" = ") + strlen(value) + 2 * strlen(quote);
    for (const char *next = value; *quote && *next; next++)
        length += *next == '"';
    if (length > MAX_LINE || strpbrk(value, "\n\r"))
        return false;

    char *end = stpcpy(stpcpy(stpcpy(line, key), *value ? " = " : " ="), quote);
    for (; *value; value++) {
        if (*value == *quote)
            *end++ = '"';
        *end++ = *value;
    }
    stpcpy(end, quote);
    return true;
}
