#include "operator/signature.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

static const char *const kind_names[] = {
    [PARE_ATTRIBUTE_UNDEFINED] = "undefined",
    [PARE_ATTRIBUTE_FLOAT] = "float",
    [PARE_ATTRIBUTE_INT] = "int",
    [PARE_ATTRIBUTE_STRING] = "string",
    [PARE_ATTRIBUTE_TENSOR] = "tensor",
    [PARE_ATTRIBUTE_GRAPH] = "graph",
    [PARE_ATTRIBUTE_FLOATS] = "floats",
    [PARE_ATTRIBUTE_INTS] = "ints",
    [PARE_ATTRIBUTE_STRINGS] = "strings",
    [PARE_ATTRIBUTE_TENSORS] = "tensors",
    [PARE_ATTRIBUTE_GRAPHS] = "graphs",
    [PARE_ATTRIBUTE_SPARSE_TENSOR] = "sparse_tensor",
    [PARE_ATTRIBUTE_SPARSE_TENSORS] = "sparse_tensors",
    [PARE_ATTRIBUTE_TYPE] = "type_proto",
    [PARE_ATTRIBUTE_TYPES] = "type_protos",
};

enum { KIND_COUNT = sizeof kind_names / sizeof *kind_names };

void pare_operator_set_signature(pare_operator *op, size_t least_inputs, size_t most_inputs,
                                 size_t least_outputs, size_t most_outputs, const char *attributes)
{
    if (!op)
        return;

    struct arena *arena = op->registry->arena;
    struct signature signature = {least_inputs, most_inputs, least_outputs, most_outputs,
                                  attributes ? arena_text(arena, attributes) : NULL};
    op->definition.signature = arena_copy(arena, &signature, sizeof signature);
    if (arena->failed)
        error_no_memory(&op->registry->error);
}

const struct signature *node_signature(const pare_node *node)
{
    return node && node->opcode->definition ? node->opcode->definition->signature : NULL;
}

const char *attribute_kind_name(pare_attribute_kind kind)
{
    return kind_names[kind];
}

static pare_attribute_kind kind_named(const char *name, size_t length)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        if (strlen(kind_names[kind]) == length && strncmp(kind_names[kind], name, length) == 0)
            return (pare_attribute_kind)kind;
    }
    return PARE_ATTRIBUTE_UNDEFINED;
}

bool signature_next(const char **attributes, struct attribute_spec *spec)
{
    const char *word = *attributes ? *attributes + strspn(*attributes, " ") : "";
    if (*word == '\0')
        return false;

    size_t name_length = strcspn(word, ": !");
    const char *kind = word + name_length + (word[name_length] == ':');
    *attributes = word + strcspn(word, " ");
    (void)snprintf(spec->name, sizeof spec->name, "%.*s", (int)name_length, word);
    spec->kind = kind_named(kind, strcspn(kind, " !"));
    spec->is_required = (*attributes)[-1] == '!';
    return true;
}

bool signature_find(const struct signature *signature, const char *name,
                    struct attribute_spec *spec)
{
    const char *rest = signature ? signature->attributes : NULL;
    while (signature_next(&rest, spec)) {
        if (strcmp(spec->name, name) == 0)
            return true;
    }
    return false;
}

bool node_takes_attribute(const pare_node *node, const char *name)
{
    const struct signature *signature = node_signature(node);
    struct attribute_spec spec;
    return !signature || !signature->attributes || signature_find(signature, name, &spec);
}

static const char *count_fault(struct arena *arena, const char *what, size_t count, size_t least,
                               size_t most)
{
    if (count < least)
        return arena_printf(arena, "it needs %zu %s, but has %zu", least, what, count);
    if (count > most)
        return arena_printf(arena, "it has %zu %s, but takes at most %zu", count, what, most);
    return NULL;
}

static const char *attribute_fault(struct arena *arena, const struct signature *signature,
                                   const pare_attribute *attribute)
{
    /* ONNX leaves such names to implementations. */
    if (strncmp(attribute->name, "__", 2) == 0)
        return NULL;

    struct attribute_spec spec;
    if (!signature_find(signature, attribute->name, &spec))
        return arena_printf(arena, "it takes no attribute \"%s\"", attribute->name);
    if (spec.kind != PARE_ATTRIBUTE_UNDEFINED && spec.kind != attribute->kind)
        return arena_printf(arena, "its attribute \"%s\" must be of the kind %s", attribute->name,
                            kind_names[spec.kind]);
    return NULL;
}

static const char *attributes_fault(struct arena *arena, const struct signature *signature,
                                    const pare_node *node)
{
    for (size_t i = 0; signature->attributes && i < node->attribute_count; i++) {
        const char *fault = attribute_fault(arena, signature, node->attributes[i]);
        if (fault)
            return fault;
    }

    struct attribute_spec spec;
    for (const char *rest = signature->attributes; signature_next(&rest, &spec);) {
        if (spec.is_required && !pare_node_attribute(node, spec.name))
            return arena_printf(arena, "it needs the attribute \"%s\"", spec.name);
    }
    return NULL;
}

const char *signature_fault(struct arena *arena, const pare_node *node)
{
    if (strchr(node->opcode->name, ':'))
        return "the name of an operator holds no \":\"";
    const struct signature *signature = node_signature(node);
    if (!signature)
        return NULL;

    const char *fault = count_fault(arena, "operands", node->input_count, signature->least_inputs,
                                    signature->most_inputs);
    if (!fault)
        fault = count_fault(arena, "outputs", node->output_count, signature->least_outputs,
                            signature->most_outputs);

    /* Only the operators with subgraphs have optional operands before required ones. */
    for (size_t i = 0; !fault && node->subgraph_count == 0 && i < signature->least_inputs; i++) {
        if (!node->inputs[i].value && signature->attributes)
            fault = arena_printf(arena, "its operand %zu is left out", i + 1);
    }
    return fault ? fault : attributes_fault(arena, signature, node);
}
