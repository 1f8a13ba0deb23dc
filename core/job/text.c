#include "job/text.h"

#include <onnxpare/job.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

bool text_locale_enter(struct text_locale *locale)
{
    locale->own = utf8_locale();
    if (locale->own)
        locale->host = uselocale(locale->own);
    return locale->own != NULL;
}

void text_locale_leave(const struct text_locale *locale)
{
    uselocale(locale->host);
    freelocale(locale->own);
}

struct size_text size_text(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    double amount = (double)bytes / 1024;
    while (amount >= 1024) {
        amount /= 1024;
        unit++;
    }
    struct size_text size;
    if (bytes < 1024)
        (void)snprintf(size.text, sizeof size.text, "%u B", (unsigned)bytes);
    else
        (void)snprintf(size.text, sizeof size.text, "%.1f %s", amount, units[unit]);
    return size;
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

static void copy_printably(char *end, const char *text)
{
    while (*text) {
        wchar_t character = 0;
        size_t length = printable_length(text, &character);
        if (length == 0) {
            end += snprintf(end, sizeof "\\xNN", "\\x%02x", (unsigned char)*text++);
            continue;
        }
        memcpy(end, text, length);
        end += length;
        text += length;
    }
}

char *pare_printable(const char *text)
{
    struct text_locale locale;
    if (!text_locale_enter(&locale))
        return NULL;
    char *copy = calloc(strlen(text) + 1, strlen("\\xNN"));
    if (copy)
        copy_printably(copy, text);
    text_locale_leave(&locale);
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
