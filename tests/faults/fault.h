/* Makes one call to the C library go wrong, wherever in the process it is made. */
#ifndef TESTS_FAULTS_FAULT_H
#define TESTS_FAULTS_FAULT_H

#include <stdbool.h>
#include <stddef.h>

enum call_kind {
    CALL_NONE = 0,
    CALL_ALLOCATE = 1,  /* fails with ENOMEM */
    CALL_READ = 2,      /* fails with EIO */
    CALL_WRITE = 4,     /* fails with ENOSPC, as the next do */
    CALL_OTHER = 8,     /* opening, syncing, closing and renaming */
    CALL_OPTIONAL = 16, /* syncing, linking, locking and threads; fails as where there are none */
    CALL_REMOVE = 32    /* fails with EIO */
};

/* Lets `skipped` calls of these kinds through. The next one fails or, given a `disturbance`, goes
 * through after that has run. */
void fault_arm(unsigned kinds, size_t skipped, void (*disturbance)(void));
/* Whether that call was made. */
bool fault_disarm(void);

#endif
