/* Messages and colours. All text is made printable on its way out. */
#ifndef CORE_CLI_TERMINAL_H
#define CORE_CLI_TERMINAL_H

#include "cli/text.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_GOOD, STYLE_WARNING, STYLE_BAD };

/* Writes text that is printable, in colour if the stream is a terminal and NO_COLOR is unset. */
void print_styled(FILE *stream, enum style style, const char *text);
/* Writes a line to the standard output. */
void print_line(const char *format, ...) PARE_PRINTF(1, 2);

/* These write a line to the standard error. */
void print_note(const char *text);
void print_warning(const char *text);
/* Returns `status`. */
enum exit_status print_error(enum exit_status status, const char *format, ...) PARE_PRINTF(2, 3);
/* Prints and frees a library error, and returns EXIT_FAILED. */
enum exit_status print_failure(pare_error *error);

/* Opens a file that a flag asks for; NULL after printing why it cannot. */
FILE *open_output(const char *path, const char *mode);
/* Closes it, and reports a write that has failed. */
enum exit_status close_output(FILE *stream, const char *path);

#endif
