#include "support/arguments/text-option.h"

#include <string.h>

const char *join_lines(pare_registry *r, const pare_options *options, const char *name)
{
    size_t count = pare_option_count(options, name);
    if (count == 0) {
        pare_option_error(r, name, 0, 0, "the pass needs at least one \"%s\" line", name);
        return NULL;
    }
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(pare_option_item(options, name, i)) + 1;

    char *text = pare_registry_alloc(r, size);
    if (!text)
        return NULL;
    char *end = text;
    for (size_t i = 0; i < count; i++) {
        end = stpcpy(end, pare_option_item(options, name, i));
        *end++ = i + 1 < count ? '\n' : '\0';
    }
    return text;
}

pare_status point_at_error(pare_registry *r, const pare_options *options, const char *first,
                           const char *second)
{
    size_t line = 0;
    size_t column = 0;
    const char *cause = pare_text_error(r, &line, &column);
    if (!cause)
        return PARE_FAILED;

    size_t first_lines = pare_option_count(options, first);
    if (line <= first_lines)
        return pare_option_error(r, first, line - 1, column, "%s", cause);
    return pare_option_error(r, second, line - first_lines - 1, column, "%s", cause);
}
