#include "cli/text.h"

#include <stdlib.h>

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
