#include "cli/text.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

void *allocated(void *pointer)
{
    if (pointer)
        return pointer;
    (void)fputs("onnxpare: out of memory\n", stderr);
    exit(EXIT_FAILED);
}

char *text_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    return allocated(length < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

char *text_of_size(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes < 1024)
        return text_format("%u B", (unsigned)bytes);
    size_t unit = 0;
    double amount = (double)bytes / 1024;
    while (amount >= 1024) {
        amount /= 1024;
        unit++;
    }
    return text_format("%.1f %s", amount, units[unit]);
}

/* These count as printable, but reorder the text around them. */
static bool changes_direction(wchar_t character)
{
    return (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* The length of the printable character that starts the text; 0 when it starts otherwise. */
static size_t printable_length(const char *text, wchar_t *character)
{
    mbstate_t state = {0};
    size_t available = strnlen(text, 4);
    size_t length = mbrtowc(character, text, available, &state);
    if (length > available || !iswprint((wint_t)*character) || changes_direction(*character))
        return 0;
    return length;
}

char *text_printable(const char *text)
{
    char *copy = allocated(calloc(strlen(text) + 1, strlen("\\xNN")));
    char *end = copy;
    while (*text) {
        wchar_t character = 0;
        size_t length = printable_length(text, &character);
        if (length == 0) {
            end += snprintf(end, sizeof "\\xNN", "\\x%02x", (unsigned char)*text++);
            continue;
        }
        end = mempcpy(end, text, length);
        text += length;
    }
    return copy;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    wchar_t character = 0;
    for (size_t length = 0; (length = printable_length(text, &character)) > 0; text += length)
        width += (size_t)wcwidth(character);
    return width;
}

void *grow_array(void *array, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0; /* the capacity is a power of two */
    return is_full ? allocated(reallocarray(array, count > 0 ? 2 * count : 1, size)) : array;
}

void texts_add(struct texts *texts, char *text)
{
    texts->items = (char **)grow_array((void *)texts->items, texts->count, sizeof(char *));
    texts->items[texts->count++] = text;
}

void texts_free(struct texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        free(texts->items[i]);
    free((void *)texts->items);
    *texts = (struct texts){0};
}
