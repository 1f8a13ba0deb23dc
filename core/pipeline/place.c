#include "pipeline/place.h"

#include "base/error.h"

pare_status place_error(struct place place, pare_error **error, const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(&arena, format, arguments);
    va_end(arguments);

    if (!message)
        error_no_memory(error);
    else if (place.file)
        error_set(error, "%s:%zu: %s", place.file, place.line, message);
    else
        error_set(error, "%s", message);
    arena_free(&arena);
    return PARE_FAILED;
}

pare_status suggestion_error(const struct suggestion *suggestion, const char *kind,
                             const char *advice, struct place place, pare_error **error)
{
    if (!suggestion->nearest)
        return place_error(place, error, "no %s \"%s\"; %s", kind, suggestion->typed, advice);
    return place_error(place, error, "no %s \"%s\"; did you mean \"%s\"?", kind, suggestion->typed,
                       suggestion->nearest);
}

char *lower_case(struct arena *arena, const char *text)
{
    char *copy = arena_text(arena, text);
    for (char *letter = copy; letter && *letter; letter++) {
        if (*letter >= 'A' && *letter <= 'Z')
            *letter = (char)(*letter - 'A' + 'a');
    }
    return copy;
}
