/* Reading an attribute. */
#include "io/read.h"

/* Sets `kind` from the field that has content. False when several have. */
static bool find_content(const Onnx__AttributeProto *proto, pare_attribute_kind *kind)
{
    /* Some writers set every plain field, so an empty one is no content. */
    const bool has_content[] = {
        [PARE_ATTRIBUTE_FLOAT] = proto->f != 0,
        [PARE_ATTRIBUTE_INT] = proto->i != 0,
        [PARE_ATTRIBUTE_STRING] = proto->s.len > 0,
        [PARE_ATTRIBUTE_TENSOR] = proto->t != NULL,
        [PARE_ATTRIBUTE_GRAPH] = proto->g != NULL,
        [PARE_ATTRIBUTE_FLOATS] = proto->n_floats > 0,
        [PARE_ATTRIBUTE_INTS] = proto->n_ints > 0,
        [PARE_ATTRIBUTE_STRINGS] = proto->n_strings > 0,
        [PARE_ATTRIBUTE_TENSORS] = proto->n_tensors > 0,
        [PARE_ATTRIBUTE_GRAPHS] = proto->n_graphs > 0,
        [PARE_ATTRIBUTE_SPARSE_TENSOR] = proto->sparse_tensor != NULL,
        [PARE_ATTRIBUTE_SPARSE_TENSORS] = proto->n_sparse_tensors > 0,
        [PARE_ATTRIBUTE_TYPE] = proto->tp != NULL,
        [PARE_ATTRIBUTE_TYPES] = proto->n_type_protos > 0,
    };
    *kind = PARE_ATTRIBUTE_UNDEFINED;
    for (size_t i = 0; i < sizeof has_content / sizeof *has_content; i++) {
        if (has_content[i] && *kind != PARE_ATTRIBUTE_UNDEFINED)
            return false;
        if (has_content[i])
            *kind = (pare_attribute_kind)i;
    }
    return true;
}

/* The kind of an attribute that states no type, as in the first IR version, and holds a zero. */
static pare_attribute_kind kind_of_zero(const Onnx__AttributeProto *proto)
{
    if (proto->has_i)
        return PARE_ATTRIBUTE_INT;
    if (proto->has_f)
        return PARE_ATTRIBUTE_FLOAT;
    return proto->has_s ? PARE_ATTRIBUTE_STRING : PARE_ATTRIBUTE_UNDEFINED;
}

/* Sets the attribute's kind. Returns NULL, or what is wrong. */
static const char *settle_kind(pare_attribute *attribute, const Onnx__AttributeProto *proto)
{
    pare_attribute_kind content;
    if (!find_content(proto, &content))
        return "holds values of several types";

    bool is_known = proto->type > 0 && proto->type <= PARE_ATTRIBUTE_TYPES;
    attribute->kind = is_known ? (pare_attribute_kind)proto->type : PARE_ATTRIBUTE_UNDEFINED;
    if (proto->type == PARE_ATTRIBUTE_UNDEFINED)
        attribute->kind = content ? content : kind_of_zero(proto);

    if (content && attribute->reference)
        return "both holds a value and refers to the caller's";
    if (content && content != attribute->kind)
        return "holds a value of another type than it states";
    bool is_message = attribute->kind == PARE_ATTRIBUTE_TENSOR ||
                      attribute->kind == PARE_ATTRIBUTE_GRAPH ||
                      attribute->kind == PARE_ATTRIBUTE_TYPE;
    return is_message && !content && !attribute->reference ? "holds no value" : NULL;
}

static bool read_strings(pare_model *model, pare_attribute *attribute,
                         const ProtobufCBinaryData *protos, size_t count)
{
    struct byte_string *strings = arena_array(&model->arena, count, sizeof *strings);
    for (size_t i = 0; strings && i < count; i++) {
        strings[i].bytes = arena_text_n(&model->arena, (const char *)protos[i].data, protos[i].len);
        strings[i].length = protos[i].len;
    }
    attribute->strings = strings;
    attribute->count = count;
    return !model_has_failed(model);
}

static bool read_tensors(pare_model *model, pare_attribute *attribute, Onnx__TensorProto **protos,
                         size_t count, const char *label)
{
    attribute->tensors = arena_array(&model->arena, count, sizeof(const pare_tensor *));
    attribute->count = count;
    for (size_t i = 0; i < count && !model_has_failed(model); i++)
        attribute->tensors[i] = read_tensor(model, protos[i], label);
    return !model_has_failed(model);
}

static bool read_graphs(const struct scope *scope, pare_node *node, pare_attribute *attribute,
                        Onnx__GraphProto **protos, size_t count)
{
    pare_model *model = scope->model;
    attribute->graphs = arena_array(&model->arena, count, sizeof(pare_graph *));
    attribute->count = count;
    for (size_t i = 0; i < count && !model_has_failed(model); i++)
        attribute->graphs[i] = read_graph(model, protos[i], scope, node);
    return !model_has_failed(model);
}

static bool read_types(pare_model *model, pare_attribute *attribute, Onnx__TypeProto **protos,
                       size_t count)
{
    attribute->types = arena_array(&model->arena, count, sizeof(const pare_type *));
    attribute->count = count;
    for (size_t i = 0; i < count && !model_has_failed(model); i++)
        attribute->types[i] = read_type(model, protos[i]);
    return !model_has_failed(model);
}

static bool read_content(const struct scope *scope, pare_node *node, pare_attribute *attribute,
                         Onnx__AttributeProto *proto, const char *label)
{
    pare_model *model = scope->model;
    switch (attribute->kind) {
    case PARE_ATTRIBUTE_FLOAT:
    case PARE_ATTRIBUTE_FLOATS:
        /* Even an empty list has an address. */
        attribute->floats = proto->n_floats > 0 ? proto->floats : &proto->f;
        attribute->count = attribute->kind == PARE_ATTRIBUTE_FLOAT ? 1 : proto->n_floats;
        return true;
    case PARE_ATTRIBUTE_INT:
    case PARE_ATTRIBUTE_INTS:
        attribute->ints = proto->n_ints > 0 ? proto->ints : &proto->i;
        attribute->count = attribute->kind == PARE_ATTRIBUTE_INT ? 1 : proto->n_ints;
        return true;
    case PARE_ATTRIBUTE_STRING:
        return read_strings(model, attribute, &proto->s, 1);
    case PARE_ATTRIBUTE_STRINGS:
        return read_strings(model, attribute, proto->strings, proto->n_strings);
    case PARE_ATTRIBUTE_TENSOR:
        return read_tensors(model, attribute, &proto->t, 1, label);
    case PARE_ATTRIBUTE_TENSORS:
        return read_tensors(model, attribute, proto->tensors, proto->n_tensors, label);
    case PARE_ATTRIBUTE_GRAPH:
        return read_graphs(scope, node, attribute, &proto->g, 1);
    case PARE_ATTRIBUTE_GRAPHS:
        return read_graphs(scope, node, attribute, proto->graphs, proto->n_graphs);
    case PARE_ATTRIBUTE_TYPE:
        return read_types(model, attribute, &proto->tp, 1);
    case PARE_ATTRIBUTE_TYPES:
        return read_types(model, attribute, proto->type_protos, proto->n_type_protos);
    default:
        return read_carried(model, proto, label);
    }
}

pare_attribute *read_attribute(const struct scope *scope, pare_node *node,
                               Onnx__AttributeProto *proto)
{
    pare_attribute *attribute = arena_alloc(&scope->model->arena, sizeof *attribute);
    if (!attribute)
        return NULL;
    attribute->name = text_or_empty(proto->name);
    attribute->reference = *text_or_empty(proto->ref_attr_name) ? proto->ref_attr_name : NULL;
    attribute->origin = proto;

    const char *label = node ? pare_node_label(node) : scope->graph->name;
    const char *problem = settle_kind(attribute, proto);
    if (problem) {
        model_fail(scope->model, "the attribute \"%s\" of \"%s\" %s", attribute->name, label,
                   problem);
        return NULL;
    }
    if (attribute->reference)
        return attribute;

    /* A graph that is a function's default has no node to own it, so it is only carried. */
    if (!node && (proto->g || proto->n_graphs > 0))
        attribute->kind = PARE_ATTRIBUTE_UNDEFINED;
    return read_content(scope, node, attribute, proto, label) ? attribute : NULL;
}
