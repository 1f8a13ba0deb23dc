/* The files of the current folder, hidden ones too. An error aborts. */
#ifndef TESTS_FAULTS_SNAPSHOT_H
#define TESTS_FAULTS_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>

/* For each file in the order of the names: its name, a NUL, its size as a size_t, its bytes. */
struct snapshot {
    char *bytes;
    size_t size;
};

struct snapshot snapshot_take(void);
bool snapshot_holds(struct snapshot snapshot);
/* Makes the folder as it was. */
void snapshot_restore(struct snapshot snapshot);

#endif
