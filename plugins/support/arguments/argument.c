#include "support/arguments/argument.h"

#include "support/arguments/suggestions.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pare_value *argument_input(const pare_graph *graph, const char *item, const char **rest,
                           struct problem *problem)
{
    const char *last_colon = strrchr(item, ':');
    if (!last_colon) {
        problem_set(problem, "give an input's name and its shape, as in x:1,3,224,224");
        return NULL;
    }

    /* Of "input" and "input:0", the longer name that fits is meant. */
    pare_value *found = NULL;
    struct suggestions suggestions = suggestions_for(item, (size_t)(last_colon - item));
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        pare_value *input = pare_graph_input(graph, i);
        if (pare_value_constant(input))
            continue;
        const char *name = pare_value_name(input);
        size_t length = strlen(name);
        bool fits = strncmp(item, name, length) == 0 && item[length] == ':';
        if (fits && (!found || item + length >= *rest)) {
            found = input;
            *rest = item + length + 1;
        }
        suggestions_offer(&suggestions, name);
    }
    if (!found && pare_value_is_input(pare_graph_find_value(graph, item)))
        problem_set(problem, "that is an input's name; add its shape, as in %s:1,3,224,224", item);
    else if (!found)
        suggestions_report(&suggestions, "input", problem);
    return found;
}

const pare_type *innermost_type(const pare_type *type)
{
    while (pare_type_element(type))
        type = pare_type_element(type);
    return type;
}

const char *argument_size(const char *text, int64_t *size)
{
    char *end;
    errno = 0;
    *size = strtoll(text, &end, 10);
    return end == text || errno || *size < -1 ? NULL : end;
}

bool argument_shape(const char *text, struct shape_argument *shape, struct problem *problem)
{
    shape->rank = 0;
    if (*text == '\0')
        return true;

    for (const char *at = text;; at++) {
        if (shape->rank == PARE_MAX_RANK)
            return problem_set(problem, "a shape has at most %d dims", PARE_MAX_RANK);
        at = argument_size(at, &shape->sizes[shape->rank++]);
        if (!at || (*at != ',' && *at != '\0'))
            return problem_set(problem, "\"%s\" is not a shape; write it as 1,3,224,224", text);
        if (*at == '\0')
            return true;
    }
}

bool argument_shape_fits(const struct shape_argument *shape, const pare_value *input,
                         struct problem *problem)
{
    const char *name = pare_value_name(input);
    const pare_type *type = pare_value_declared_type(input);
    if (pare_type_kind(type) != PARE_KIND_TENSOR)
        return problem_set(problem, "the input \"%s\" is not a tensor, so it has no shape", name);

    int rank = pare_type_rank(type);
    if (rank != PARE_UNKNOWN && rank != shape->rank)
        return problem_set(problem, "the input \"%s\" has rank %d, but this shape has rank %d",
                           name, rank, shape->rank);

    for (int axis = 0; axis < rank; axis++) {
        int64_t fixed;
        if (!pare_dim_is_constant(pare_type_dims(type)[axis], &fixed) || fixed < 0)
            continue;
        if (shape->sizes[axis] != -1 && shape->sizes[axis] != fixed)
            return problem_set(problem,
                               "axis %d of the input \"%s\" is fixed at %" PRId64
                               ", so it cannot be %" PRId64,
                               axis, name, fixed, shape->sizes[axis]);
    }
    return true;
}
