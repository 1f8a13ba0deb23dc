/* Setting a draft's attributes and operands. A draft may share its array of attributes with
 * the node that it was made from, so every change makes a new array. */
#include "rewrite/emit.h"

#include <string.h>

static struct arena *arena_of(const pare_node *node)
{
    return &node->graph->model->arena;
}

/* Puts `added`, unless it is NULL, in the place of the attribute with this name. */
static void replace_attribute(pare_node *draft, const char *name, pare_attribute *added)
{
    pare_attribute **attributes =
        arena_array(arena_of(draft), draft->attribute_count + 1, sizeof(pare_attribute *));
    if (!attributes)
        return;

    uint32_t count = 0;
    for (size_t i = 0; i < draft->attribute_count; i++) {
        if (strcmp(draft->attributes[i]->name, name) != 0) {
            attributes[count++] = draft->attributes[i];
        } else if (added) {
            attributes[count++] = added;
            added = NULL;
        }
    }
    if (added)
        attributes[count++] = added;
    draft->attributes = attributes;
    draft->attribute_count = count;
}

static void add_copy(pare_node *draft, const char *name, pare_attribute attribute)
{
    struct arena *arena = arena_of(draft);
    attribute.name = arena_text(arena, name);
    pare_attribute *copy = arena_copy(arena, &attribute, sizeof attribute);
    if (!arena->failed)
        replace_attribute(draft, name, copy);
}

static void set_ints(pare_node *draft, const char *name, pare_attribute_kind kind,
                     const int64_t *numbers, size_t count)
{
    if (!is_draft(draft))
        return;

    const int64_t *ints = arena_copy(arena_of(draft), numbers, count * sizeof *numbers);
    add_copy(draft, name, (pare_attribute){.kind = kind, .count = count, .ints = ints});
}

static void set_floats(pare_node *draft, const char *name, pare_attribute_kind kind,
                       const float *numbers, size_t count)
{
    if (!is_draft(draft))
        return;

    const float *floats = arena_copy(arena_of(draft), numbers, count * sizeof *numbers);
    add_copy(draft, name, (pare_attribute){.kind = kind, .count = count, .floats = floats});
}

void pare_set_int(pare_node *draft, const char *name, int64_t number)
{
    set_ints(draft, name, PARE_ATTRIBUTE_INT, &number, 1);
}

void pare_set_ints(pare_node *draft, const char *name, const int64_t *numbers, size_t count)
{
    set_ints(draft, name, PARE_ATTRIBUTE_INTS, numbers, count);
}

void pare_set_float(pare_node *draft, const char *name, float number)
{
    set_floats(draft, name, PARE_ATTRIBUTE_FLOAT, &number, 1);
}

void pare_set_floats(pare_node *draft, const char *name, const float *numbers, size_t count)
{
    set_floats(draft, name, PARE_ATTRIBUTE_FLOATS, numbers, count);
}

void pare_set_string(pare_node *draft, const char *name, const char *text)
{
    if (!is_draft(draft))
        return;

    struct byte_string string = {arena_text(arena_of(draft), text), strlen(text)};
    const struct byte_string *strings = arena_copy(arena_of(draft), &string, sizeof string);
    add_copy(draft, name,
             (pare_attribute){.kind = PARE_ATTRIBUTE_STRING, .count = 1, .strings = strings});
}

pare_attribute *tensor_attribute(pare_model *model, const pare_tensor *tensor)
{
    pare_attribute attribute = {.name = "value", .kind = PARE_ATTRIBUTE_TENSOR, .count = 1};
    attribute.tensors = arena_copy(&model->arena, &tensor, sizeof(const pare_tensor *));
    tensor_retain(tensor);
    return attribute.tensors ? arena_copy(&model->arena, &attribute, sizeof attribute) : NULL;
}

void pare_set_tensor(pare_node *draft, const char *name, const pare_tensor *tensor)
{
    if (!is_draft(draft))
        return;

    if (tensor)
        pare_set_attribute(draft, name, tensor_attribute(draft->graph->model, tensor));
    else
        match_obstruct(draft->draft->match, "the attribute %s could not be computed", name);
}

/* An attribute from pattern text or from an operator's defaults does not live as long as the
 * model, so numbers and strings that were not read from the file are copied. */
void pare_set_attribute(pare_node *draft, const char *name, const pare_attribute *attribute)
{
    if (!is_draft(draft) || !attribute)
        return;

    pare_attribute_kind kind = attribute->kind;
    bool is_made = !attribute->origin && !attribute->reference;
    if (attribute_holds_graphs(attribute))
        match_obstruct(draft->draft->match, "the subgraph %s cannot be copied", attribute->name);
    else if (is_made && (kind == PARE_ATTRIBUTE_INT || kind == PARE_ATTRIBUTE_INTS))
        set_ints(draft, name, kind, attribute->ints, attribute->count);
    else if (is_made && (kind == PARE_ATTRIBUTE_FLOAT || kind == PARE_ATTRIBUTE_FLOATS))
        set_floats(draft, name, kind, attribute->floats, attribute->count);
    else if (is_made && kind == PARE_ATTRIBUTE_STRING)
        pare_set_string(draft, name, attribute->strings[0].bytes);
    else
        add_copy(draft, name, *attribute);
}

void pare_copy_attributes(pare_node *draft, const pare_node *from)
{
    for (size_t i = 0; i < pare_node_attribute_count(from); i++)
        pare_set_attribute(draft, from->attributes[i]->name, from->attributes[i]);
    if (is_draft(draft))
        copy_named_attributes(draft->draft->match, draft, from);
}

void pare_remove_attribute(pare_node *draft, const char *name)
{
    if (is_draft(draft))
        replace_attribute(draft, name, NULL);
}

/* A constant input goes where its node does, wherever the match's focus has moved since. */
static void set_constant_input(pare_node *draft, const struct operand *operand,
                               const pare_tensor *tensor)
{
    pare_match *m = draft->draft->match;
    pare_remove_attribute(draft, operand->name);
    if (tensor)
        pare_set_input(draft, operand->input,
                       draft_constant(m, draft->graph, draft->draft->anchor, tensor));
    else
        match_obstruct(m, "the operand %s could not be computed", operand->name);
}

void pare_set_operand_ints(pare_node *draft, const char *name, const int64_t *numbers, size_t count)
{
    const struct operand *operand = node_find_operand(draft, name);
    if (!operand || !is_draft(draft)) {
        pare_set_ints(draft, name, numbers, count);
        return;
    }

    pare_match *m = draft->draft->match;
    int64_t length = (int64_t)count;
    set_constant_input(draft, operand,
                       pare_tensor_from(m, PARE_INT64, 1, &length, PARE_INT64, numbers));
}

void pare_set_operand_number(pare_node *draft, const char *name, pare_dtype dtype, double number)
{
    const struct operand *operand = node_find_operand(draft, name);
    if (!is_draft(draft))
        return;

    pare_match *m = draft->draft->match;
    if (operand)
        set_constant_input(draft, operand,
                           pare_tensor_from(m, dtype, 0, NULL, PARE_DOUBLE, &number));
    else if (pare_dtype_is_float(dtype))
        pare_set_float(draft, name, (float)number);
    else
        pare_set_int(draft, name, (int64_t)number);
}
