/* The reader of INI lines. */
#include "pipeline/entries.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

struct reading {
    struct arena arena;
    struct list entries;
    pare_error *error;
};

static int set_up(void **state)
{
    *state = calloc(1, sizeof(struct reading));
    return *state ? 0 : -1;
}

static int tear_down(void **state)
{
    struct reading *reading = *state;
    arena_free(&reading->arena);
    pare_error_free(reading->error);
    free(reading);
    return 0;
}

/* Returns the error's message, or "". */
static const char *read_bytes(struct reading *reading, const char *bytes, size_t size)
{
    reading->entries.count = 0;
    pare_error_free(reading->error);
    reading->error = NULL;

    FILE *stream = fmemopen((void *)bytes, size, "r");
    assert_non_null(stream);
    pare_status status =
        entries_read(stream, "a.ini", &reading->arena, &reading->entries, &reading->error);
    fclose(stream);
    assert_int_equal(status == PARE_OK, reading->error == NULL);
    return pare_error_message(reading->error);
}

static const char *read_text(struct reading *reading, const char *text)
{
    return read_bytes(reading, text, strlen(text));
}

/* Such as "1 [s] 2:5 [s]a=b ". */
static const char *summary(struct reading *reading)
{
    const char *text = "";
    for (size_t i = 0; i < reading->entries.count; i++) {
        const struct entry *entry = reading->entries.items[i];
        if (entry->key)
            text = arena_printf(&reading->arena, "%s%zu:%zu [%s]%s=%s ", text, entry->place.line,
                                entry->place.column, entry->section, entry->key, entry->value);
        else
            text = arena_printf(&reading->arena, "%s%zu [%s] ", text, entry->place.line,
                                entry->section);
    }
    return text;
}

static void assert_reads(void **state, const char *text, const char *expected)
{
    assert_string_equal(read_text(*state, text), "");
    assert_string_equal(summary(*state), expected);
}

static void entries_know_their_line_and_column(void **state)
{
    assert_reads(state, "; note\n[s]\n\na = b\nlong=c ; note\n", "2 [s] 4:5 [s]a=b 5:6 [s]long=c ");
}

static void an_empty_section_is_reported(void **state)
{
    assert_reads(state, "[s]\n[t] ; note\n", "1 [s] 2 [t] ");
}

static void an_indented_line_does_not_continue_the_one_before(void **state)
{
    assert_reads(state, "  [s]\na = b\n \tc = d", "1 [s] 2:5 [s]a=b 3:7 [s]c=d ");
}

static void a_byte_order_mark_and_crlf_change_nothing(void **state)
{
    assert_reads(state, "\xEF\xBB\xBF  [s]\r\na = b\r\n", "1 [s] 2:5 [s]a=b ");
}

static void only_values_keep_their_case(void **state)
{
    assert_reads(state, "[ Stage.A ]\nKEY = Value\n", "1 [stage.a] 2:7 [stage.a]key=Value ");
}

static void a_value_may_hold_equals_signs_and_colons(void **state)
{
    assert_reads(state, "[s]\nm = y = a::B(x:const)\n", "1 [s] 2:5 [s]m=y = a::B(x:const) ");
}

static void a_long_section_name_is_not_cut(void **state)
{
    struct reading *reading = *state;
    assert_string_equal(read_text(reading, arena_printf(&reading->arena, "[%0100d]\na=b", 0)), "");
    const struct entry *entry = reading->entries.items[1];
    assert_int_equal(strlen(entry->section), 100);
}

static void the_longest_line_is_read_whole_and_a_longer_one_refused(void **state)
{
    struct reading *reading = *state;
    const char *longest = arena_printf(&reading->arena, "[s]\r\n  a=%0*d\r\n", MAX_LINE - 2, 0);
    assert_string_equal(read_text(reading, longest), "");
    const struct entry *entry = reading->entries.items[1];
    assert_int_equal(strlen(entry->value), MAX_LINE - 2);

    const char *longer = arena_printf(&reading->arena, "[s]\na=%0*d\n", MAX_LINE - 1, 0);
    assert_string_equal(read_text(reading, longer), "a.ini:2: the line is longer than 8192 bytes");
}

static void a_comment_may_be_of_any_length(void **state)
{
    struct reading *reading = *state;
    assert_reads(state, arena_printf(&reading->arena, "# %0500d a=b\n[s]\n", 0), "2 [s] ");
}

static void utf16_is_refused(void **state)
{
    assert_string_equal(read_bytes(*state, "\xFF\xFE[\0s\0]\0", 8),
                        "a.ini:1: a NUL byte; save the pipeline as UTF-8 text");
}

static void the_first_bad_line_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"[s]\nword\n[t\n", "a.ini:2: expected \"key = value\" or a [heading]"},
        {"[s]\n[t\nword\n", "a.ini:2: the heading lacks its \"]\""},
        {"[s] a = b\n", "a.ini:1: text follows the heading; give it a line of its own"},
        {"a = b\n[s]\n", "a.ini:1: a key comes before any heading, such as [pipeline]"},
        {"; x\r[s]\r", "a.ini:1: a carriage return inside a line; end lines with LF or CRLF"},
        {"[s]\na = \"b\n", "a.ini:2: the value lacks its closing quote"},
        {"[s]\na = \"b\" c\n",
         "a.ini:2: text follows the closing quote; write a quote inside quotes as \"\""},
        {"; x\n", "a.ini: the file has no section, such as [pipeline]"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(read_text(*state, cases[i][0]), cases[i][1]);
}

static void quotes_keep_a_value_as_it_is(void **state)
{
    assert_reads(state, "[s]\na = \" b ;\"\"c\" ; \"note\"\n", "1 [s] 2:6 [s]a= b ;\"c ");
    assert_reads(state, "[s]\na = F<b = \"c #d\">(x) # note\n",
                 "1 [s] 2:5 [s]a=F<b = \"c #d\">(x) ");
}

static void a_formatted_value_reads_back(void **state)
{
    static const char *const values[] = {"",    "a;b", "a ;b", "a\t;b",  ";a",    "#a",    " a",
                                         "a ",  "a=b", "[a]",  "a #b",   "\"",    "\"a\"", "a\"b",
                                         "\va", "a%b", "a\\",  "\" ;\"", "a\" #b"};
    struct reading *reading = *state;
    char line[MAX_LINE + 1];
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        assert_true(entry_format(line, "k", values[i]));
        assert_string_equal(read_text(reading, arena_printf(&reading->arena, "[s]\n%s", line)), "");
        assert_string_equal(((const struct entry *)reading->entries.items[1])->value, values[i]);
    }
    assert_false(entry_format(line, "k", "a\nb"));
    assert_false(entry_format(line, "k", arena_printf(&reading->arena, "%0*d", MAX_LINE - 3, 0)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_know_their_line_and_column),
        cmocka_unit_test(an_empty_section_is_reported),
        cmocka_unit_test(an_indented_line_does_not_continue_the_one_before),
        cmocka_unit_test(a_byte_order_mark_and_crlf_change_nothing),
        cmocka_unit_test(only_values_keep_their_case),
        cmocka_unit_test(a_value_may_hold_equals_signs_and_colons),
        cmocka_unit_test(a_long_section_name_is_not_cut),
        cmocka_unit_test(the_longest_line_is_read_whole_and_a_longer_one_refused),
        cmocka_unit_test(a_comment_may_be_of_any_length),
        cmocka_unit_test(utf16_is_refused),
        cmocka_unit_test(the_first_bad_line_is_named),
        cmocka_unit_test(quotes_keep_a_value_as_it_is),
        cmocka_unit_test(a_formatted_value_reads_back),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
