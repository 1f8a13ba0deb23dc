#include "job/census.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool has_label(const void *entry, const void *label)
{
    return strcmp(((const struct tally_entry *)entry)->label, label) == 0;
}

struct tally_entry *tally_find(const struct tally *tally, const char *label)
{
    return table_find(&tally->by_label, hash_text(0, label), has_label, label);
}

struct tally_entry *tally_enter(struct tally *tally, struct arena *arena, const char *label)
{
    struct tally_entry *entry = label ? tally_find(tally, label) : NULL;
    if (entry)
        return entry;

    struct tally_entry blank = {.label = label ? arena_text(arena, label) : NULL};
    entry = blank.label ? arena_copy(arena, &blank, sizeof blank) : NULL;
    if (list_push(&tally->entries, arena, entry) &&
        table_add(&tally->by_label, hash_text(0, label), entry))
        return entry;
    arena->failed = true;
    return NULL;
}

static int compare_labels(const void *a, const void *b)
{
    const struct tally_entry *first = *(void *const *)a;
    const struct tally_entry *second = *(void *const *)b;
    return strcmp(first->label, second->label);
}

void tally_sort(struct tally *tally)
{
    if (tally->entries.count > 0)
        qsort((void *)tally->entries.items, tally->entries.count, sizeof(void *), compare_labels);
}

void tally_free(struct tally *tally)
{
    table_free(&tally->by_label);
}

struct counting {
    struct census *census;
    struct arena *arena;
    struct arena labels; /* reset for each node */
};

static pare_status count_graph(pare_graph *graph, void *data)
{
    struct counting *counting = data;
    struct census *census = counting->census;
    census->nodes += pare_graph_node_count(graph);
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        const char *label = pare_node_op(node);
        if (pare_node_domain(node)[0]) {
            arena_reset(&counting->labels);
            label = arena_printf(&counting->labels, "%s::%s", pare_node_domain(node), label);
        }
        struct tally_entry *entry = tally_enter(&census->operators, counting->arena, label);
        if (!entry)
            return PARE_FAILED;
        entry->count++;
    }
    for (pare_value *value = pare_first_initializer(graph); value;
         value = pare_next_initializer(value))
        census->initializers++;
    return PARE_OK;
}

void census_count(struct census *census, struct arena *arena, pare_model *model)
{
    struct counting counting = {.census = census, .arena = arena};
    pare_walk_model(model, count_graph, &counting);
    arena_free(&counting.labels);
    tally_sort(&census->operators);
}

/* Such as "float[batch, 3, ?]", or "float" for an unknown rank. */
static const char *tensor_text(struct arena *arena, const pare_type *type)
{
    int rank = pare_type_rank(type);
    const char *dtype = pare_dtype_name(pare_type_dtype(type));
    if (rank < 0)
        return dtype;

    const char *dims = "";
    for (int axis = 0; axis < rank && dims; axis++) {
        char size[256];
        pare_dim_format(pare_type_dims(type)[axis], size, sizeof size);
        dims = arena_printf(arena, "%s%s%s", dims, axis > 0 ? ", " : "", size);
    }
    return dims ? arena_printf(arena, "%s[%s]", dtype, dims) : NULL;
}

static const char *type_text(struct arena *arena, const pare_type *type)
{
    static const char *const containers[] = {
        [PARE_KIND_SEQUENCE] = "seq", [PARE_KIND_MAP] = "map", [PARE_KIND_OPTIONAL] = "optional"};
    pare_kind kind = pare_type_kind(type);
    if (kind == PARE_KIND_UNKNOWN)
        return "?";
    if (kind == PARE_KIND_TENSOR || kind == PARE_KIND_SPARSE_TENSOR)
        return tensor_text(arena, type);

    const char *inner = type_text(arena, pare_type_element(type));
    return inner ? arena_printf(arena, "%s(%s)", containers[kind], inner) : NULL;
}

static void add_fact(struct census *census, struct arena *arena, const char *label,
                     const char *text)
{
    struct tally_entry *entry = tally_enter(&census->interface, arena, label);
    if (entry)
        entry->text = text;
}

static void add_value(struct census *census, struct arena *arena, const char *role,
                      const pare_value *value)
{
    add_fact(census, arena, arena_printf(arena, "%s %s", role, pare_value_name(value)),
             type_text(arena, pare_value_declared_type(value)));
}

void census_describe_interface(struct census *census, struct arena *arena, const pare_model *model)
{
    const pare_graph *graph = pare_model_graph(model);
    add_fact(census, arena, "IR version",
             arena_printf(arena, "%" PRId64, pare_model_ir_version(model)));
    for (size_t i = 0; i < pare_model_opset_count(model); i++) {
        const char *domain = pare_model_opset_domain(model, i);
        add_fact(census, arena, arena_printf(arena, "Opset%s%s", domain[0] ? " " : "", domain),
                 arena_printf(arena, "%d", pare_graph_opset(graph, domain)));
    }
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        if (!pare_value_initializer(pare_graph_input(graph, i)))
            add_value(census, arena, "Input", pare_graph_input(graph, i));
    }
    for (size_t i = 0; i < pare_graph_output_count(graph); i++)
        add_value(census, arena, "Output", pare_graph_output(graph, i));
}

void census_free(struct census *census)
{
    tally_free(&census->operators);
    tally_free(&census->interface);
}
