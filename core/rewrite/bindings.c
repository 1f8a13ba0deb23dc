/* The names of a match, and what text can refer to through them. */
#include "operator/signature.h"
#include "rewrite/emit.h"

#include <string.h>

static const struct binding *find_binding(pare_match *m, const char *name)
{
    const struct list *added = &m->changes.bindings;
    for (size_t i = added->count; i-- > 0;) {
        const struct binding *binding = added->items[i];
        if (strcmp(binding->name, name) == 0)
            return binding;
    }

    const struct name *matched = pattern_find_name(m->pattern, name);
    if (matched)
        return &m->bindings[matched->index];

    static const struct binding nothing;
    pare_fail(m, "no value is bound to \"%s\"", name);
    return &nothing;
}

pare_value *pare_bound(pare_match *m, const char *name)
{
    return find_binding(m, name)->value;
}

pare_node *pare_bound_node(pare_match *m, const char *name)
{
    const struct name *matched = pattern_find_name(m->pattern, name);
    const struct binding *binding = find_binding(m, name);
    if (matched && matched->definition && binding == &m->bindings[matched->index] &&
        m->is_missing[list_index(&m->pattern->statements, matched->definition)])
        return NULL;
    return pare_value_producer(binding->value);
}

pare_value *const *pare_bound_list(pare_match *m, const char *name, size_t *count)
{
    const struct binding *binding = find_binding(m, name);
    *count = binding->count;
    return binding->list;
}

void pare_bind(pare_match *m, const char *name, pare_value *value)
{
    struct binding binding = {.name = arena_text(&m->pending, name), .value = value};
    void *copy = binding.name ? arena_copy(&m->pending, &binding, sizeof binding) : NULL;
    match_record(m, &m->changes.bindings, copy);
}

static const pare_attribute *spelled_in(pare_match *m, const struct statement *statement,
                                        const pare_node *node, const pare_attribute *found,
                                        const char *name)
{
    const pare_attribute *normal = attribute_normalized(&m->pending, node, name, found);
    for (size_t i = 0; normal && i < statement->settings.count; i++) {
        const struct setting *setting = statement->settings.items[i];
        if (setting->test.comparison != EQUAL || strcmp(setting->name, name) != 0)
            continue;
        for (size_t j = 0; j < setting->test.values.count; j++) {
            const pare_attribute *value = setting->test.values.items[j];
            const pare_attribute *meant = attribute_normalized(&m->pending, node, name, value);
            if (meant && attributes_equal(meant, normal))
                return value;
        }
    }
    return found;
}

/* The statement that has matched the node; or NULL. */
static const struct statement *statement_of(const pare_match *m, const pare_node *node)
{
    for (size_t i = 0; m->pattern && i < m->pattern->statements.count; i++) {
        if (m->matched[i] == node && !m->is_missing[i])
            return m->pattern->statements.items[i];
    }
    return NULL;
}

/* The node's attribute or its default, in the spelling that the pattern has for it. */
static const pare_attribute *matched_attribute(pare_match *m, const pare_node *node,
                                               const char *name)
{
    const pare_attribute *found = attribute_or_implied(&m->pending, node, name);
    const struct statement *statement = statement_of(m, node);
    return found && statement ? spelled_in(m, statement, node, found, name) : found;
}

/* An AveragePool has dilations of 1 even in the opsets that have no attribute for them. */
static bool is_needless_default(const pare_node *draft, const char *name, const pare_node *from,
                                const char *name_there)
{
    return !node_find_attribute(from, name_there) && !node_takes_attribute(draft, name);
}

void copy_named_attributes(pare_match *m, pare_node *draft, const pare_node *from)
{
    const struct statement *statement = statement_of(m, from);
    for (size_t i = 0; statement && i < statement->settings.count; i++) {
        const struct setting *setting = statement->settings.items[i];
        if (setting->test.comparison != EQUAL || setting->test.values.count == 0 ||
            is_needless_default(draft, setting->name, from, setting->name))
            continue;

        const pare_attribute *own = node_find_attribute(from, setting->name);
        const pare_attribute *named = matched_attribute(m, from, setting->name);
        if (named && !(own && attributes_equal(own, named)))
            pare_set_attribute(draft, setting->name, named);
    }
}

static const pare_attribute *operator_name(pare_match *m, const pare_node *node)
{
    const struct opcode *opcode = node->opcode;
    const char *separator = *opcode->domain ? "::" : "";
    const char *text = arena_printf(&m->pending, "%s%s%s", opcode->domain, separator, opcode->name);
    if (!text)
        return NULL;

    struct byte_string string = {text, strlen(text)};
    pare_attribute attribute = {.name = "", .kind = PARE_ATTRIBUTE_STRING, .count = 1};
    attribute.strings = arena_copy(&m->pending, &string, sizeof string);
    return attribute.strings ? arena_copy(&m->pending, &attribute, sizeof attribute) : NULL;
}

static const pare_attribute *read_variable(pare_match *m, const char *name)
{
    const struct binding *binding = find_binding(m, name);
    if (binding->is_bound && !binding->attribute)
        match_obstruct(m, "%s is no fixed size", name);
    return binding->attribute;
}

const pare_attribute *read_reference(pare_match *m, const struct reference *reference)
{
    if (reference->name->is_variable)
        return read_variable(m, reference->name->text);

    const pare_node *node = pare_bound_node(m, reference->name->text);
    if (!node)
        return NULL;
    if (!reference->attribute)
        return operator_name(m, node);

    if (pare_operand_value(node, reference->attribute))
        match_obstruct(m, "in opset %d, %s is an input of %s", node->opcode->version,
                       reference->attribute, node->opcode->name);
    return matched_attribute(m, node, reference->attribute);
}

void copy_reference(pare_match *m, pare_node *draft, const char *name,
                    const struct reference *reference)
{
    const pare_attribute *value = read_reference(m, reference);
    if (value && reference->attribute) {
        const pare_node *from = pare_bound_node(m, reference->name->text);
        if (is_needless_default(draft, name, from, reference->attribute))
            return;
    }
    pare_set_attribute(draft, name, value);
}
