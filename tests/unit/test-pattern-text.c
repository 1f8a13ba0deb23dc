/* What pattern text is refused, and where. */
#include "pattern/pattern.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

struct mistake {
    const char *text;
    const char *place_and_cause; /* the start of it */
};

/* "LINE:COLUMN: CAUSE", or "" for text that is right. With `matched`, it is a replacement. */
static const char *check(struct arena *arena, const char *text, const char *matched)
{
    struct text_error error = {0};
    const struct pattern *pattern = matched ? parse_statements(arena, matched, &error) : NULL;
    const struct pattern *parsed = parse_statements(arena, text, &error);
    if (parsed && (matched ? check_replacement(arena, parsed, pattern, &error)
                           : check_pattern(arena, parsed, &error)))
        return "";
    return arena_printf(arena, "%zu:%zu: %s", error.position.line, error.position.column,
                        error.cause);
}

static void assert_mistakes(const struct mistake *mistakes, size_t count, const char *matched)
{
    struct arena arena = {0};
    for (size_t i = 0; i < count; i++) {
        const char *wanted = mistakes[i].place_and_cause;
        const char *found = check(&arena, mistakes[i].text, matched);
        if (strncmp(found, wanted, strlen(wanted)) != 0)
            fail_msg("`%s` gives `%s`, not `%s`", mistakes[i].text, found, wanted);
    }
    arena_free(&arena);
}

static void bad_syntax_is_pointed_at(void **state)
{
    (void)state;
    static const struct mistake mistakes[] = {
        {"", "1:1: expected a name"},
        {"Relu(x)", "1:5: expected \"=\""},
        {"y = Relu(x", "1:11: expected \",\" or \")\""},
        {"y = Relu(x,)", "1:12: expected a name"},
        {"y = Relu(x) z", "1:13: expected the end of the line"},
        {"\n\r\n  y = Relu(x:cosnt)", "3:14: \"cosnt\" is no test"},
        {"y = Relu(x:rank33)", "1:12: \"rank33\" is no test"},
        {"y = Add(x, ~w)", "1:13: expected a number"},
        {"y = Op(x, [1, 0.5])", "1:11: a list of operands holds only integers"},
        {"y = Op(x, [1 2])", "1:14: expected \",\" or \"]\""},
        {"y = Op<a>(x)", "1:9: expected \"=\""},
        {"y = Op<a = b>(x)", "1:12: expected a number, a \"string\", a [list] or an element type"},
        {"y = Op<a = \"b>(x)", "1:18: expected the closing quote"},
        {"y = Op<a = 9223372036854775808>(x)", "1:12: the integer is too large"},
        {"y = Relu(x)\ny = Abs(y)", "2:1: \"y\" is defined twice"},
        {"y = Relu(a)\na = Abs(x)", "2:1: \"a\" is used before it is defined"},
        {"y = Relu(y)", "1:1: \"y\" is used before it is defined"},
        {"y = Op(x, x...)", "1:11: \"x\" is both a list and a single value"},
    };
    assert_mistakes(mistakes, sizeof mistakes / sizeof *mistakes, NULL);
}

static void a_pattern_holds_only_what_can_be_matched(void **state)
{
    (void)state;
    static const struct mistake mistakes[] = {
        {"y = x", "1:1: expected an operator"},
        {"y... = Split(x)", "1:1: an output cannot be a list"},
        {"y = Op(rest..., x)", "1:8: only the last operand can be a list"},
        {"y = Relu(x!)", "1:10: \"!\" belongs where the name is defined"},
        {"a = Abs(x)\ny = Relu(a?)", "2:10: \"a\" is defined by the pattern"},
        {"y = Op<@x>(x)", "1:8: only a replacement can copy"},
        {"a = Abs(x)\ny = Relu(x)", "1:5: no later line uses this node"},
    };
    assert_mistakes(mistakes, sizeof mistakes / sizeof *mistakes, NULL);
}

static void a_replacement_holds_only_what_can_be_made(void **state)
{
    (void)state;
    static const struct mistake mistakes[] = {
        {"y = Abs(z)", "1:9: \"z\" is not in the pattern"},
        {"y = Abs(x:const)", "1:9: tests belong in the pattern"},
        {"y = Abs(rest)", "1:9: \"rest\" is a list"},
        {"y = Abs(x...)", "1:9: \"x\" is no list"},
        {"y = Abs<@x>(x)", "1:9: \"x\" is not the output of a node"},
        {"y = Abs|Neg(x)", "1:5: a new node has only one operator"},
        {"y, z = x", "1:1: expected one name on each side"},
        {"z = Abs(x)", "1:1: nothing is assigned to the result"},
    };
    assert_mistakes(mistakes, sizeof mistakes / sizeof *mistakes, "y = Op(x, rest...)");
}

static void a_nested_call_comes_before_the_statement_that_holds_it(void **state)
{
    (void)state;
    struct arena arena = {0};
    const struct pattern *pattern = parse_statements(
        &arena, "y = Add | com.acme::Op(x:const:rank2?, Neg(x))", &(struct text_error){0});
    assert_int_equal(pattern->statements.count, 2);
    const struct statement *inner = pattern->statements.items[0];
    const struct statement *root = pattern->statements.items[1];
    assert_string_equal(inner->operators, "Neg");
    assert_string_equal(root->operators, "Add|com.acme::Op");

    const struct term *first = root->inputs.items[0];
    const struct term *second = root->inputs.items[1];
    assert_true(first->is_constant && first->is_optional && first->rank == 2);
    assert_ptr_equal(second->name->definition, inner);
    arena_free(&arena);
}

static const char *nested_calls(struct arena *arena, int count)
{
    const char *text = "x";
    for (int i = 0; i < count; i++)
        text = arena_printf(arena, "Neg(%s)", text);
    return arena_printf(arena, "y = %s", text);
}

static const char *many_names(struct arena *arena, int count)
{
    const char *text = "x";
    for (int i = 2; i < count; i++)
        text = arena_printf(arena, "%s, x%d", text, i);
    return arena_printf(arena, "y = Sum(%s)", text);
}

static void the_limits_are_64_nodes_and_256_names(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_string_equal(check(&arena, nested_calls(&arena, 64), NULL), "");
    assert_non_null(strstr(check(&arena, nested_calls(&arena, 65), NULL), "more than 64 nodes"));
    assert_string_equal(check(&arena, many_names(&arena, 256), NULL), "");
    assert_non_null(strstr(check(&arena, many_names(&arena, 257), NULL), "256 names"));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_syntax_is_pointed_at),
        cmocka_unit_test(a_pattern_holds_only_what_can_be_matched),
        cmocka_unit_test(a_replacement_holds_only_what_can_be_made),
        cmocka_unit_test(a_nested_call_comes_before_the_statement_that_holds_it),
        cmocka_unit_test(the_limits_are_64_nodes_and_256_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
