/* Keeping two saves to one path apart, in one process or in several. The lock is on a hidden file
 * beside that path. It ends with its process, so a file that a kill leaves behind does no harm. */
#ifndef CORE_IO_LOCK_H
#define CORE_IO_LOCK_H

#include "base/arena.h"

/* Starts as zeros. */
struct lock {
    const char *path; /* NULL unless it is held */
    int descriptor;
};

/* Waits for the lock, and returns 0 or an errno. A signal ends the wait with EINTR. */
int lock_take(struct lock *lock, struct arena *arena, const char *guarded);
void lock_release(struct lock *lock);

#endif
