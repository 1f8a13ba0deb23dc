#include "engine/compare.h"

#include "operator/signature.h"

static bool holds_ints(const pare_attribute *attribute)
{
    return attribute->kind == PARE_ATTRIBUTE_INT || attribute->kind == PARE_ATTRIBUTE_INTS;
}

static bool holds_floats(const pare_attribute *attribute)
{
    return attribute->kind == PARE_ATTRIBUTE_FLOAT || attribute->kind == PARE_ATTRIBUTE_FLOATS;
}

static struct binding binding_of_value(const pare_attribute *attribute)
{
    bool is_integer = attribute->kind == PARE_ATTRIBUTE_INT && attribute->count == 1;
    pare_dim dim = is_integer ? pare_dim_of(attribute->ints[0]) : pare_dim_unknown();
    return (struct binding){.attribute = attribute, .dim = dim};
}

struct binding binding_of_attribute(pare_match *m, const pare_node *node, const char *name,
                                    const pare_attribute *value)
{
    const pare_attribute *usual = attribute_normalized(&m->scratch, node, name, value);
    struct binding binding = {.attribute = value, .is_ambiguous = true};
    if (usual)
        binding = binding_of_value(usual);
    binding.node = node;
    binding.attribute_name = name;
    return binding;
}

struct binding binding_of_dim(pare_match *m, pare_dim dim)
{
    int64_t size;
    struct binding binding = {.dim = dim};
    if (pare_dim_is_constant(dim, &size))
        binding.attribute = attribute_of_ints(&m->scratch, PARE_ATTRIBUTE_INT, &size, 1);
    return binding;
}

static pare_attribute_kind as_floats(pare_attribute_kind kind)
{
    if (kind == PARE_ATTRIBUTE_INT)
        return PARE_ATTRIBUTE_FLOAT;
    return kind == PARE_ATTRIBUTE_INTS ? PARE_ATTRIBUTE_FLOATS : kind;
}

bool kinds_are_comparable(pare_attribute_kind a, pare_attribute_kind b)
{
    return as_floats(a) == as_floats(b);
}

/* A pattern may write a float as an integer. */
static bool attribute_fits(const pare_attribute *found, const pare_attribute *wanted)
{
    bool is_whole_float =
        (wanted->kind == PARE_ATTRIBUTE_INT && found->kind == PARE_ATTRIBUTE_FLOAT) ||
        (wanted->kind == PARE_ATTRIBUTE_INTS && found->kind == PARE_ATTRIBUTE_FLOATS);
    if (!is_whole_float || wanted->count != found->count)
        return attributes_equal(wanted, found);

    for (size_t i = 0; i < wanted->count; i++) {
        if ((double)wanted->ints[i] != found->floats[i])
            return false;
    }
    return true;
}

static bool attributes_differ(const pare_attribute *a, const pare_attribute *b)
{
    return kinds_are_comparable(a->kind, b->kind) && !attribute_fits(a, b) && !attribute_fits(b, a);
}

static double number_at(const pare_attribute *attribute, size_t index)
{
    return holds_ints(attribute) ? (double)attribute->ints[index] : attribute->floats[index];
}

static bool numbers_compare(double left, enum comparison comparison, double right)
{
    switch (comparison) {
    case LESS:
        return left < right;
    case AT_MOST:
        return left <= right;
    case GREATER:
        return left > right;
    case AT_LEAST:
        return left >= right;
    case EQUAL:
        return left == right;
    default:
        return left != right;
    }
}

/* Each element of a list is compared with the one number. */
static bool all_compare(const pare_attribute *left, enum comparison comparison,
                        const pare_attribute *right)
{
    bool is_number = right->kind == PARE_ATTRIBUTE_INT || right->kind == PARE_ATTRIBUTE_FLOAT;
    if (!is_number || right->count != 1 || !(holds_ints(left) || holds_floats(left)))
        return false;

    for (size_t i = 0; i < left->count; i++) {
        if (!numbers_compare(number_at(left, i), comparison, number_at(right, 0)))
            return false;
    }
    return true;
}

static bool dims_compare(pare_dim left, enum comparison comparison, pare_dim right)
{
    switch (comparison) {
    case LESS:
        return pare_dim_less(left, right) == PARE_YES;
    case AT_MOST:
        return pare_dim_at_most(left, right) == PARE_YES;
    case GREATER:
        return pare_dim_less(right, left) == PARE_YES;
    case AT_LEAST:
        return pare_dim_at_most(right, left) == PARE_YES;
    case EQUAL:
        return pare_dim_equal(left, right) == PARE_YES;
    default:
        return pare_dim_equal(left, right) == PARE_NO;
    }
}

static bool compare(const struct binding *left, enum comparison comparison,
                    const struct binding *right)
{
    if (!left->attribute || !right->attribute)
        return dims_compare(left->dim, comparison, right->dim);
    if (comparison == EQUAL)
        return attribute_fits(left->attribute, right->attribute);
    if (left->is_ambiguous || right->is_ambiguous)
        return false;
    if (comparison == UNEQUAL)
        return attributes_differ(left->attribute, right->attribute);
    return all_compare(left->attribute, comparison, right->attribute);
}

bool variables_equal(const struct binding *a, const struct binding *b)
{
    return compare(a, EQUAL, b);
}

static bool compare_with_value(pare_match *m, const struct binding *left,
                               enum comparison comparison, const pare_attribute *value)
{
    struct binding right = binding_of_attribute(m, left->node, left->attribute_name, value);
    return compare(left, comparison, &right);
}

bool means_the_same(pare_match *m, const pare_node *node, const char *name,
                    const pare_attribute *found, const pare_attribute *wanted)
{
    struct binding left = binding_of_attribute(m, node, name, found);
    return compare_with_value(m, &left, EQUAL, wanted);
}

/* `= a|b` asks for one of the values, and `!= a|b` for none. */
bool passes_test(pare_match *m, const struct binding *left, const struct test *test)
{
    size_t passed = 0;
    for (size_t i = 0; i < test->values.count; i++)
        passed += compare_with_value(m, left, test->comparison, test->values.items[i]);
    return test->comparison == EQUAL ? passed > 0 : passed == test->values.count;
}

bool condition_holds(pare_match *m, const struct condition *condition)
{
    const struct test *test = &condition->test;
    struct binding left = m->bindings[condition->variable->index];
    if (!left.is_bound)
        return true;
    if (condition->modulus > 0)
        left = binding_of_dim(m, pare_dim_mod(left.dim, pare_dim_of(condition->modulus)));
    if (test->reference.name) {
        const struct binding *right = &m->bindings[test->reference.name->index];
        return !right->is_bound || compare(&left, test->comparison, right);
    }
    return passes_test(m, &left, test);
}
