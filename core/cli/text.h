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
/* Such as "97.5 MiB". */
char *text_of_size(uint64_t bytes);
/* A copy that is safe to show: control characters and bytes that are not UTF-8 become \xNN. */
char *text_printable(const char *text);
/* How many columns a printable text takes on a terminal. */
size_t text_width(const char *text);

/* A growing list that owns its texts. Starts as zeros. */
struct texts {
    char **items;
    size_t count;
};

/* Takes over `text`. */
void texts_add(struct texts *texts, char *text);
void texts_free(struct texts *texts);
/* Makes room for one more element in an array that has `count` of them. */
void *grow_array(void *array, size_t count, size_t size);

#endif
