/* Arenas, lists, tables and errors. */
#include "base/error.h"
#include "base/list.h"
#include "base/table.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static void allocations_are_zeroed_aligned_and_apart(void **state)
{
    (void)state;
    struct arena arena = {0};
    static const size_t sizes[] = {0, 1, 7, 8, 9, 5000, 16384, 16385, 3, 2000000, 16000, 1};
    enum { COUNT = sizeof sizes / sizeof *sizes };
    for (int round = 0; round < 2; round++) {
        unsigned char *blocks[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            blocks[i] = arena_alloc(&arena, sizes[i]);
            assert_non_null(blocks[i]);
            assert_int_equal((uintptr_t)blocks[i] % 8, 0);
            for (size_t j = 0; j < sizes[i]; j++)
                assert_int_equal(blocks[i][j], 0);
            memset(blocks[i], (int)i + 1, sizes[i]);
        }
        for (size_t i = 1; i < COUNT; i++) {
            assert_int_equal(blocks[i][0], i + 1);
            assert_int_equal(blocks[i][sizes[i] - 1], i + 1);
        }
        arena_reset(&arena);
    }
    assert_false(arena.failed);
    arena_free(&arena);
}

static void a_size_that_overflows_fails_the_arena_for_good(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_null(arena_array(&arena, SIZE_MAX / 4 + 1, 4));
    assert_null(arena_alloc(&arena, SIZE_MAX - 3));
    arena_reset(&arena);
    assert_true(arena.failed);
    arena_free(&arena);
}

static void texts_are_copied_and_ended(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_string_equal(arena_text_n(&arena, "abcdef", 3), "abc");
    assert_string_equal(arena_text(&arena, ""), "");
    assert_string_equal(arena_printf(&arena, "%s-%d", "a", 12), "a-12");
    assert_int_equal(strlen(arena_printf(&arena, "%100000d", 1)), 100000);
    arena_free(&arena);
}

static void assert_list(const struct list *list, const char *letters)
{
    assert_int_equal(list->count, strlen(letters));
    for (size_t i = 0; i < list->count; i++)
        assert_int_equal(*(const char *)list->items[i], letters[i]);
}

static void a_list_keeps_its_order(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct list list = {0};
    char letters[] = "abcdefgh";
    assert_null(list_pop(&list));
    assert_false(list_push(&list, &arena, NULL));
    for (size_t i = 0; i < 6; i++)
        assert_true(list_push(&list, &arena, &letters[i]));
    assert_true(list_insert(&list, &arena, 0, &letters[6]));
    assert_true(list_insert(&list, &arena, 7, &letters[7]));
    assert_list(&list, "gabcdefh");

    list_remove(&list, 1);
    list_discard(&list, &letters[3]);
    list_discard(&list, &letters[3]);
    assert_ptr_equal(list_pop(&list), &letters[7]);
    assert_list(&list, "gbcef");
    assert_int_equal(list_index(&list, &letters[2]), 2);
    assert_int_equal(list_index(&list, &letters[0]), list.count);
    arena_free(&arena);
}

static bool is_same(const void *item, const void *key)
{
    return item == key;
}

/* Few hashes, from both ends of the table, so that runs of items are long and wrap round. */
static uint64_t poor_hash(size_t index)
{
    return (uint64_t)(index % 7) - 3;
}

static void a_table_agrees_with_an_array_of_flags(void **state)
{
    (void)state;
    enum { COUNT = 100 };
    bool is_in[COUNT] = {false};
    struct table table = {0};
    size_t count = 0;
    table_remove(&table, 0, is_in);
    for (uint64_t step = 0; step < 2000; step++) {
        size_t index = hash_number(0, step) % COUNT;
        if (is_in[index])
            table_remove(&table, poor_hash(index), &is_in[index]);
        else
            assert_true(table_add(&table, poor_hash(index), &is_in[index]));
        is_in[index] = !is_in[index];
        count = is_in[index] ? count + 1 : count - 1;

        assert_int_equal(table.count, count);
        for (size_t i = 0; i < COUNT; i++)
            assert_ptr_equal(table_find(&table, poor_hash(i), is_same, &is_in[i]),
                             is_in[i] ? &is_in[i] : NULL);
    }
    table_free(&table);
}

static void a_hash_depends_on_every_byte_and_on_the_length(void **state)
{
    (void)state;
    char bytes[20] = {0};
    uint64_t of_zeros = hash_bytes(0, bytes, sizeof bytes);
    for (size_t i = 0; i < sizeof bytes; i++) {
        assert_int_not_equal(hash_bytes(0, bytes, i), of_zeros);
        bytes[i] = 1;
        assert_int_not_equal(hash_bytes(0, bytes, sizeof bytes), of_zeros);
        bytes[i] = 0;
    }
}

static void the_first_error_stays(void **state)
{
    (void)state;
    pare_error *error = NULL;
    assert_int_equal(error_set(NULL, "unheard"), PARE_FAILED);
    assert_int_equal(error_set(&error, "first %d", 1), PARE_FAILED);
    error_set(&error, "second");
    error_no_memory(&error);
    assert_string_equal(pare_error_message(error), "first 1");
    pare_error_free(error);
}

static void slips_are_counted_whatever_the_case(void **state)
{
    (void)state;
    assert_int_equal(pare_name_distance("Fuse-Gelu", "fuse-gelu"), 0);
    assert_int_equal(pare_name_distance("fuse-convbn", "fuse-conv-bn"), 1);
    assert_int_equal(pare_name_distance("fsue-gleu", "fuse-gelu"), 2);
    assert_int_equal(pare_name_distance("fold", "merge"), SIZE_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_are_zeroed_aligned_and_apart),
        cmocka_unit_test(a_size_that_overflows_fails_the_arena_for_good),
        cmocka_unit_test(texts_are_copied_and_ended),
        cmocka_unit_test(a_list_keeps_its_order),
        cmocka_unit_test(a_table_agrees_with_an_array_of_flags),
        cmocka_unit_test(a_hash_depends_on_every_byte_and_on_the_length),
        cmocka_unit_test(the_first_error_stays),
        cmocka_unit_test(slips_are_counted_whatever_the_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
