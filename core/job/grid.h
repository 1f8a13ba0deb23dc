/* Tables of text, with aligned columns. */
#ifndef CORE_JOB_GRID_H
#define CORE_JOB_GRID_H

#include "base/list.h"

#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_GOOD, STYLE_WARNING };

/* Cells in row-major order. The first row holds the headings, and the first column the labels.
 * Set `columns`, and zero the rest. */
struct grid {
    size_t columns;
    struct arena arena;
    struct list cells;
};

void grid_add(struct grid *grid, enum style style, const char *text);
/* Adds an empty row. */
void grid_add_gap(struct grid *grid);
/* Writes the grid and frees it. False when memory has run out. */
bool grid_write(struct grid *grid, FILE *stream, bool has_colour);

#endif
