/* The lines of an INI file, each with its section and place. */
#ifndef CORE_PIPELINE_ENTRIES_H
#define CORE_PIPELINE_ENTRIES_H

#include "base/list.h"
#include "pipeline/place.h"

#include <stdio.h>

/* The most bytes in a line, without its indentation and its end. */
enum { MAX_LINE = 8192 };

/* The section and the key are in lower case. */
struct entry {
    const char *section;
    const char *key; /* NULL for the section's heading */
    const char *value;
    struct place place;
};

/* Adds a struct entry for each heading and assignment. `path` must last as long as they do. */
pare_status entries_read(FILE *stream, const char *path, struct arena *arena, struct list *entries,
                         pare_error **error);
/* Makes the line "key = value", with quotes where it needs them. False when no line can hold it. */
bool entry_format(char line[MAX_LINE + 1], const char *key, const char *value);

#endif
