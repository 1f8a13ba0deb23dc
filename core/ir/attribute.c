/* Finding and reading attributes. */
#include "ir/ir.h"

#include <string.h>

bool attribute_holds_graphs(const pare_attribute *attribute)
{
    return attribute->kind == PARE_ATTRIBUTE_GRAPH || attribute->kind == PARE_ATTRIBUTE_GRAPHS;
}

const pare_attribute *attribute_find(pare_attribute *const *attributes, size_t count,
                                     const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(attributes[i]->name, name) == 0)
            return attributes[i];
    }
    return NULL;
}

static const pare_attribute *find_in_list(const struct list *attributes, const char *name)
{
    return attribute_find((pare_attribute *const *)attributes->items, attributes->count, name);
}

/* The node's own attribute. While a call is inferred, a reference leads to the caller's. */
static const pare_attribute *find_given(const pare_node *node, const char *name)
{
    const pare_attribute *attribute = pare_node_attribute(node, name);
    if (!attribute || !attribute->reference)
        return attribute;

    const struct function *function = graph_top(node->graph)->function;
    if (!function || !function->call)
        return attribute;

    const pare_attribute *passed = find_given(function->call, attribute->reference);
    return passed ? passed : find_in_list(&function->defaults, attribute->reference);
}

const pare_attribute *node_find_attribute(const pare_node *node, const char *name)
{
    if (!node)
        return NULL;

    const pare_attribute *attribute = find_given(node, name);
    return attribute ? attribute : find_in_list(&node->opcode->defaults, name);
}

static const pare_attribute *find_kind(const pare_node *node, const char *name,
                                       pare_attribute_kind kind)
{
    const pare_attribute *attribute = node_find_attribute(node, name);
    return attribute && attribute->kind == kind && !attribute->reference ? attribute : NULL;
}

static const pare_attribute *find_single(const pare_node *node, const char *name,
                                         pare_attribute_kind kind)
{
    const pare_attribute *attribute = find_kind(node, name, kind);
    return attribute && attribute->count == 1 ? attribute : NULL;
}

int64_t pare_node_int(const pare_node *node, const char *name, int64_t fallback)
{
    const pare_attribute *attribute = find_single(node, name, PARE_ATTRIBUTE_INT);
    return attribute ? attribute->ints[0] : fallback;
}

float pare_node_float(const pare_node *node, const char *name, float fallback)
{
    const pare_attribute *attribute = find_single(node, name, PARE_ATTRIBUTE_FLOAT);
    return attribute ? attribute->floats[0] : fallback;
}

const char *pare_node_string(const pare_node *node, const char *name, const char *fallback)
{
    const pare_attribute *attribute = find_single(node, name, PARE_ATTRIBUTE_STRING);
    return attribute ? attribute->strings[0].bytes : fallback;
}

const int64_t *pare_node_ints(const pare_node *node, const char *name, size_t *count)
{
    static const int64_t empty[1];
    const pare_attribute *attribute = find_kind(node, name, PARE_ATTRIBUTE_INTS);
    *count = pare_attribute_length(attribute);
    if (!attribute)
        return NULL;
    return *count > 0 ? attribute->ints : empty;
}

const float *pare_node_floats(const pare_node *node, const char *name, size_t *count)
{
    static const float empty[1];
    const pare_attribute *attribute = find_kind(node, name, PARE_ATTRIBUTE_FLOATS);
    *count = pare_attribute_length(attribute);
    if (!attribute)
        return NULL;
    return *count > 0 ? attribute->floats : empty;
}

/* A graph that a caller passes belongs to the caller, so no reference is followed here. */
pare_graph *pare_node_body(const pare_node *node, const char *name)
{
    const pare_attribute *attribute = pare_node_attribute(node, name);
    bool is_graph = attribute && attribute->kind == PARE_ATTRIBUTE_GRAPH && attribute->count == 1;
    return is_graph ? attribute->graphs[0] : NULL;
}

const pare_type *pare_node_type(const pare_node *node, const char *name)
{
    const pare_attribute *attribute = find_single(node, name, PARE_ATTRIBUTE_TYPE);
    return attribute ? attribute->types[0] : NULL;
}

static const pare_tensor *make_tensor(pare_model *model, const pare_attribute *attribute)
{
    pare_attribute_kind kind = attribute->kind;
    bool is_list = kind == PARE_ATTRIBUTE_INTS || kind == PARE_ATTRIBUTE_FLOATS ||
                   kind == PARE_ATTRIBUTE_STRINGS;
    int rank = is_list ? 1 : 0;
    int64_t length = (int64_t)attribute->count;
    if (!is_list && length != 1)
        return NULL;

    switch (kind) {
    case PARE_ATTRIBUTE_TENSOR:
        return attribute->tensors[0];
    case PARE_ATTRIBUTE_INT:
    case PARE_ATTRIBUTE_INTS:
        return tensor_from_bytes(model, PARE_INT64, rank, &length, attribute->ints);
    case PARE_ATTRIBUTE_FLOAT:
    case PARE_ATTRIBUTE_FLOATS:
        return tensor_from_bytes(model, PARE_FLOAT, rank, &length, attribute->floats);
    case PARE_ATTRIBUTE_STRING:
    case PARE_ATTRIBUTE_STRINGS:
        return tensor_from_strings(model, rank, &length, attribute->strings);
    default:
        return NULL;
    }
}

const pare_tensor *pare_node_tensor(const pare_node *node, const char *name)
{
    pare_attribute *attribute = (pare_attribute *)node_find_attribute(node, name);
    if (!attribute || attribute->reference)
        return NULL;

    if (!attribute->as_tensor)
        attribute->as_tensor = make_tensor(node->graph->model, attribute);
    return attribute->as_tensor;
}

size_t pare_node_attribute_count(const pare_node *node)
{
    return node ? node->attribute_count : 0;
}

const pare_attribute *pare_node_attribute_at(const pare_node *node, size_t index)
{
    return index < pare_node_attribute_count(node) ? node->attributes[index] : NULL;
}

const pare_attribute *pare_node_attribute(const pare_node *node, const char *name)
{
    return node ? attribute_find(node->attributes, node->attribute_count, name) : NULL;
}

const char *pare_attribute_name(const pare_attribute *attribute)
{
    return attribute ? attribute->name : NULL;
}

pare_attribute_kind pare_attribute_kind_of(const pare_attribute *attribute)
{
    return attribute ? attribute->kind : PARE_ATTRIBUTE_UNDEFINED;
}

size_t pare_attribute_length(const pare_attribute *attribute)
{
    return attribute ? attribute->count : 0;
}

const char *pare_attribute_string(const pare_attribute *attribute, size_t index, size_t *length)
{
    pare_attribute_kind kind = pare_attribute_kind_of(attribute);
    if ((kind != PARE_ATTRIBUTE_STRING && kind != PARE_ATTRIBUTE_STRINGS) ||
        index >= attribute->count)
        return NULL;

    if (length)
        *length = attribute->strings[index].length;
    return attribute->strings[index].bytes;
}

const char *pare_attribute_reference(const pare_attribute *attribute)
{
    return attribute ? attribute->reference : NULL;
}
