#include "cli/census.h"

#include "cli/text.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_entries(const void *a, const void *b)
{
    const struct tally_entry *first = a;
    const struct tally_entry *second = b;
    return strcmp(first->label, second->label);
}

static struct tally_entry *find_entry(const struct tally *tally, const char *label)
{
    struct tally_entry key = {.label = (char *)label};
    struct tally_entry **found = (struct tally_entry **)tfind(&key, &tally->tree, compare_entries);
    return found ? *found : NULL;
}

const struct tally_entry *tally_find(const struct tally *tally, const char *label)
{
    return find_entry(tally, label);
}

struct tally_entry *tally_enter(struct tally *tally, const char *label)
{
    struct tally_entry *entry = find_entry(tally, label);
    if (entry)
        return entry;
    tally->entries = (struct tally_entry **)grow_array((void *)tally->entries, tally->count,
                                                       sizeof(struct tally_entry *));
    entry = allocated(calloc(1, sizeof *entry));
    tally->entries[tally->count++] = entry;
    entry->label = allocated(strdup(label));
    allocated(tsearch(entry, &tally->tree, compare_entries));
    return entry;
}

static int compare_pointers(const void *a, const void *b)
{
    return compare_entries(*(struct tally_entry *const *)a, *(struct tally_entry *const *)b);
}

void tally_sort(struct tally *tally)
{
    if (tally->count > 0)
        qsort((void *)tally->entries, tally->count, sizeof(struct tally_entry *), compare_pointers);
}

static void free_entry(void *data)
{
    struct tally_entry *entry = data;
    free(entry->label);
    free(entry->text);
    free(entry);
}

void tally_free(struct tally *tally)
{
    tdestroy(tally->tree, free_entry);
    free((void *)tally->entries);
}

char *operator_label(const pare_node *node)
{
    const char *domain = pare_node_domain(node);
    return text_format("%s%s%s", domain, domain[0] ? "::" : "", pare_node_op(node));
}

static pare_status count_graph(pare_graph *graph, void *data)
{
    struct census *census = data;
    census->nodes += pare_graph_node_count(graph);
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        char *label = pare_node_domain(node)[0] ? operator_label(node) : NULL;
        tally_enter(&census->operators, label ? label : pare_node_op(node))->count++;
        free(label);
    }
    for (pare_value *value = pare_first_initializer(graph); value;
         value = pare_next_initializer(value))
        census->initializers++;
    return PARE_OK;
}

void census_count(struct census *census, pare_model *model)
{
    pare_walk_model(model, count_graph, census);
    tally_sort(&census->operators);
}

char *shape_text(const pare_type *type)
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

static char *type_text(const pare_type *type)
{
    static const char *const containers[] = {
        [PARE_KIND_SEQUENCE] = "seq", [PARE_KIND_MAP] = "map", [PARE_KIND_OPTIONAL] = "optional"};
    pare_kind kind = pare_type_kind(type);
    if (kind == PARE_KIND_UNKNOWN)
        return text_format("?");

    bool is_tensor = kind == PARE_KIND_TENSOR || kind == PARE_KIND_SPARSE_TENSOR;
    char *inner = is_tensor ? shape_text(type) : type_text(pare_type_element(type));
    char *text = is_tensor ? text_format("%s%s", pare_dtype_name(pare_type_dtype(type)), inner)
                           : text_format("%s(%s)", containers[kind], inner);
    free(inner);
    return text;
}

/* Takes over both texts. */
static void add_fact(struct census *census, char *label, char *text)
{
    struct tally_entry *entry = tally_enter(&census->interface, label);
    free(entry->text);
    entry->text = text;
    free(label);
}

static void add_value(struct census *census, const char *role, const pare_value *value)
{
    add_fact(census, text_format("%s %s", role, pare_value_name(value)),
             type_text(pare_value_declared_type(value)));
}

void census_describe_interface(struct census *census, const pare_model *model)
{
    const pare_graph *graph = pare_model_graph(model);
    add_fact(census, text_format("IR version"),
             text_format("%" PRId64, pare_model_ir_version(model)));
    for (size_t i = 0; i < pare_model_opset_count(model); i++) {
        const char *domain = pare_model_opset_domain(model, i);
        add_fact(census, text_format("Opset%s%s", domain[0] ? " " : "", domain),
                 text_format("%d", pare_graph_opset(graph, domain)));
    }
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        if (!pare_value_initializer(pare_graph_input(graph, i)))
            add_value(census, "Input", pare_graph_input(graph, i));
    }
    for (size_t i = 0; i < pare_graph_output_count(graph); i++)
        add_value(census, "Output", pare_graph_output(graph, i));
}

void census_free(struct census *census)
{
    tally_free(&census->operators);
    tally_free(&census->interface);
}
