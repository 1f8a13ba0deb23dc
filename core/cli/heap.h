#ifndef CORE_CLI_HEAP_H
#define CORE_CLI_HEAP_H

/* Asks that the first megabytes of the heap be huge pages. Only for speed, so it may do nothing. */
void heap_prepare(void);

#endif
