/* The numbers that the checkers of a run have measured. */
#include "pipeline/run.h"

#include <string.h>

struct figure {
    const char *name;
    double number;
};

bool figures_add(struct figures *figures, const char *name, double number)
{
    struct figure figure = {arena_text(&figures->arena, name), number};
    return figure.name && list_push(&figures->list, &figures->arena,
                                    arena_copy(&figures->arena, &figure, sizeof figure));
}

void figures_clear(struct figures *figures)
{
    arena_free(&figures->arena);
    *figures = (struct figures){0};
}

bool pare_run_figure(const pare_run *run, const char *name, double *number)
{
    for (size_t i = run->figures.list.count; i-- > 0;) {
        const struct figure *figure = run->figures.list.items[i];
        if (strcmp(figure->name, name) == 0) {
            *number = figure->number;
            return true;
        }
    }
    return false;
}
