#include "edit/cut/port.h"

#include "edit/cast.h"
#include "support/arguments/argument.h"
#include "support/arguments/suggestions.h"
#include "support/graph/walk.h"

#include <string.h>

/* The spellings besides ONNX's own. */
static const struct {
    const char *name;
    pare_dtype dtype;
} spellings[] = {
    {"fp16", PARE_FLOAT16},  {"bf16", PARE_BFLOAT16}, {"fp32", PARE_FLOAT},
    {"float32", PARE_FLOAT}, {"fp64", PARE_DOUBLE},   {"float64", PARE_DOUBLE},
};

static pare_dtype dtype_spelt(const char *name)
{
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        if (strcmp(spellings[i].name, name) == 0)
            return spellings[i].dtype;
    }
    return pare_dtype_named(name);
}

/* A search for the value whose name is the first `length` bytes of `name`. */
struct search {
    const char *name;
    size_t length;
    pare_value *found;
};

static void compare_name(pare_value *value, void *data)
{
    struct search *search = data;
    const char *name = pare_value_name(value);
    if (strncmp(name, search->name, search->length) == 0 && name[search->length] == '\0')
        search->found = value;
}

static pare_value *find_value(const pare_graph *graph, const char *name, size_t length)
{
    struct search search = {name, length, NULL};
    walk_values(graph, compare_name, &search);
    return search.found;
}

static void offer_name(pare_value *value, void *suggestions)
{
    suggestions_offer(suggestions, pare_value_name(value));
}

static bool explain_absence(const pare_graph *graph, const char *name, size_t length,
                            struct problem *problem)
{
    struct search search = {name, length, NULL};
    walk_model_values(pare_graph_model(graph), compare_name, &search);
    if (search.found)
        return problem_set(problem, "it lies inside a subgraph or a function; only tensors of the "
                                    "main graph can be inputs and outputs");

    struct suggestions suggestions = suggestions_for(name, length);
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (pare_node_output(node, 0) && strcmp(pare_node_label(node), suggestions.typed) == 0)
            return problem_set(problem, "that is the name of a node; its output is \"%s\"",
                               pare_value_name(pare_node_output(node, 0)));
    }
    walk_values(graph, offer_name, &suggestions);
    return suggestions_report(&suggestions, "tensor", problem);
}

/* A name may hold colons, so the whole item is tried first. */
static bool split_item(const pare_graph *graph, const char *item, pare_value **value,
                       pare_dtype *dtype, struct problem *problem)
{
    *dtype = PARE_UNDEFINED;
    *value = find_value(graph, item, strlen(item));
    if (*value)
        return true;
    const char *colon = strrchr(item, ':');
    if (!colon)
        return explain_absence(graph, item, strlen(item), problem);

    size_t length = (size_t)(colon - item);
    *value = find_value(graph, item, length);
    *dtype = dtype_spelt(colon + 1);
    if (!*value)
        return explain_absence(graph, item, *dtype ? length : strlen(item), problem);
    if (!*dtype && strchr(colon, ','))
        return problem_set(problem, "this flag takes a type after the name; a shape goes to "
                                    "--input-shapes, and a list is separated by spaces");
    if (!*dtype)
        return problem_set(problem,
                           "\"%s\" is not an element type; use fp16, fp32, int32, int64, bool or "
                           "another of ONNX's",
                           colon + 1);
    return true;
}

/* A port of the model stays as it is declared. Elsewhere, what is proved comes first. */
static const pare_type *best_type(const pare_value *value)
{
    const pare_type *declared = pare_value_declared_type(value);
    const pare_type *proved = pare_value_type(value);
    if (declared && (pare_value_is_input(value) || pare_value_is_output(value)))
        return declared;
    if (pare_type_rank(proved) == PARE_UNKNOWN && declared)
        return declared;
    return proved;
}

/* A file can only give a dim a number or a name. */
static const pare_type *declarable(pare_model *model, const pare_type *type, pare_dtype dtype)
{
    pare_dim dims[PARE_MAX_RANK] = {0};
    for (int axis = 0; axis < pare_type_rank(type); axis++) {
        pare_dim dim = pare_type_dims(type)[axis];
        if (pare_dim_is_constant(dim, NULL) || pare_dim_name(dim))
            dims[axis] = dim;
    }
    return pare_tensor_type(model, dtype, pare_type_rank(type), dims);
}

static bool can_cast(pare_dtype dtype)
{
    return dtype != PARE_COMPLEX64 && dtype != PARE_COMPLEX128;
}

/* Types are numbered in the order in which they came. */
static int first_opset_of_cast(pare_dtype dtype)
{
    static const struct {
        pare_dtype first_dtype;
        int opset;
    } additions[] = {{PARE_FLOAT6E2M3, 28}, {PARE_UINT2, 25}, {PARE_FLOAT8E8M0, 24},
                     {PARE_FLOAT4E2M1, 23}, {PARE_UINT4, 21}, {PARE_FLOAT8E4M3FN, 19},
                     {PARE_BFLOAT16, 13}};

    for (size_t i = 0; i < sizeof additions / sizeof *additions; i++) {
        if (dtype >= additions[i].first_dtype)
            return additions[i].opset;
    }
    return dtype == PARE_STRING ? 9 : 6;
}

static bool check_cast(const pare_graph *graph, pare_dtype own, pare_dtype asked,
                       struct problem *problem)
{
    if (!can_cast(own) || !can_cast(asked))
        return problem_set(problem, "ONNX has no Cast from %s to %s", pare_dtype_name(own),
                           pare_dtype_name(asked));

    int opset = pare_graph_opset(graph, "") ? pare_graph_opset(graph, "") : CAST_OPSET;
    pare_dtype newer = first_opset_of_cast(own) > first_opset_of_cast(asked) ? own : asked;
    if (opset < first_opset_of_cast(newer))
        return problem_set(problem,
                           "a Cast of %s needs opset %d, and the model has %d; first raise that in "
                           "a separate run with --opset",
                           pare_dtype_name(newer), first_opset_of_cast(newer), opset);
    return true;
}

bool port_read(const pare_graph *graph, const char *item, struct port *port,
               struct problem *problem)
{
    pare_dtype asked;
    if (!split_item(graph, item, &port->value, &asked, problem))
        return false;

    const pare_type *type = best_type(port->value);
    if (pare_type_kind(type) != PARE_KIND_TENSOR && pare_type_kind(type) != PARE_KIND_UNKNOWN) {
        port->type = type;
        port->inner_dtype = pare_type_dtype(type);
        return !asked || problem_set(problem, "it is not a tensor, so it cannot be cast");
    }

    pare_dtype own = pare_value_dtype(port->value);
    if (!own)
        own = pare_type_dtype(type);
    if (!own && !asked)
        return problem_set(problem, "its element type is not known; give it, as in %s:fp32", item);

    port->inner_dtype = own ? own : asked;
    port->type = declarable(pare_graph_model(graph), type, asked ? asked : own);
    return !port_needs_cast(port) || check_cast(graph, own, asked, problem);
}

bool port_needs_cast(const struct port *port)
{
    return pare_type_dtype(port->type) != port->inner_dtype;
}
