#include "support/arguments/suggestions.h"

#include <string.h>

struct suggestions suggestions_for(const char *text, size_t length)
{
    struct suggestions suggestions = {0};
    size_t room = sizeof suggestions.typed - 1;
    memcpy(suggestions.typed, text, length < room ? length : room);
    return suggestions;
}

void suggestions_offer(struct suggestions *suggestions, const char *name)
{
    for (size_t i = 0; i < suggestions->count; i++) {
        if (strcmp(suggestions->names[i], name) == 0)
            return;
    }
    size_t distance = pare_name_distance(suggestions->typed, name);
    if (suggestions->count == SUGGESTION_COUNT) {
        suggestions->has_more = true;
        if (distance >= suggestions->distances[SUGGESTION_COUNT - 1])
            return;
        suggestions->count--;
    }

    size_t place = suggestions->count++;
    for (; place > 0 && suggestions->distances[place - 1] > distance; place--) {
        suggestions->names[place] = suggestions->names[place - 1];
        suggestions->distances[place] = suggestions->distances[place - 1];
    }
    suggestions->names[place] = name;
    suggestions->distances[place] = distance;
}

bool suggestions_report(const struct suggestions *suggestions, const char *thing,
                        struct problem *problem)
{
    problem_set(problem, "the model has no %s \"%s\"", thing, suggestions->typed);
    if (suggestions->count == 0)
        return problem_append(problem, ", nor any other");

    if (suggestions->distances[0] == SIZE_MAX) {
        for (size_t i = 0; i < suggestions->count; i++)
            problem_append(problem, "%s \"%s\"", i ? "," : "; it has", suggestions->names[i]);
        return problem_append(problem, "%s", suggestions->has_more ? " and more" : "");
    }
    for (size_t i = 0; i < suggestions->count && suggestions->distances[i] != SIZE_MAX; i++)
        problem_append(problem, "%s \"%s\"", i ? " or" : "; did you mean", suggestions->names[i]);
    return problem_append(problem, "?");
}
