#include "sketch.h"

#include "io/message.h"
#include "pattern/pattern.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define NEW(name) message_start(arena, &onnx__##name##__descriptor, NULL)
#define APPEND(message, field, item) ((message)->field[(message)->n_##field++] = (item))

enum { MAX_ITEMS = 64, OPSET = 17 };

static Onnx__GraphProto *graph_of(struct arena *arena, const char *nodes);

static void *new_list(struct arena *arena)
{
    return arena_array(arena, MAX_ITEMS, sizeof(int64_t));
}

static Onnx__ValueInfoProto *named(struct arena *arena, char *name)
{
    Onnx__ValueInfoProto *value = NEW(value_info_proto);
    value->name = name;
    return value;
}

static Onnx__TypeProto *type_of(struct arena *arena, char *dims)
{
    Onnx__TensorShapeProto *shape = NEW(tensor_shape_proto);
    shape->dim = new_list(arena);
    for (char *text = strtok_r(dims, ",", &dims); text; text = strtok_r(NULL, ",", &dims)) {
        Onnx__TensorShapeProto__Dimension *dim = NEW(tensor_shape_proto__dimension);
        char *end;
        dim->dim_value = strtol(text, &end, 10);
        dim->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
        if (*end) {
            dim->dim_param = text;
            dim->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM;
        }
        APPEND(shape, dim, dim);
    }

    Onnx__TypeProto *type = NEW(type_proto);
    type->value_case = ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    type->tensor_type = NEW(type_proto__tensor);
    type->tensor_type->has_elem_type = true;
    type->tensor_type->elem_type = PARE_FLOAT;
    type->tensor_type->shape = shape;
    return type;
}

static Onnx__TensorProto *filled(struct arena *arena, const Onnx__ValueInfoProto *value,
                                 float number)
{
    const Onnx__TensorShapeProto *shape = value->type->tensor_type->shape;
    Onnx__TensorProto *tensor = NEW(tensor_proto);
    tensor->name = value->name;
    tensor->has_data_type = tensor->has_raw_data = true;
    tensor->data_type = PARE_FLOAT;
    tensor->dims = new_list(arena);
    size_t count = 1;
    for (size_t i = 0; i < shape->n_dim; i++) {
        APPEND(tensor, dims, shape->dim[i]->dim_value);
        count *= (size_t)shape->dim[i]->dim_value;
    }

    float *elements = arena_array(arena, count, sizeof number);
    for (size_t i = 0; i < count; i++)
        elements[i] = number;
    tensor->raw_data = (ProtobufCBinaryData){count * sizeof number, (uint8_t *)elements};
    return tensor;
}

static void add_value(struct arena *arena, Onnx__GraphProto *graph, char *text)
{
    Onnx__ValueInfoProto *value = named(arena, strsep(&text, "["));
    value->type = type_of(arena, strsep(&text, "]"));
    if (*text == '=')
        APPEND(graph, initializer, filled(arena, value, strtof(text + 1, NULL)));
    else
        APPEND(graph, input, value);
}

static char *name_of(struct arena *arena, const struct term *term)
{
    if (term->kind == TERM_ANY)
        return "";
    if (!*term->name->text)
        return arena_printf(arena, "nested%zu", term->name->index);
    return (char *)term->name->text;
}

static Onnx__AttributeProto *attribute_of(struct arena *arena, const struct setting *setting)
{
    Onnx__AttributeProto *attribute = NEW(attribute_proto);
    const pare_attribute *value = setting->test.values.items[0];
    attribute->name = (char *)setting->name;
    attribute->has_type = true;
    if (value->kind == PARE_ATTRIBUTE_INT) {
        attribute->type = PARE_ATTRIBUTE_INT;
        attribute->has_i = true;
        attribute->i = value->ints[0];
        return attribute;
    }

    Onnx__GraphProto *body = graph_of(arena, pare_attribute_string(value, 0, NULL));
    APPEND(body, output, named(arena, body->node[body->n_node - 1]->output[0]));
    attribute->type = PARE_ATTRIBUTE_GRAPH;
    attribute->g = body;
    return attribute;
}

static Onnx__NodeProto *node_of(struct arena *arena, const struct statement *statement)
{
    Onnx__NodeProto *node = NEW(node_proto);
    node->op_type = (char *)statement->operators;
    node->input = new_list(arena);
    node->output = new_list(arena);
    node->attribute = new_list(arena);
    for (size_t i = 0; i < statement->inputs.count; i++)
        APPEND(node, input, name_of(arena, statement->inputs.items[i]));
    for (size_t i = 0; i < statement->outputs.count; i++)
        APPEND(node, output, name_of(arena, statement->outputs.items[i]));
    for (size_t i = 0; i < statement->settings.count; i++)
        APPEND(node, attribute, attribute_of(arena, statement->settings.items[i]));
    node->name = arena_printf(arena, "node_%s", node->output[0]);
    return node;
}

static Onnx__GraphProto *graph_of(struct arena *arena, const char *nodes)
{
    Onnx__GraphProto *graph = NEW(graph_proto);
    graph->input = new_list(arena);
    graph->initializer = new_list(arena);
    graph->node = new_list(arena);
    graph->output = new_list(arena);

    const struct pattern *parsed = parse_statements(arena, nodes, &(struct text_error){0});
    assert(parsed);
    for (size_t i = 0; i < parsed->statements.count; i++)
        APPEND(graph, node, node_of(arena, parsed->statements.items[i]));
    return graph;
}

pare_model *sketch(struct arena *arena, const char *values, const char *nodes, const char *outputs)
{
    Onnx__GraphProto *graph = graph_of(arena, nodes);
    for (char *rest = arena_text(arena, values); rest;)
        add_value(arena, graph, strsep(&rest, " "));
    for (char *rest = arena_text(arena, outputs); rest;)
        APPEND(graph, output, named(arena, strsep(&rest, " ")));

    Onnx__OperatorSetIdProto *opset = NEW(operator_set_id_proto);
    opset->has_version = true;
    opset->version = OPSET;
    Onnx__ModelProto *proto = NEW(model_proto);
    proto->has_ir_version = true;
    proto->ir_version = 8;
    proto->graph = graph;
    proto->n_opset_import = 1;
    proto->opset_import = &opset;

    uint8_t *bytes = arena_alloc(arena, onnx__model_proto__get_packed_size(proto));
    size_t size = onnx__model_proto__pack(proto, bytes);
    pare_model *model = pare_model_load_memory(bytes, size, NULL, NULL);
    assert(model);
    return model;
}

typedef pare_value *port_fn(const pare_node *node, size_t index);

static const char *ports_text(struct arena *arena, const pare_node *node, port_fn *port,
                              size_t count)
{
    const char *text = "";
    for (size_t i = 0; i < count; i++) {
        const char *name = port(node, i) ? pare_value_name(port(node, i)) : "_";
        text = arena_printf(arena, "%s%s%s", text, i > 0 ? ", " : "", name);
    }
    return text;
}

static const char *graph_text(struct arena *arena, const pare_graph *graph)
{
    const char *text = "";
    for (const pare_node *node = graph->first; node; node = node->next) {
        text = arena_printf(arena, "%s%s%s = %s(%s)", text, *text ? "; " : "",
                            ports_text(arena, node, pare_node_output, node->output_count),
                            pare_node_op(node),
                            ports_text(arena, node, pare_node_input, node->input_count));
        for (size_t i = 0; i < node->subgraph_count; i++)
            text =
                arena_printf(arena, "%s{%s}", text, graph_text(arena, pare_node_subgraph(node, i)));
    }
    return text;
}

const char *sketch_text(struct arena *arena, pare_model *model)
{
    return model_settle_names(model) ? graph_text(arena, model->graph) : "";
}

static pare_status infer_like_input(pare_inference *c, const pare_node *node, void *data)
{
    (void)data;
    return pare_infer_type(c, 0, pare_value_type(pare_node_input(node, 0)));
}

void define_sketch_operators(pare_registry *r)
{
    static const struct {
        const char *name;
        unsigned traits;
    } operators[] = {
        {"Add", PARE_COMMUTATIVE},
        {"Mul", PARE_COMMUTATIVE},
        {"Sub", 0},
        {"Neg", 0},
        {"Abs", 0},
        {"Relu", 0},
        {"Sigmoid", 0},
        {"Clip", 0},
        {"Identity", 0},
    };
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        pare_operator *op = pare_add_operator(r, "", operators[i].name, 1, OPSET);
        pare_operator_add_traits(op, operators[i].traits | PARE_ELEMENTWISE);
        pare_operator_set_shape_rule(op, infer_like_input, NULL);
    }
}
