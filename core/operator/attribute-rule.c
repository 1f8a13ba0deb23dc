/* Attributes whose default or spelling depends on the node's operands. */
#include "operator/signature.h"

#include <string.h>

void pare_operator_set_attribute_rule(pare_operator *op, pare_attribute_fn *rule, void *data)
{
    if (op) {
        op->definition.attribute_rule = rule;
        op->definition.attribute_data = data;
    }
}

const pare_attribute *attribute_of_ints(struct arena *arena, pare_attribute_kind kind,
                                        const int64_t *numbers, size_t count)
{
    pare_attribute attribute = {.name = "", .kind = kind, .count = count};
    attribute.ints = arena_copy(arena, numbers, count * sizeof *numbers);
    return attribute.ints ? arena_copy(arena, &attribute, sizeof attribute) : NULL;
}

static bool has_rule(const pare_node *node)
{
    return node && node->opcode->definition && node->opcode->definition->attribute_rule;
}

static const pare_attribute *ask_rule(struct arena *arena, const pare_node *node, const char *name,
                                      const pare_attribute *value)
{
    const struct definition *definition = node->opcode->definition;
    int64_t numbers[PARE_MAX_CONTENTS];
    if (value && value->count > 0)
        memcpy(numbers, value->ints, value->count * sizeof *numbers);

    int count = value ? (int)value->count : PARE_ABSENT;
    count = definition->attribute_rule(node, name, numbers, count, definition->attribute_data);
    if (count < 0 || count > PARE_MAX_CONTENTS)
        return NULL;
    return attribute_of_ints(arena, value ? value->kind : PARE_ATTRIBUTE_INTS, numbers,
                             (size_t)count);
}

const pare_attribute *attribute_or_implied(struct arena *arena, const pare_node *node,
                                           const char *name)
{
    const pare_attribute *attribute = node_find_attribute(node, name);
    if (attribute || !has_rule(node) || node_find_operand(node, name))
        return attribute;
    return ask_rule(arena, node, name, NULL);
}

const pare_attribute *attribute_normalized(struct arena *arena, const pare_node *node,
                                           const char *name, const pare_attribute *value)
{
    bool holds_ints = value->kind == PARE_ATTRIBUTE_INT || value->kind == PARE_ATTRIBUTE_INTS;
    if (!has_rule(node) || !holds_ints || value->count > PARE_MAX_CONTENTS)
        return value;
    return ask_rule(arena, node, name, value);
}
