/* Drafting nodes from text. */
#include "rewrite/emit.h"

#include "operator/signature.h"

#include <string.h>

static pare_value *read_name(const struct emission *emission, const struct name *name)
{
    return name->definition ? emission->defined[name->index] : pare_bound(emission->m, name->text);
}

static void assign(const struct emission *emission, const struct name *name, pare_value *value)
{
    pare_match *m = emission->m;
    emission->defined[name->index] = value;
    if (emission->mode == EMIT_BODY)
        return;

    const struct name *matched = pattern_find_name(m->pattern, name->text);
    if (!matched || !matched->definition)
        pare_bind(m, name->text, value);
    else if (m->bindings[matched->index].value)
        pare_replace(m, m->bindings[matched->index].value, value);
}

/* Drafts are inferred at the commit, but a number needs the types of its neighbours now. */
static void infer_drafts(const struct emission *emission)
{
    const struct list *drafts = &emission->m->changes.drafts;
    for (size_t i = emission->first_draft; i < drafts->count; i++)
        infer_node(emission->m->inferrer, drafts->items[i]);
}

static pare_dtype dtype_among(const struct emission *emission, const struct list *operands)
{
    infer_drafts(emission);
    for (size_t i = 0; i < operands->count; i++) {
        const struct term *term = operands->items[i];
        const pare_value *value = term->name ? read_name(emission, term->name) : NULL;
        if (is_number_dtype(pare_value_dtype(value)))
            return pare_value_dtype(value);
    }
    return PARE_UNDEFINED;
}

static pare_value *emit_operand(const struct emission *emission, const struct list *operands,
                                const struct term *term)
{
    if (term->name)
        return read_name(emission, term->name);
    if (term->kind == TERM_ANY)
        return NULL;

    bool needs_dtype = term->kind != TERM_INTS && !term->dtypes;
    pare_dtype usual = needs_dtype ? dtype_among(emission, operands) : PARE_UNDEFINED;
    return emit_constant(emission->m, term, usual);
}

static void emit_inputs(const struct emission *emission, pare_node *node, const struct list *terms)
{
    size_t next = 0;
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *term = terms->items[i];
        if (term->name && term->is_variadic) {
            size_t count;
            pare_value *const *list = pare_bound_list(emission->m, term->name->text, &count);
            for (size_t j = 0; j < count; j++)
                pare_set_input(node, next++, list[j]);
        } else {
            pare_set_input(node, next++, emit_operand(emission, terms, term));
        }
    }
}

static pare_attribute_kind kind_wanted(const pare_node *node, const char *name)
{
    struct attribute_spec spec;
    if (signature_find(node_signature(node), name, &spec))
        return spec.kind;
    return pare_attribute_kind_of(node_find_attribute(node, name));
}

/* A whole number is a float where the operator wants one. */
static void emit_value(pare_match *m, pare_node *node, const char *name,
                       const pare_attribute *value)
{
    pare_attribute_kind kind = kind_wanted(node, name);
    if (kind == PARE_ATTRIBUTE_FLOAT && value->kind == PARE_ATTRIBUTE_INT) {
        pare_set_float(node, name, (float)value->ints[0]);
    } else if (kind == PARE_ATTRIBUTE_FLOATS && value->kind == PARE_ATTRIBUTE_INTS) {
        float *floats = match_alloc(m, value->count, sizeof *floats);
        for (size_t i = 0; floats && i < value->count; i++)
            floats[i] = (float)value->ints[i];
        if (floats)
            pare_set_floats(node, name, floats, value->count);
    } else {
        pare_set_attribute(node, name, value);
    }
}

static void emit_setting(const struct emission *emission, pare_node *node,
                         const struct setting *setting)
{
    pare_match *m = emission->m;
    const struct reference *reference = &setting->test.reference;
    if (!reference->name)
        emit_value(m, node, setting->name, setting->test.values.items[0]);
    else if (setting->name)
        copy_reference(m, node, setting->name, reference);
    else if (emission->mode == EMIT_BODY)
        body_copy_attributes(m, node, pare_bound_node(m, reference->name->text));
    else
        pare_copy_attributes(node, pare_bound_node(m, reference->name->text));
}

/* NULL when it is to come from a node or an attribute that is not there. */
static const char *operator_of(const struct emission *emission, const struct statement *statement)
{
    if (!statement->operator_from.name)
        return statement->operators;

    const pare_attribute *attribute = read_reference(emission->m, &statement->operator_from);
    const char *name = pare_attribute_string(attribute, 0, NULL);
    return name && emission->mode == EMIT_BODY && strchr(name, ':') ? NULL : name;
}

static bool lacks_operand(const struct emission *emission, const struct list *terms)
{
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *term = terms->items[i];
        if (term->name && !term->is_variadic && !term->is_optional &&
            !read_name(emission, term->name))
            return true;
        if (term->reference.name && !read_reference(emission->m, &term->reference))
            return true;
    }
    return false;
}

static void assign_outputs(const struct emission *emission, const struct list *terms,
                           pare_value *const *values)
{
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *output = terms->items[i];
        if (output->name)
            assign(emission, output->name, values[i]);
    }
}

static pare_node *emit_node(const struct emission *emission, const struct statement *statement,
                            const char *op)
{
    pare_match *m = emission->m;
    pare_node *node = pare_new_node(m, op, NULL, 0, statement->outputs.count);
    if (!node)
        return NULL;

    emit_inputs(emission, node, &statement->inputs);
    for (size_t i = 0; i < statement->settings.count; i++)
        emit_setting(emission, node, statement->settings.items[i]);

    pare_value **folded = match_alloc(m, node->output_count, sizeof(pare_value *));
    bool is_folded = folded && emission->mode == EMIT_FOLDED && fold_draft(m, node, folded);
    assign_outputs(emission, &statement->outputs, is_folded ? folded : node->outputs);
    return is_folded ? NULL : node;
}

static pare_node *emit_statement(const struct emission *emission, const struct statement *statement)
{
    const char *op = operator_of(emission, statement);
    bool is_left_out =
        statement->is_optional && (!op || lacks_operand(emission, &statement->inputs));
    if (!statement->operators || is_left_out) {
        const struct term *input = statement->inputs.items[0];
        pare_value *value = read_name(emission, input->name);
        assign_outputs(emission, &statement->outputs, &value);
        return NULL;
    }

    if (!op)
        match_obstruct(emission->m, "nothing names the operator of `%.*s`", statement->line.length,
                       statement->line.start);
    return op ? emit_node(emission, statement, op) : NULL;
}

pare_node *emit_statements(struct emission *emission, const struct pattern *text)
{
    pare_match *m = emission->m;
    emission->defined = match_alloc(m, text->names.count, sizeof(pare_value *));
    emission->first_draft = m->changes.drafts.count;

    pare_node *last = NULL;
    for (size_t i = 0; emission->defined && i < text->statements.count; i++) {
        pare_node *node = emit_statement(emission, text->statements.items[i]);
        if (node)
            last = node;
    }
    return last;
}

pare_node *pare_emit(pare_match *m, const char *text)
{
    struct text_error error = {0};
    const struct pattern *parsed = parse_statements(&m->pending, text, &error);
    if (!parsed || !check_replacement(&m->pending, parsed, NULL, &error)) {
        if (!error.cause)
            model_no_memory(m->model);
        else
            pare_fail(m, "line %zu, column %zu of `%s`: %s", error.position.line,
                      error.position.column, text, error.cause);
        return NULL;
    }

    return emit_statements(&(struct emission){.m = m, .mode = EMIT_AS_WRITTEN}, parsed);
}
