#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

struct pare_error {
    pare_error_kind kind;
    const char *message;
};

/* This one needs no memory. */
static const pare_error no_memory = {PARE_ERROR_OTHER, "out of memory"};

pare_status error_no_memory(pare_error **error)
{
    if (error && !*error)
        *error = (pare_error *)&no_memory;
    return PARE_FAILED;
}

pare_status error_vset(pare_error **error, const char *format, va_list arguments)
{
    if (!error || *error)
        return PARE_FAILED;

    char *message;
    if (vasprintf(&message, format, arguments) < 0)
        return error_no_memory(error);
    *error = malloc(sizeof **error);
    if (!*error) {
        free(message);
        return error_no_memory(error);
    }
    **error = (pare_error){PARE_ERROR_OTHER, message};
    return PARE_FAILED;
}

pare_status error_set(pare_error **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_vset(error, format, arguments);
    va_end(arguments);
    return PARE_FAILED;
}

pare_status error_classify(pare_error **error, pare_error_kind kind)
{
    if (error && *error && *error != &no_memory && (*error)->kind == PARE_ERROR_OTHER)
        (*error)->kind = kind;
    return PARE_FAILED;
}

const char *pare_error_message(const pare_error *error)
{
    return error ? error->message : "";
}

pare_error_kind pare_error_kind_of(const pare_error *error)
{
    return error ? error->kind : PARE_ERROR_OTHER;
}

void pare_error_free(pare_error *error)
{
    if (!error || error == &no_memory)
        return;
    free((void *)error->message);
    free(error);
}
