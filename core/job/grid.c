#include "job/grid.h"

#include "job/text.h"

#include <onnxpare/job.h>

#include <stdlib.h>

/* A cell that is wider than the widest column pushes only its own row aside. */
enum { WIDEST_COLUMN = 60, GUTTER = 2 };

struct cell {
    enum style style;
    const char *text;
    size_t width;
};

void grid_add(struct grid *grid, enum style style, const char *text)
{
    char *printable = text ? pare_printable(text) : NULL;
    struct cell cell = {style, printable ? arena_text(&grid->arena, printable) : NULL, 0};
    free(printable);
    if (!cell.text) {
        grid->arena.failed = true;
        return;
    }
    cell.width = text_width(cell.text);
    list_push(&grid->cells, &grid->arena, arena_copy(&grid->arena, &cell, sizeof cell));
}

void grid_add_gap(struct grid *grid)
{
    for (size_t i = 0; i < grid->columns; i++)
        grid_add(grid, STYLE_PLAIN, "");
}

static size_t *measure_columns(struct grid *grid)
{
    size_t *widths = arena_array(&grid->arena, grid->columns, sizeof *widths);
    for (size_t i = 0; widths && i < grid->cells.count; i++) {
        const struct cell *cell = grid->cells.items[i];
        if (cell->width > widths[i % grid->columns] && cell->width <= WIDEST_COLUMN)
            widths[i % grid->columns] = cell->width;
    }
    return widths;
}

static void write_cell(FILE *stream, const struct cell *cell, bool has_colour)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1", [STYLE_GOOD] = "32", [STYLE_WARNING] = "33"};
    if (cell->style != STYLE_PLAIN && has_colour)
        fprintf(stream, "\033[%sm%s\033[0m", codes[cell->style], cell->text);
    else
        fputs(cell->text, stream);
}

/* Labels go to the left of their column, and all else to the right. */
static void write_cells(const struct grid *grid, const size_t *widths, FILE *stream,
                        bool has_colour)
{
    size_t spaces = 0;
    for (size_t i = 0; i < grid->cells.count; i++) {
        const struct cell *cell = grid->cells.items[i];
        size_t column = i % grid->columns;
        size_t padding = cell->width < widths[column] ? widths[column] - cell->width : 0;
        spaces = column == 0 ? 0 : spaces + GUTTER + padding;
        if (cell->text[0] != '\0') {
            fprintf(stream, "%*s", (int)spaces, "");
            write_cell(stream, cell, has_colour);
            spaces = 0;
        }
        spaces += column == 0 ? padding : 0;
        if (column + 1 == grid->columns)
            fputc('\n', stream);
    }
}

bool grid_write(struct grid *grid, FILE *stream, bool has_colour)
{
    const size_t *widths = measure_columns(grid);
    bool is_whole = widths && !grid->arena.failed;
    if (is_whole)
        write_cells(grid, widths, stream, has_colour);
    arena_free(&grid->arena);
    return is_whole;
}
