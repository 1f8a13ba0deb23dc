#include "cli/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    if ((refusal && refusal[0]) || (terminal && strcmp(terminal, "dumb") == 0))
        return false;
    return isatty(fileno(stream));
}

void print_styled(FILE *stream, enum style style, const char *text)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1", [STYLE_GOOD] = "32", [STYLE_WARNING] = "33", [STYLE_BAD] = "1;31"};
    if (style != STYLE_PLAIN && has_colour(stream))
        fprintf(stream, "\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, stream);
}

static void finish_line(FILE *stream, const char *text)
{
    char *printable = text_printable(text);
    fprintf(stream, "%s\n", printable);
    free(printable);
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    finish_line(stdout, text);
    free(text);
}

static void print_message(enum style style, const char *label, const char *text)
{
    fflush(stdout);
    print_styled(stderr, style, label);
    finish_line(stderr, text);
}

void print_note(const char *text)
{
    print_message(STYLE_BOLD, "onnxpare: note: ", text);
}

void print_warning(const char *text)
{
    print_message(STYLE_WARNING, "onnxpare: warning: ", text);
}

enum exit_status print_error(enum exit_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    print_message(STYLE_BAD, "onnxpare: ", text);
    free(text);
    return status;
}

enum exit_status print_failure(pare_error *error)
{
    print_error(EXIT_FAILED, "%s", pare_error_message(error));
    pare_error_free(error);
    return EXIT_FAILED;
}

FILE *open_output(const char *path, const char *mode)
{
    FILE *stream = fopen(path, mode);
    if (!stream)
        print_error(EXIT_FAILED, "cannot write %s: %s", path, strerror(errno));
    return stream;
}

enum exit_status close_output(FILE *stream, const char *path)
{
    bool has_failed = ferror(stream);
    if (fclose(stream) != 0 || has_failed)
        return print_error(EXIT_FAILED, "cannot write %s: %s", path, strerror(errno));
    return EXIT_DONE;
}
