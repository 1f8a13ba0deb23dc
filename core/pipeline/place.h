/* Where something was written, and the errors that point there. */
#ifndef CORE_PIPELINE_PLACE_H
#define CORE_PIPELINE_PLACE_H

#include "base/arena.h"
#include "base/suggestion.h"

/* All zeros for what came through the API, not from a file. */
struct place {
    const char *file;
    size_t line;
    size_t column; /* where the line's value starts */
};

/* Like error_set, with "file:line: " before the message. */
pare_status place_error(struct place place, pare_error **error, const char *format, ...)
    PARE_PRINTF(3, 4);

/* Fails with `no KIND "typed"`, and then the nearest name or, if none is near, `advice`. */
pare_status suggestion_error(const struct suggestion *suggestion, const char *kind,
                             const char *advice, struct place place, pare_error **error);

/* A copy with its ASCII letters in lower case; NULL when there is no memory. */
char *lower_case(struct arena *arena, const char *text);

#endif
