/* Messages and colours. All text is made printable on its way out. */
#ifndef CORE_CLI_TERMINAL_H
#define CORE_CLI_TERMINAL_H

#include "cli/text.h"

/* Whether the stream is a terminal, and NO_COLOR is unset. */
bool has_colour(FILE *stream);
/* Writes a line to the standard output. */
void print_line(const char *format, ...) PARE_PRINTF(1, 2);

/* These write a line to the standard error. */
void print_note(const char *text);
void print_warning(const char *text);
/* Returns `status`. */
enum exit_status print_error(enum exit_status status, const char *format, ...) PARE_PRINTF(2, 3);
/* Prints and frees a library error, and returns the status for its kind. */
enum exit_status print_failure(pare_error *error);

/* Opens a file that a flag asks for; NULL after printing why it cannot. */
FILE *open_output(const char *path, const char *mode);
/* Closes it, and reports a write that has failed. */
enum exit_status close_output(FILE *stream, const char *path);

#endif
