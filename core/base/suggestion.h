/* The search for the name that a misspelt one stands for. */
#ifndef CORE_BASE_SUGGESTION_H
#define CORE_BASE_SUGGESTION_H

#include <stddef.h>

/* Set `typed`, and zero the rest. */
struct suggestion {
    const char *typed;
    const char *nearest; /* NULL while no name is near */
    size_t distance;
};

/* Keeps the pointer if the name is the nearest so far. */
void suggestion_consider(struct suggestion *suggestion, const char *name);

#endif
