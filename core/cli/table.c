#include "cli/table.h"

#include "cli/terminal.h"

#include <stdlib.h>

/* Cells in row-major order. The first row holds the headings, and the first column the labels. */
struct table {
    size_t columns;
    struct texts cells;
    enum style *styles;
};

/* Takes over `text`. */
static void add_cell(struct table *table, enum style style, char *text)
{
    table->styles = grow_array(table->styles, table->cells.count, sizeof *table->styles);
    table->styles[table->cells.count] = style;
    texts_add(&table->cells, text_printable(text));
    free(text);
}

static void add_label(struct table *table, enum style style, const char *label)
{
    add_cell(table, style, text_format("%s", label));
}

static void add_gap(struct table *table)
{
    for (size_t i = 0; i < table->columns; i++)
        add_label(table, STYLE_PLAIN, "");
}

/* Prints the table and frees it. An outsize cell pushes only its own row aside. */
static void print_table(struct table *table)
{
    enum { WIDEST_COLUMN = 60, GUTTER = 2 };
    size_t *widths = allocated(calloc(table->columns, sizeof *widths));
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = text_width(table->cells.items[i]);
        if (width > widths[i % table->columns] && width <= WIDEST_COLUMN)
            widths[i % table->columns] = width;
    }

    size_t spaces = 0;
    for (size_t i = 0; i < table->cells.count; i++) {
        const char *text = table->cells.items[i];
        size_t column = i % table->columns;
        size_t width = text_width(text);
        size_t padding = width < widths[column] ? widths[column] - width : 0;
        spaces = column == 0 ? 0 : spaces + GUTTER + padding;
        if (text[0] != '\0') {
            printf("%*s", (int)spaces, "");
            print_styled(stdout, table->styles[i], text);
            spaces = 0;
        }
        spaces += column == 0 ? padding : 0;
        if (column + 1 == table->columns)
            putchar('\n');
    }
    free(widths);
    free(table->styles);
    texts_free(&table->cells);
}

static void add_count(struct table *table, size_t count, size_t first)
{
    enum style change = count < first ? STYLE_GOOD : STYLE_WARNING;
    add_cell(table, count == first ? STYLE_PLAIN : change, text_format("%zu", count));
}

static void enter_all(struct tally *labels, const struct tally *tally)
{
    for (size_t i = 0; i < tally->count; i++)
        tally_enter(labels, tally->entries[i]->label);
}

static void add_interfaces(struct table *table, const struct census *models, size_t count)
{
    struct tally labels = {0};
    for (size_t i = 0; i < count; i++)
        enter_all(&labels, &models[i].interface);
    for (size_t row = 0; row < labels.count; row++) {
        const char *label = labels.entries[row]->label;
        add_label(table, STYLE_PLAIN, label);
        for (size_t i = 0; i < count; i++) {
            const struct tally_entry *entry = tally_find(&models[i].interface, label);
            add_label(table, STYLE_PLAIN, entry ? entry->text : "-");
        }
    }
    if (labels.count > 0)
        add_gap(table);
    tally_free(&labels);
}

static size_t operator_count(const struct census *model, const char *label)
{
    const struct tally_entry *entry = tally_find(&model->operators, label);
    return entry ? entry->count : 0;
}

static void add_operators(struct table *table, const struct census *models, size_t count)
{
    struct tally labels = {0};
    for (size_t i = 0; i < count; i++)
        enter_all(&labels, &models[i].operators);
    tally_sort(&labels);
    for (size_t row = 0; row < labels.count; row++) {
        const char *label = labels.entries[row]->label;
        add_label(table, STYLE_PLAIN, label);
        for (size_t i = 0; i < count; i++)
            add_count(table, operator_count(&models[i], label), operator_count(models, label));
    }
    add_gap(table);
    tally_free(&labels);
}

static void add_totals(struct table *table, const struct census *models, size_t count)
{
    add_label(table, STYLE_BOLD, "Nodes");
    for (size_t i = 0; i < count; i++)
        add_count(table, models[i].nodes, models->nodes);
    add_label(table, STYLE_BOLD, "Initializers");
    for (size_t i = 0; i < count; i++)
        add_cell(table, STYLE_PLAIN, text_format("%zu", models[i].initializers));
    add_label(table, STYLE_BOLD, "Size");
    for (size_t i = 0; i < count; i++)
        add_cell(table, STYLE_PLAIN,
                 models[i].bytes > 0 ? text_of_size(models[i].bytes) : text_format("-"));
}

void print_comparison(const struct census *models, size_t count)
{
    struct table table = {.columns = count + 1};
    add_label(&table, STYLE_PLAIN, "");
    for (size_t i = 0; i < count; i++)
        add_label(&table, STYLE_BOLD, models[i].title);
    add_interfaces(&table, models, count);
    add_operators(&table, models, count);
    add_totals(&table, models, count);
    print_table(&table);
}

void print_fired_passes(const pare_pipeline *pipeline, const pare_run *run)
{
    struct table table = {.columns = 2};
    add_label(&table, STYLE_BOLD, "Pass");
    add_label(&table, STYLE_BOLD, "Rewrites");
    for (size_t i = 0; i < pare_pipeline_pass_count(pipeline); i++) {
        const pare_pass *pass = pare_pipeline_pass(pipeline, i);
        size_t fired = pare_run_fired_count(run, pass);
        if (fired == 0)
            continue;
        add_label(&table, STYLE_PLAIN, pare_pass_name(pass));
        add_count(&table, fired, fired);
    }
    print_table(&table);
}
