/* Memory and text for the command. Running out of memory ends it. */
#ifndef CORE_CLI_TEXT_H
#define CORE_CLI_TEXT_H

#include <onnxpare/base.h>

#include <stdarg.h>
#include <stdio.h>

enum exit_status { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_CHECK_FAILED = 3 };

/* Returns the pointer, unless it is NULL. */
void *allocated(void *pointer);
/* The caller frees the results. */
char *text_format(const char *format, ...) PARE_PRINTF(1, 2);
char *text_vformat(const char *format, va_list arguments) PARE_PRINTF(1, 0);

#endif
