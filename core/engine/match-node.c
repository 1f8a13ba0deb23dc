/* Testing one node against one statement of a pattern. */
#include "engine/compare.h"
#include "engine/matcher.h"
#include "operator/signature.h"

#include <onnxpare/query.h>

#include <string.h>

static bool bind(struct search *search, const struct name *name, struct binding wanted)
{
    struct binding *binding = &search->m->bindings[name->index];
    if (!binding->is_bound) {
        *binding = wanted;
        binding->is_bound = true;
        search->trail[search->trail_length++] = name->index;
        return true;
    }
    if (name->is_variable)
        return variables_equal(binding, &wanted);
    if (binding->value != wanted.value || binding->count != wanted.count)
        return false;
    return wanted.count == 0 ||
           memcmp(binding->list, wanted.list, wanted.count * sizeof(pare_value *)) == 0;
}

void unbind_to(struct search *search, size_t length)
{
    while (search->trail_length > length)
        search->m->bindings[search->trail[--search->trail_length]] = (struct binding){0};
}

/* Whether the constant leaves the shape of the node's result to the other operands. */
static bool is_neutral_in_shape(const pare_node *node, const pare_value *constant)
{
    for (size_t i = 0; i < node->input_count; i++) {
        const pare_value *other = node->inputs[i].value;
        if (other != constant && pare_broadcasts_into(constant, other))
            return true;
    }
    return pare_value_rank(constant) == 0;
}

/* The name of the operand at which the node reads this value; or "". */
static const char *operand_name(const pare_node *node, const pare_value *value)
{
    for (size_t i = 0; i < node->opcode->operands.count; i++) {
        const struct operand *operand = node->opcode->operands.items[i];
        if (pare_node_input(node, operand->input) == value)
            return operand->name;
    }
    return "";
}

static size_t times_read(const pare_node *node, const pare_value *value)
{
    size_t count = 0;
    for (size_t i = 0; i < node->input_count; i++)
        count += node->inputs[i].value == value;
    return count;
}

static bool holds_ints(pare_match *m, const pare_node *node, const pare_value *value,
                       const pare_attribute *ints)
{
    pare_dim contents[PARE_MAX_CONTENTS];
    if (pare_value_rank(value) != 1 || pare_value_contents(value, contents) != (int)ints->count)
        return false;

    int64_t numbers[PARE_MAX_CONTENTS];
    for (size_t i = 0; i < ints->count; i++) {
        if (!pare_dim_is_constant(contents[i], &numbers[i]))
            return false;
    }
    pare_attribute found = {.kind = PARE_ATTRIBUTE_INTS, .count = ints->count, .ints = numbers};
    const char *name = times_read(node, value) == 1 ? operand_name(node, value) : "";
    return means_the_same(m, node, name, &found, ints);
}

/* 0.1 means what the value's type makes of it. */
static bool holds_number(const pare_value *value, const struct term *term)
{
    if (!pare_value_constant(value))
        return false;

    pare_dtype dtype = pare_value_dtype(value);
    if (term->is_near)
        return pare_is_constant_near(value, term->number);
    if (pare_dtype_is_float(dtype) && pare_dtype_is_ordinary(dtype))
        return pare_is_constant_of(value, pare_dtype_round(dtype, term->number));
    return pare_is_constant_of(value, term->number);
}

static bool has_dtype(const pare_value *value, uint64_t dtypes)
{
    pare_dtype dtype = pare_value_dtype(value);
    return (unsigned)dtype < 64 && (dtypes & PARE_DTYPE_BIT(dtype));
}

/* What keeps a value from fitting a term; NULL when it fits. */
static const char *misfit(pare_match *m, const pare_node *node, const struct term *term,
                          const pare_value *value)
{
    if (term->is_constant && !pare_value_constant(value))
        return "is not constant";
    if (term->dtypes && !has_dtype(value, term->dtypes))
        return "does not have the element type that the pattern asks for";
    if (term->rank >= 0 && pare_value_rank(value) != term->rank)
        return "does not have the rank that the pattern asks for";
    if (term->kind == TERM_INTS && !holds_ints(m, node, value, term->ints))
        return "is not the list that the pattern asks for";
    if (term->kind != TERM_NUMBER)
        return NULL;

    if (!holds_number(value, term))
        return "is not the constant that the pattern asks for";
    if (!pare_node_has_trait(node, PARE_ELEMENTWISE))
        return pare_value_rank(value) == 0 ? NULL : "is no scalar";
    return is_neutral_in_shape(node, value) ? NULL : "may broadcast the result";
}

static bool match_dim(struct search *search, const struct dim_test *test, pare_dim dim)
{
    if (test->kind == DIM_VARIABLE)
        return bind(search, test->variable, binding_of_dim(search->m, dim));
    return test->kind != DIM_SIZE || pare_dim_is(dim, test->size);
}

static bool match_dims(struct search *search, const struct list *tests, const pare_value *value)
{
    int rank = pare_value_rank(value);
    int axis = 0;
    for (size_t i = 0; i < tests->count && rank >= 0; i++) {
        const struct dim_test *test = tests->items[i];
        int later = (int)(tests->count - i - 1);
        if (test->kind == DIM_REST && axis + later <= rank)
            axis = rank - later;
        else if (test->kind == DIM_REST || axis == rank ||
                 !match_dim(search, test, pare_value_dim(value, axis++)))
            return false;
    }
    return axis == rank;
}

/* Like misfit, but it also binds the variables among the term's dims. */
static const char *try_value(struct search *search, const pare_node *node, const struct term *term,
                             const pare_value *value)
{
    const char *fault = value ? misfit(search->m, node, term, value) : NULL;
    if (!fault && value && term->dims && !match_dims(search, term->dims, value))
        return "is not known to have the dims that the pattern asks for";
    return fault;
}

bool match_term(struct search *search, size_t index, const struct term *term, pare_value *value)
{
    const pare_node *node = search->m->matched[index];
    if (!value && !term->is_optional)
        return miss(search, index, "\"%s\" lacks an operand or output", pare_node_label(node));

    const char *fault = try_value(search, node, term, value);
    if (fault)
        return miss(search, index, "\"%s\" %s", value->name, fault);
    if (term->name && !bind(search, term->name, (struct binding){.value = value}))
        return miss(search, index, "\"%s\" does not read the value bound to %s",
                    pare_node_label(node), term->name->text);
    return true;
}

static bool match_rest(struct search *search, size_t index, const struct term *term, size_t first)
{
    const pare_node *node = search->m->matched[index];
    struct binding rest = {.count = node->input_count > first ? node->input_count - first : 0};
    rest.list = pare_scratch(search->m, rest.count, sizeof(pare_value *));
    if (!rest.list)
        return false;

    for (size_t i = 0; i < rest.count; i++) {
        rest.list[i] = node->inputs[first + i].value;
        const char *fault = try_value(search, node, term, rest.list[i]);
        if (fault)
            return miss(search, index, "\"%s\" %s", rest.list[i]->name, fault);
    }
    return !term->name || bind(search, term->name, rest);
}

bool match_inputs(struct search *search, size_t index, const struct list *terms, bool is_swapped)
{
    const pare_node *node = search->m->matched[index];
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *term = terms->items[i];
        if (term->is_variadic)
            return match_rest(search, index, term, i);
        if (!match_term(search, index, term, pare_node_input(node, is_swapped ? 1 - i : i)))
            return false;
    }
    for (size_t i = terms->count; i < node->input_count; i++) {
        if (node->inputs[i].value)
            return miss(search, index, "\"%s\" has more operands than the pattern",
                        pare_node_label(node));
    }
    return true;
}

bool match_outputs(struct search *search, size_t index, const struct list *terms)
{
    const pare_node *node = search->m->matched[index];
    for (size_t i = 0; i < terms->count; i++) {
        if (!match_term(search, index, terms->items[i], pare_node_output(node, i)))
            return false;
    }
    for (size_t i = terms->count; i < node->output_count; i++) {
        if (pare_value_use_count(node->outputs[i]) > 0)
            return miss(search, index, "the output \"%s\" is used", node->outputs[i]->name);
    }
    return true;
}

static bool match_setting(struct search *search, const pare_node *node,
                          const struct setting *setting)
{
    const pare_attribute *found = attribute_or_implied(&search->m->scratch, node, setting->name);
    if (!found)
        return false;

    struct binding own = binding_of_attribute(search->m, node, setting->name, found);
    const struct name *variable = setting->test.reference.name;
    return variable ? bind(search, variable, own) : passes_test(search->m, &own, &setting->test);
}

bool match_settings(struct search *search, size_t index, const struct list *settings)
{
    const pare_node *node = search->m->matched[index];
    for (size_t i = 0; i < settings->count; i++) {
        const struct setting *setting = settings->items[i];
        if (!match_setting(search, node, setting))
            return miss(search, index, "\"%s\" differs from the pattern in its attribute %s",
                        pare_node_label(node), setting->name);
    }
    return true;
}
