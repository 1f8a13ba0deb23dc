#include "cli/terminal.h"

#include <onnxpare/job.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The codes by which a terminal knows them. */
static const char bold[] = "1";
static const char yellow[] = "33";
static const char bold_red[] = "1;31";

bool has_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    if ((refusal && refusal[0]) || (terminal && strcmp(terminal, "dumb") == 0))
        return false;
    return isatty(fileno(stream));
}

static void finish_line(FILE *stream, const char *text)
{
    char *printable = allocated(pare_printable(text));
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

static void print_message(const char *style, const char *label, const char *text)
{
    fflush(stdout);
    if (has_colour(stderr))
        fprintf(stderr, "\033[%sm%s\033[0m", style, label);
    else
        fputs(label, stderr);
    finish_line(stderr, text);
}

void print_note(const char *text)
{
    print_message(bold, "onnxpare: note: ", text);
}

void print_warning(const char *text)
{
    print_message(yellow, "onnxpare: warning: ", text);
}

enum exit_status print_error(enum exit_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    print_message(bold_red, "onnxpare: ", text);
    free(text);
    return status;
}

enum exit_status print_failure(pare_error *error)
{
    print_error(EXIT_FAILED, "%s", pare_error_message(error));
    pare_error_kind kind = pare_error_kind_of(error);
    pare_error_free(error);
    if (kind == PARE_ERROR_FLAG)
        return EXIT_USAGE;
    return kind == PARE_ERROR_CHECK ? EXIT_CHECK_FAILED : EXIT_FAILED;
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
