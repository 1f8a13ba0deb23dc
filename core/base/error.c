#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

/* An error is the characters of its message. This one needs no memory. */
static const char no_memory[] = "out of memory";

pare_status error_no_memory(pare_error **error)
{
    if (error && !*error)
        *error = (pare_error *)no_memory;
    return PARE_FAILED;
}

pare_status error_vset(pare_error **error, const char *format, va_list arguments)
{
    if (!error || *error)
        return PARE_FAILED;

    char *message;
    if (vasprintf(&message, format, arguments) < 0)
        return error_no_memory(error);
    *error = (pare_error *)message;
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

const char *pare_error_message(const pare_error *error)
{
    return error ? (const char *)error : "";
}

void pare_error_free(pare_error *error)
{
    if (error != (const pare_error *)no_memory)
        free(error);
}
