/* Prints what inference has proved of each value in the main graph, for tests/e2e/facts.py.
 *
 * A line has tabs between its fields: kind, dims, contents and name. Dims and
 * contents are None, or Python expressions that each end in a semicolon. The public API spells no
 * symbol that lacks a name, so this plugin reads the normal form itself.
 */
#include "dim/form.h"

#include <onnxpare/plugin.h>

#include <inttypes.h>
#include <stdio.h>

static void print_dim(pare_dim dim);

static void print_atom(const struct atom *atom)
{
    static const char *const functions[] = {[ATOM_QUOTIENT] = "floordiv",
                                            [ATOM_REMAINDER] = "mod",
                                            [ATOM_MIN] = "min",
                                            [ATOM_BROADCAST] = "broadcast"};
    if (atom->kind == ATOM_NAMED || atom->kind == ATOM_AXIS) {
        printf("s%" PRIx64, atom->hash);
        return;
    }
    printf("%s(", functions[atom->kind]);
    print_dim(atom->a);
    printf(", ");
    print_dim(atom->b);
    printf(")");
}

static void print_dim(pare_dim dim)
{
    const struct pare_expression *expression = dim.private_expression;
    if (!expression) {
        printf("None");
        return;
    }
    for (int i = 0; i < expression->count; i++) {
        const struct term *term = &expression->terms[i];
        printf("%" PRId64, term->coefficient);
        for (int j = 0; j < term->degree; j++) {
            printf("*");
            print_atom(term->atoms[j]);
        }
        printf(" + ");
    }
    printf("%" PRId64, dim.private_number);
}

static void print_list(const pare_dim *dims, int count)
{
    if (count < 0) {
        printf("None\t");
        return;
    }
    for (int i = 0; i < count; i++) {
        print_dim(dims[i]);
        printf(";");
    }
    printf("\t");
}

static void print_value(const pare_value *value)
{
    if (!value)
        return;

    const pare_type *type = pare_value_type(value);
    pare_kind kind = pare_type_kind(type);
    if (kind == PARE_KIND_SEQUENCE)
        type = pare_type_element(type);
    printf("%d\t", kind);
    print_list(pare_type_dims(type), pare_type_rank(type));

    pare_dim contents[PARE_MAX_CONTENTS];
    print_list(contents, pare_value_contents(value, contents));
    printf("%s\n", pare_value_name(value));
}

static pare_status print_values(pare_match *m, pare_graph *graph, void *data)
{
    (void)m;
    (void)data;
    for (size_t i = 0; i < pare_graph_input_count(graph); i++)
        print_value(pare_graph_input(graph, i));
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        for (size_t i = 0; i < pare_node_output_count(node); i++)
            print_value(pare_node_output(node, i));
    }
    return PARE_OK;
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "finish");
    return pare_add_model_pass(r, print_values, NULL);
}

PARE_PLUGIN("dump-facts", "Print what inference has proved", init);
