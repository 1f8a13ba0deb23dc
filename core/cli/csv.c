/* --dump-to-disk: a row for each output of each node, in onnxslim's columns. */
#include "cli/commands.h"
#include "cli/terminal.h"

#include <stdlib.h>
#include <string.h>

/* A spreadsheet takes a field that starts like a formula for one, unless an apostrophe leads. */
static void write_field(FILE *stream, const char *text, const char *end)
{
    char *printable = allocated(pare_printable(text));
    char first = printable[strspn(printable, " ")];
    fputs(first != '\0' && strchr("=+-@", first) ? "\"'" : "\"", stream);
    for (const char *letter = printable; *letter; letter++) {
        if (*letter == '"')
            fputc('"', stream);
        fputc(*letter, stream);
    }
    fprintf(stream, "\"%s", end);
    free(printable);
}

/* Such as "[batch, 3, ?]", or "" for an unknown rank. The caller frees it. */
static char *shape_text(const pare_type *type)
{
    int rank = pare_type_rank(type);
    if (rank < 0)
        return text_format("%s", "");
    char *text = text_format("[%s", rank == 0 ? "]" : "");
    for (int axis = 0; axis < rank; axis++) {
        char size[256];
        pare_dim_format(pare_type_dims(type)[axis], size, sizeof size);
        char *longer = text_format("%s%s%s", text, size, axis + 1 < rank ? ", " : "]");
        free(text);
        text = longer;
    }
    return text;
}

static void write_row(FILE *stream, const char *name, const char *op, const pare_value *output)
{
    const pare_type *type = pare_value_declared_type(output);
    pare_dtype dtype = pare_type_dtype(type);
    char *shape = shape_text(type);
    write_field(stream, name, ",");
    write_field(stream, op, ",");
    write_field(stream, dtype == PARE_UNDEFINED ? "" : pare_dtype_name(dtype), ",");
    write_field(stream, shape, "\r\n");
    free(shape);
}

static pare_status write_graph(pare_graph *graph, void *stream)
{
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        const char *domain = pare_node_domain(node);
        char *op = text_format("%s%s%s", domain, domain[0] ? "::" : "", pare_node_op(node));
        write_row(stream, pare_node_label(node), op, pare_node_output(node, 0));
        for (size_t i = 1; i < pare_node_output_count(node); i++)
            write_row(stream, "", "", pare_node_output(node, i));
        free(op);
    }
    return PARE_OK;
}

enum exit_status dump_nodes(pare_model *model, const char *path, bool append)
{
    FILE *stream = open_output(path, append ? "a" : "w");
    if (!stream)
        return EXIT_FAILED;
    if (!append)
        fputs("NodeName,OpType,OutputDtype,OutputShape\r\n", stream);
    pare_walk_model(model, write_graph, stream);
    return close_output(stream, path);
}
