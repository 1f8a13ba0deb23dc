/* A rewrite happens as a whole or not at all, and the commit keeps the model sound. */
#include "trial.h"

static const char chain[] = "a = Neg(x)\nb = Abs(a)\ny = Relu(b)";

static pare_value *find(pare_graph *graph, const char *name)
{
    pare_value *value = pare_graph_find_value(graph, name);
    assert_non_null(value);
    return value;
}

static struct trial on_chain(pare_graph_fn *pass)
{
    return (struct trial){.nodes = chain, .pass = pass};
}

static struct trial bypass_abs(const char *nodes, const char *outputs)
{
    return (struct trial){
        .nodes = nodes, .outputs = outputs, .pattern = "y = Abs(x)", .replacement = "y = x"};
}

/* A node in a new domain, a constant, an edit and a new name. */
static void draft_much(pare_match *m, pare_graph *graph)
{
    pare_focus(m, pare_value_producer(find(graph, "b")));
    pare_value *inputs[] = {find(graph, "x"), pare_new_scalar(m, PARE_FLOAT, 2)};
    pare_replace(m, find(graph, "b"),
                 pare_node_output(pare_new_node(m, "acme::Op", inputs, 2, 1), 0));
    pare_set_op(pare_edit(m, pare_value_producer(find(graph, "y"))), "Sigmoid");
    assert_int_equal(pare_value_use_count(find(graph, "x")), 1);
    assert_int_equal(pare_graph_node_count(graph), 3);
}

static pare_status draft_and_commit(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    draft_much(m, graph);
    assert_int_equal(pare_commit(m), PARE_OK);
    assert_int_equal(pare_graph_opset(graph, "acme"), 1);
    assert_string_equal(pare_node_name(pare_last_node(graph)), "node_y");
    assert_string_equal(pare_node_name(pare_first_node(graph)), "node_b");
    return PARE_OK;
}

static pare_status draft_and_reject(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    draft_much(m, graph);
    assert_int_equal(pare_reject(m, "second thoughts"), PARE_REJECTED);
    assert_int_equal(pare_commit(m), PARE_REJECTED);
    return PARE_OK;
}

static pare_status draft_and_return(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    draft_much(m, graph);
    return PARE_OK;
}

static pare_status draft_and_fail(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    draft_much(m, graph);
    pare_fail(m, "no way");
    assert_int_equal(pare_commit(m), PARE_FAILED);
    assert_int_equal(pare_graph_node_count(graph), 3);
    assert_string_equal(pare_node_op(pare_last_node(graph)), "Relu");
    return PARE_OK;
}

static void a_commit_hands_names_on_and_removes_what_died(void **state)
{
    (void)state;
    assert_gives(on_chain(draft_and_commit), "b = Op(x, constant); y = Sigmoid(b)");
}

static void a_rewrite_that_is_not_committed_changes_nothing(void **state)
{
    (void)state;
    assert_unchanged(on_chain(draft_and_reject), "second thoughts");
    assert_unchanged(on_chain(draft_and_return), NULL);
}

static void a_failure_sticks_and_changes_nothing(void **state)
{
    (void)state;
    assert_fails(on_chain(draft_and_fail), "no way");
}

static pare_status read_too_early(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    pare_replace(m, find(graph, "a"), find(graph, "y"));
    return pare_commit(m);
}

static pare_status swap_values(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    pare_replace(m, find(graph, "a"), find(graph, "b"));
    pare_replace(m, find(graph, "b"), find(graph, "a"));
    return pare_commit(m);
}

static pare_status feed_itself(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    pare_value *a = find(graph, "a");
    pare_focus(m, pare_value_producer(find(graph, "b")));
    pare_replace(m, a, pare_node_output(pare_new_node(m, "Neg", &a, 1, 1), 0));
    return pare_commit(m);
}

static pare_status add_large_constant(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    void *elements;
    const pare_tensor *tensor = pare_tensor_new(m, PARE_FLOAT, 2, (int64_t[]){70000, 4}, &elements);
    pare_replace(m, find(graph, "a"), pare_new_constant(m, tensor));
    return pare_commit(m);
}

static void a_rewrite_that_would_break_the_model_is_rejected(void **state)
{
    (void)state;
    assert_unchanged(on_chain(read_too_early), "used before it is computed");
    assert_unchanged(on_chain(swap_values), "would replace each other");
    assert_unchanged(on_chain(feed_itself), "would read its own result");
    assert_unchanged(on_chain(add_large_constant), "max-growth");
    assert_unchanged((struct trial){.nodes = chain,
                                    .pattern = "y = Abs(x)",
                                    .replacement = "y = NoSuchOperator(x)"},
                     "opset 17 has no operator NoSuchOperator");
}

static pare_status change_in_place(pare_match *m, void *data)
{
    (void)data;
    pare_set_int(pare_root(m), "axis", 0);
    return pare_commit(m);
}

static pare_status ask_for_unknown_name(pare_match *m, void *data)
{
    (void)data;
    return pare_commit_as(m, pare_bound(m, "w"));
}

static void a_mistake_in_a_rule_fails_the_run(void **state)
{
    (void)state;
    struct trial trial = {.nodes = chain, .pattern = "y = Abs(x)", .rule = change_in_place};
    assert_fails(trial, "is no draft");
    trial.rule = ask_for_unknown_name;
    assert_fails(trial, "no value is bound to \"w\"");
}

static pare_status reuse_rejected_constant(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    pare_value *constant = pare_new_scalar(m, PARE_FLOAT, 2);
    pare_reject(m, "second thoughts");
    pare_replace(m, find(graph, "y"), constant);
    return pare_commit(m);
}

static pare_status forget_to_list_input(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    pare_value *a = find(graph, "a");
    pare_replace(m, a, pare_new_input(m, "fed", pare_value_type(a), NULL));
    return pare_commit(m);
}

static pare_status return_inner_value(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    pare_value *inner = find(pare_node_subgraph(pare_last_node(graph), 0), "i");
    pare_set_graph_outputs(m, graph, &inner, 1);
    return pare_commit(m);
}

static void a_value_that_would_not_be_defined_is_rejected(void **state)
{
    (void)state;
    assert_unchanged(on_chain(reuse_rejected_constant), "drafted for an earlier rewrite");
    assert_unchanged(on_chain(forget_to_list_input), "is in no list of inputs");
    assert_unchanged(
        (struct trial){.nodes = "y = Loop<b = \"i = Neg(x)\">()", .pass = return_inner_value},
        "is not defined in its graph");
}

static pare_status remove_used_constant(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    pare_remove_initializer(m, find(graph, "w"));
    return pare_commit(m);
}

static pare_status erase_name(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    pare_rename_value(m, find(graph, "a"), "");
    return pare_commit(m);
}

static void a_request_that_cannot_be_met_fails_the_run(void **state)
{
    (void)state;
    assert_fails(on_chain(erase_name), "empty name");
    assert_fails((struct trial){.values = "x[4] w[4]=2",
                                .nodes = "y = Add(x, w)",
                                .pass = remove_used_constant},
                 "is still used");
}

static pare_status edit_twice(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    pare_set_input(pare_edit(m, pare_last_node(graph)), 0, find(graph, "z"));
    pare_set_input(pare_edit(m, pare_last_node(graph)), 1, find(graph, "x"));
    return pare_commit(m);
}

static void edits_of_one_node_add_up(void **state)
{
    (void)state;
    assert_gives((struct trial){.nodes = "y = Loop<b = \"i = Neg(x)\">(x, z)", .pass = edit_twice},
                 "y = Loop(z, x){i = Neg(x)}");
}

static pare_status insert_after(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    pare_value *a = find(graph, "a");
    pare_focus(m, pare_value_producer(a));
    pare_value *result = pare_node_output(pare_edit(m, pare_root(m)), 0);
    return pare_commit_as(m, pare_node_output(pare_new_node(m, "Sigmoid", &result, 1, 1), 0));
}

static void a_node_goes_after_a_value_by_an_edit_of_its_producer(void **state)
{
    (void)state;
    assert_gives(on_chain(insert_after), "a_1 = Neg(x); a = Sigmoid(a_1); b = Abs(a); y = Relu(b)");
}

static void uses_in_subgraphs_follow_a_replacement(void **state)
{
    (void)state;
    assert_gives(bypass_abs("a = Abs(x)\ny = Loop<b = \"i = Neg(a)\">(a)", "y"),
                 "y = Loop(x){i = Neg(x)}");
}

static void an_output_hands_its_name_to_an_inner_value(void **state)
{
    (void)state;
    assert_gives(bypass_abs("a = Neg(x)\ny = Abs(a)\nb = Relu(a)", "y b"),
                 "y = Neg(x); b = Relu(y)");
}

static void an_identity_keeps_a_name_that_cannot_be_handed_on(void **state)
{
    (void)state;
    assert_gives(bypass_abs("y = Abs(x)", "y"), "y = Identity(x)");
    assert_gives(bypass_abs("a = Neg(x)\ny = Abs(a)", "a y"), "a = Neg(x); y = Identity(a)");
    assert_gives(bypass_abs("a = Neg(x)\ny = Loop<b = \"i = Abs(a)\">()", "y"),
                 "a = Neg(x); y = Loop(){i = Identity(a)}");
}

static void a_new_name_differs_from_those_that_are_kept(void **state)
{
    (void)state;
    struct trial trial = {.nodes = "Neg = Relu(x)\ny = Sub(Neg, z)",
                          .pattern = "y = Sub(a, b)",
                          .replacement = "t = Neg(b)\ny = Add(a, t)"};
    assert_gives(trial, "Neg = Relu(x); Neg_1 = Neg(z); y = Add(Neg, Neg_1)");
}

static pare_status bypass_first_output(pare_match *m, void *data)
{
    (void)data;
    return pare_commit_as(m, pare_bound(m, "x"));
}

static void a_node_that_stays_for_another_output_is_rewritten_once(void **state)
{
    (void)state;
    struct trial trial = {.nodes = "a, b = Op(x)\ny = Add(a, b)",
                          .pattern = "a, b = Op(x)",
                          .rule = bypass_first_output};
    assert_gives(trial, "a, b = Op(x); y = Add(x, b)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_commit_hands_names_on_and_removes_what_died),
        cmocka_unit_test(a_rewrite_that_is_not_committed_changes_nothing),
        cmocka_unit_test(a_failure_sticks_and_changes_nothing),
        cmocka_unit_test(a_rewrite_that_would_break_the_model_is_rejected),
        cmocka_unit_test(a_mistake_in_a_rule_fails_the_run),
        cmocka_unit_test(a_value_that_would_not_be_defined_is_rejected),
        cmocka_unit_test(a_request_that_cannot_be_met_fails_the_run),
        cmocka_unit_test(edits_of_one_node_add_up),
        cmocka_unit_test(a_node_goes_after_a_value_by_an_edit_of_its_producer),
        cmocka_unit_test(uses_in_subgraphs_follow_a_replacement),
        cmocka_unit_test(an_output_hands_its_name_to_an_inner_value),
        cmocka_unit_test(an_identity_keeps_a_name_that_cannot_be_handed_on),
        cmocka_unit_test(a_new_name_differs_from_those_that_are_kept),
        cmocka_unit_test(a_node_that_stays_for_another_output_is_rewritten_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
