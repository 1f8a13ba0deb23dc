/* The order in which an embedding program must make its calls. */
#include "built-in.h"

#include <onnxpare/onnxpare.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static int set_up(void **state)
{
    *state = pipeline_without_plugins(".");
    return *state ? 0 : -1;
}

static int tear_down(void **state)
{
    pare_pipeline_free(*state);
    return 0;
}

static void assert_error(pare_error *error, const char *part)
{
    assert_non_null(strstr(pare_error_message(error), part));
    pare_error_free(error);
}

static void an_unfinished_pipeline_does_not_run(void **state)
{
    pare_error *error = NULL;
    assert_null(pare_run_new(*state, &error));
    assert_error(error, "pare_pipeline_finish");
}

static void a_finished_pipeline_does_not_change(void **state)
{
    pare_error *error = NULL;
    assert_int_equal(pare_pipeline_set_distinct_dims(*state, true, NULL), PARE_OK);
    assert_int_equal(pare_pipeline_finish(*state, NULL), PARE_OK);
    assert_int_equal(pare_pipeline_set_distinct_dims(*state, false, &error), PARE_FAILED);
    assert_error(error, "finished");

    char *text = pare_pipeline_text(*state, NULL);
    assert_non_null(strstr(text, "distinct-dims = yes\n"));
    free(text);
}

static void the_first_error_of_a_chain_of_calls_is_kept(void **state)
{
    (void)state;
    pare_error *error = NULL;
    pare_pipeline *pipeline = pare_pipeline_load("./no-such-file.ini", &error);
    assert_null(pare_run_new(pipeline, &error));
    assert_error(error, "no-such-file.ini");
}

static void a_missing_pass_answers_every_question(void **state)
{
    const pare_pass *pass = pare_pipeline_find_pass(*state, "no-such-pass", NULL);
    assert_null(pass);
    assert_false(pare_pass_is_enabled(pass));
    assert_null(pare_pass_option_name(pass, 0));
    assert_int_equal(pare_option_size(pare_pass_options(pass), "max-growth"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_unfinished_pipeline_does_not_run, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_finished_pipeline_does_not_change, set_up, tear_down),
        cmocka_unit_test(the_first_error_of_a_chain_of_calls_is_kept),
        cmocka_unit_test_setup_teardown(a_missing_pass_answers_every_question, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
