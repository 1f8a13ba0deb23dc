/* The names of a match, and drafting nodes from text that uses them. */
#include "rewrite/transaction.h"

#include <math.h>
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
    return pare_value_producer(pare_bound(m, name));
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

struct emission {
    pare_match *m;
    pare_value **defined; /* by the text, for each of its names */
    size_t first_draft;
};

static pare_value *read_name(const struct emission *emission, const struct name *name)
{
    return name->definition ? emission->defined[name->index] : pare_bound(emission->m, name->text);
}

static void assign(const struct emission *emission, const struct name *name, pare_value *value)
{
    pare_match *m = emission->m;
    emission->defined[name->index] = value;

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

bool is_number_dtype(pare_dtype dtype)
{
    return pare_dtype_is_ordinary(dtype) && dtype != PARE_BOOL;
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

/* A float may be rounded, but not to zero or infinity. */
static bool can_hold(pare_dtype dtype, double number)
{
    uint64_t element;
    double stored;
    if (!pare_convert(PARE_DOUBLE, &number, dtype, &element, 1) ||
        !pare_convert(dtype, &element, PARE_DOUBLE, &stored, 1))
        return false;
    if (!pare_dtype_is_float(dtype))
        return stored == number;
    return (stored == 0) == (number == 0) && isinf(stored) == isinf(number);
}

static pare_value *emit_number(const struct emission *emission, const struct list *operands,
                               const struct term *term)
{
    pare_match *m = emission->m;
    pare_dtype dtype =
        term->dtypes ? (pare_dtype)__builtin_ctzll(term->dtypes) : dtype_among(emission, operands);
    if (dtype == PARE_UNDEFINED)
        match_obstruct(m, "no operand tells the element type of %g; give it one, as in 1:float",
                       term->number);
    else if (!can_hold(dtype, term->number))
        match_obstruct(m, "%s cannot hold the number %g", pare_dtype_name(dtype), term->number);
    else
        return pare_new_scalar(m, dtype, term->number);
    return NULL;
}

static void emit_inputs(const struct emission *emission, pare_node *node, const struct list *terms)
{
    pare_match *m = emission->m;
    size_t next = 0;
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *term = terms->items[i];
        if (term->name && term->is_variadic) {
            size_t count;
            pare_value *const *list = pare_bound_list(m, term->name->text, &count);
            for (size_t j = 0; j < count; j++)
                pare_set_input(node, next++, list[j]);
        } else if (term->name) {
            pare_set_input(node, next++, read_name(emission, term->name));
        } else if (term->kind == TERM_NUMBER) {
            pare_set_input(node, next++, emit_number(emission, terms, term));
        } else if (term->kind == TERM_INTS) {
            pare_set_input(node, next++, pare_new_ints(m, term->ints->ints, term->ints->count));
        } else {
            next++;
        }
    }
}

/* A whole number is a float where the attribute's default is one. */
static void emit_value(pare_node *node, const struct setting *setting)
{
    pare_attribute_kind kind = pare_attribute_kind_of(node_find_attribute(node, setting->name));
    if (kind == PARE_ATTRIBUTE_FLOAT && setting->value->kind == PARE_ATTRIBUTE_INT)
        pare_set_float(node, setting->name, (float)setting->value->ints[0]);
    else
        pare_set_attribute(node, setting->name, setting->value);
}

static void emit_copy(pare_match *m, pare_node *node, const struct setting *setting,
                      const pare_node *source)
{
    if (pare_operand_value(source, setting->copied))
        match_obstruct(m, "in opset %d, %s is an input of %s", source->opcode->version,
                       setting->copied, source->opcode->name);
    pare_set_attribute(node, setting->name, node_find_attribute(source, setting->copied));
}

static void emit_settings(pare_match *m, pare_node *node, const struct list *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        const struct setting *setting = settings->items[i];
        const pare_node *source =
            setting->source ? pare_bound_node(m, setting->source->text) : NULL;
        if (setting->value)
            emit_value(node, setting);
        else if (setting->copied)
            emit_copy(m, node, setting, source);
        else
            pare_copy_attributes(node, source);
    }
}

static pare_node *emit_statement(const struct emission *emission, const struct statement *statement)
{
    pare_match *m = emission->m;
    if (!statement->operators) {
        const struct term *output = statement->outputs.items[0];
        const struct term *input = statement->inputs.items[0];
        assign(emission, output->name, read_name(emission, input->name));
        return NULL;
    }

    pare_node *node = pare_new_node(m, statement->operators, NULL, 0, statement->outputs.count);
    emit_inputs(emission, node, &statement->inputs);
    emit_settings(m, node, &statement->settings);
    for (size_t i = 0; node && i < statement->outputs.count; i++) {
        const struct term *output = statement->outputs.items[i];
        if (output->name)
            assign(emission, output->name, node->outputs[i]);
    }
    return node;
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

    struct emission emission = {
        .m = m,
        .defined = match_alloc(m, parsed->names.count, sizeof(pare_value *)),
        .first_draft = m->changes.drafts.count,
    };
    pare_node *last = NULL;
    for (size_t i = 0; emission.defined && i < parsed->statements.count; i++) {
        pare_node *node = emit_statement(&emission, parsed->statements.items[i]);
        if (node)
            last = node;
    }
    return last;
}
