/* Reading a graph: use lists, order and scopes, and the questions of query.h. */
#include "ir/ir.h"
#include "sketch.h"
#include "trial.h"

#include <string.h>

static const char values[] =
    "x[N,4] z[M,4] row[4] half[]=0.5 ones[2,2]=1 near[1]=1.000001 none[0]=1";
static const char nodes[] = "a = Neg(x)\n"
                            "b = Abs(a)\n"
                            "c = Add(z, b)\n"
                            "d = Relu(c)\n"
                            "e = Sigmoid(c)\n"
                            "f = Mul(e, e)\n"
                            "y = Loop<body = \"i = Neg(d)\">(_, f)";

static struct arena arena;
static pare_model *model;
static pare_graph *graph;

static int load(void **state)
{
    (void)state;
    model = sketch(&arena, values, nodes, "y");
    graph = pare_model_graph(model);
    return 0;
}

static int unload(void **state)
{
    (void)state;
    pare_model_free(model);
    arena_free(&arena);
    return 0;
}

static pare_value *value(const char *name)
{
    pare_value *found = pare_graph_find_value(graph, name);
    assert_non_null(found);
    return found;
}

static pare_node *node(const char *output)
{
    return pare_value_producer(value(output));
}

static pare_node *inner_node(void)
{
    return pare_first_node(pare_node_subgraph(node("y"), 0));
}

static void every_read_and_every_output_is_a_use(void **state)
{
    (void)state;
    assert_int_equal(pare_value_use_count(value("e")), 2);
    assert_int_equal(pare_value_use_count(value("row")), 0);
    assert_ptr_equal(pare_use_node(pare_first_use(value("d"))), inner_node());
    assert_int_equal(pare_use_index(pare_first_use(value("f"))), 1);
    assert_int_equal(pare_value_use_count(value("y")), 1);
    assert_null(pare_use_node(pare_first_use(value("y"))));
}

static void a_value_is_visible_after_it_and_inside(void **state)
{
    (void)state;
    assert_true(pare_value_is_visible(value("a"), node("b")));
    assert_true(pare_value_is_visible(value("f"), inner_node()));
    assert_false(pare_value_is_visible(value("b"), node("b")));
    assert_false(pare_value_is_visible(value("y"), inner_node()));
    assert_false(pare_value_is_visible(pare_node_output(inner_node(), 0), node("y")));
    assert_null(pare_graph_find_value(graph, "i"));
}

static void the_order_holds_when_many_nodes_are_put_in_one_place(void **state)
{
    (void)state;
    pare_node *last = node("a");
    for (int i = 0; i < 1000; i++) {
        pare_node *added = node_new(graph, last->opcode, 0, 0);
        graph_insert(graph, added, node("b"));
        assert_true(pare_node_precedes(last, added) && pare_node_precedes(added, node("b")));
        last = added;
    }
    assert_int_equal(pare_model_verify(model, NULL), PARE_OK);
}

static void assert_unsound(const char *cause)
{
    pare_error *error = NULL;
    assert_int_equal(pare_model_verify(model, &error), PARE_FAILED);
    assert_non_null(strstr(pare_error_message(error), cause));
    pare_error_free(error);
}

static void the_verifier_finds_a_wrong_order_and_sorting_mends_it(void **state)
{
    (void)state;
    pare_node *moved = node("d");
    graph_unlink(moved);
    graph_insert(graph, moved, NULL);
    assert_unsound("reads \"d\", which is not defined before it");
    assert_true(graph_sort(graph));
    assert_int_equal(pare_model_verify(model, NULL), PARE_OK);
}

static void the_verifier_finds_a_value_out_of_scope_and_a_wrong_count(void **state)
{
    (void)state;
    node_connect(node("y"), 0, pare_node_output(inner_node(), 0));
    assert_unsound("reads \"i\"");
    value("a")->use_count++;
    assert_unsound("the uses of \"a\" are miscounted");
}

static void parents_are_found_by_operator_in_one_graph(void **state)
{
    (void)state;
    assert_ptr_equal(pare_parent(node("c"), 1, "Neg|Abs"), node("b"));
    assert_null(pare_parent(node("c"), 1, "Ab|Absolute|acme::Abs"));
    assert_null(pare_parent(node("c"), 0, "Abs"));
    assert_null(pare_parent(node("c"), 2, "Abs"));
    assert_null(pare_parent(inner_node(), 0, "Relu"));

    pare_node *steps[3];
    assert_ptr_equal(pare_parent_path(node("d"), "Add  Abs@1 Relu|Neg", steps), node("a"));
    assert_ptr_equal(steps[0], node("c"));
    assert_ptr_equal(steps[1], node("b"));
    assert_null(pare_parent_path(node("d"), "Add Abs Neg", NULL));
}

static void children_and_only_users_are_in_the_same_graph(void **state)
{
    (void)state;
    assert_ptr_equal(pare_child(node("c"), "Sigmoid"), node("e"));
    assert_ptr_equal(pare_child(node("c"), "Sigmoid|Relu"), node("d"));
    assert_null(pare_child(node("d"), "Neg"));

    assert_ptr_equal(pare_only_user(value("a")), node("b"));
    assert_null(pare_only_user(value("d")));
    assert_null(pare_only_user(value("e")));
    assert_null(pare_only_user(value("y")));
}

static void nodes_are_safe_to_fuse_when_only_the_last_is_used_elsewhere(void **state)
{
    (void)state;
    assert_true(pare_safe_to_fuse((pare_node *[]){node("a"), node("b"), node("c")}, 3));
    assert_true(pare_safe_to_fuse((pare_node *[]){node("e"), node("f")}, 2));
    assert_false(pare_safe_to_fuse((pare_node *[]){node("c"), node("d")}, 2));
    assert_false(pare_safe_to_fuse((pare_node *[]){node("d"), inner_node()}, 2));
    assert_false(pare_safe_to_fuse((pare_node *[]){node("y"), node("a")}, 2));
    assert_false(pare_safe_to_fuse((pare_node *[]){NULL, node("a")}, 2));
}

static void constants_are_known_by_value_and_rank(void **state)
{
    (void)state;
    double number;
    assert_true(pare_is_constant_of(value("ones"), 1));
    assert_false(pare_is_constant_of(value("near"), 1));
    assert_true(pare_is_constant_near(value("near"), 1));
    assert_false(pare_is_constant_near(value("near"), 1.0001));
    assert_false(pare_is_constant_of(value("none"), 1));
    assert_true(pare_is_constant_of_rank(value("ones"), 2));
    assert_false(pare_is_constant_of_rank(value("x"), 2));
    assert_false(pare_constant_number(value("ones"), &number));
    assert_true(pare_constant_number(value("half"), &number) && number == 0.5);
}

static pare_status ask_of_shapes(pare_match *m, pare_graph *inferred, void *data)
{
    (void)m;
    (void)data;
    graph = inferred;
    assert_true(pare_same_shape(value("x"), value("b")));
    assert_false(pare_same_shape(value("x"), value("z")));
    assert_false(pare_same_shape(value("x"), value("y")));

    assert_true(pare_broadcasts_into(value("row"), value("x")));
    assert_true(pare_broadcasts_into(value("near"), value("x")));
    assert_true(pare_broadcasts_into(value("half"), value("y")));
    assert_false(pare_broadcasts_into(value("near"), value("y")));
    assert_false(pare_broadcasts_into(value("x"), value("row")));
    assert_false(pare_broadcasts_into(value("z"), value("x")));

    int64_t dims[PARE_MAX_RANK];
    assert_true(pare_static_shape(value("row"), dims) && dims[0] == 4);
    assert_false(pare_static_shape(value("x"), dims));
    assert_false(pare_static_shape(value("y"), dims));
    return PARE_OK;
}

static void shapes_are_equal_only_when_that_is_proved(void **state)
{
    (void)state;
    assert_unchanged((struct trial){.values = values, .nodes = nodes, .pass = ask_of_shapes}, NULL);
}

static void axes_are_in_range_and_distinct(void **state)
{
    (void)state;
    int64_t axes[] = {-1, 0, -2};
    assert_true(pare_normalize_axes(axes, 3, 3));
    assert_memory_equal(axes, ((int64_t[]){2, 0, 1}), sizeof axes);
    assert_false(pare_normalize_axes((int64_t[]){-1, 2}, 2, 3));
    assert_false(pare_normalize_axes((int64_t[]){3}, 1, 3));
    assert_false(pare_normalize_axes((int64_t[]){INT64_MIN}, 1, 3));
    assert_false(pare_normalize_axes(axes, 0, PARE_UNKNOWN));
}

static void every_question_takes_null(void **state)
{
    (void)state;
    assert_null(pare_parent(NULL, 0, "Add"));
    assert_null(pare_parent_path(NULL, "Add Mul", NULL));
    assert_null(pare_child(NULL, "Add"));
    assert_null(pare_only_user(NULL));
    assert_false(pare_is_constant_of(NULL, 0) || pare_is_constant_near(NULL, 0));
    assert_false(pare_is_constant_of_rank(NULL, 0) || pare_constant_number(NULL, &(double){0}));
    assert_false(pare_same_shape(NULL, NULL) || pare_broadcasts_into(value("half"), NULL));
    assert_false(pare_static_shape(NULL, (int64_t[PARE_MAX_RANK]){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_read_and_every_output_is_a_use, load, unload),
        cmocka_unit_test_setup_teardown(a_value_is_visible_after_it_and_inside, load, unload),
        cmocka_unit_test_setup_teardown(the_order_holds_when_many_nodes_are_put_in_one_place, load,
                                        unload),
        cmocka_unit_test_setup_teardown(the_verifier_finds_a_wrong_order_and_sorting_mends_it, load,
                                        unload),
        cmocka_unit_test_setup_teardown(the_verifier_finds_a_value_out_of_scope_and_a_wrong_count,
                                        load, unload),
        cmocka_unit_test_setup_teardown(parents_are_found_by_operator_in_one_graph, load, unload),
        cmocka_unit_test_setup_teardown(children_and_only_users_are_in_the_same_graph, load,
                                        unload),
        cmocka_unit_test_setup_teardown(nodes_are_safe_to_fuse_when_only_the_last_is_used_elsewhere,
                                        load, unload),
        cmocka_unit_test_setup_teardown(constants_are_known_by_value_and_rank, load, unload),
        cmocka_unit_test_setup_teardown(shapes_are_equal_only_when_that_is_proved, load, unload),
        cmocka_unit_test_setup_teardown(axes_are_in_range_and_distinct, load, unload),
        cmocka_unit_test_setup_teardown(every_question_takes_null, load, unload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
