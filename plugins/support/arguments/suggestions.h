/* What to offer for a name that the model does not have. */
#ifndef PLUGINS_SUPPORT_ARGUMENTS_SUGGESTIONS_H
#define PLUGINS_SUPPORT_ARGUMENTS_SUGGESTIONS_H

#include "support/arguments/problem.h"

enum { SUGGESTION_COUNT = 4 };

/* The names that are nearest to one that was not found. */
struct suggestions {
    char typed[512];
    const char *names[SUGGESTION_COUNT];
    size_t distances[SUGGESTION_COUNT];
    size_t count;
    bool has_more;
};

/* What was typed is the first `length` bytes of `text`. */
struct suggestions suggestions_for(const char *text, size_t length);
void suggestions_offer(struct suggestions *suggestions, const char *name);
/* Says that the model has no such `thing`, and what it has instead. Returns false. */
bool suggestions_report(const struct suggestions *suggestions, const char *thing,
                        struct problem *problem);

#endif
