/* What a pattern matches, and what it leaves. */
#include "trial.h"

static struct trial silu(const char *nodes, const char *outputs)
{
    return (struct trial){.nodes = nodes,
                          .outputs = outputs,
                          .pattern = "s = Sigmoid(x)\ny = Mul(x, s)",
                          .replacement = "y = acme::SiLU(x)"};
}

static struct trial single(const char *values, const char *nodes, const char *pattern)
{
    return (struct trial){
        .values = values, .nodes = nodes, .pattern = pattern, .replacement = "y = acme::Hit(x)"};
}

static void only_commutative_operators_match_both_ways(void **state)
{
    (void)state;
    assert_gives(silu("y = Mul(x, Sigmoid(x))", "y"), "y = SiLU(x)");
    assert_gives(silu("y = Mul(Sigmoid(x), x)", "y"), "y = SiLU(x)");
    assert_unchanged(single(NULL, "y = Sub(Neg(x), x)", "y = Sub(x, Neg(x))"), NULL);
}

static void a_name_that_is_used_twice_is_one_value(void **state)
{
    (void)state;
    assert_unchanged(silu("y = Mul(z, Sigmoid(x))", "y"), "does not read the value bound to x");
}

static void an_inner_value_may_not_escape(void **state)
{
    (void)state;
    const char *reason = "\"s\" is also used outside the pattern";
    assert_unchanged(silu("s = Sigmoid(x)\ny = Mul(x, s)", "y s"), reason);
    assert_unchanged(silu("s = Sigmoid(x)\ny = Mul(x, s)\nn = Neg(s)", "y n"), reason);
    assert_unchanged(silu("s = Sigmoid(x)\ny = Mul(x, s)\nn = Loop<b = \"i = Neg(s)\">()", "y n"),
                     reason);
}

static void a_shared_value_stays_for_its_other_users(void **state)
{
    (void)state;
    struct trial trial = silu("s = Sigmoid(x)\ny = Mul(x, s)", "y s");
    trial.pattern = "s! = Sigmoid(x)\ny = Mul(x, s)";
    assert_gives(trial, "s = Sigmoid(x); y = SiLU(x)");
}

static void a_match_lies_in_one_graph(void **state)
{
    (void)state;
    assert_gives(silu("y = Loop<b = \"i = Mul(x, Sigmoid(x))\">()", "y"),
                 "y = Loop(){i = SiLU(x)}");
    assert_unchanged(silu("s = Sigmoid(x)\ny = Loop<b = \"i = Mul(x, s)\">()", "y"), NULL);
}

static void operands_must_be_those_listed(void **state)
{
    (void)state;
    assert_unchanged(single(NULL, "y = Clip(x, z)", "y = Clip(x)"), "more operands");
    assert_unchanged(single(NULL, "y = Clip(x, _, z)", "y = Clip(x, low, top)"),
                     "lacks an operand");
    assert_gives(single(NULL, "y = Clip(x, _, z)", "y = Clip(x, low?, top)"), "y = Hit(x)");
    assert_gives(single(NULL, "y = Clip(x, _, _)", "y = Clip(x)"), "y = Hit(x)");
}

static void a_list_takes_the_remaining_operands(void **state)
{
    (void)state;
    struct trial trial = {.pattern = "y = Sum(first, rest...)",
                          .replacement = "y = acme::Turned(rest..., first)"};
    trial.nodes = "y = Sum(x, z, z)";
    assert_gives(trial, "y = Turned(z, z, x)");
    trial.nodes = "y = Sum(x)";
    assert_gives(trial, "y = Turned(x)");
}

static void further_outputs_must_be_unused(void **state)
{
    (void)state;
    struct trial trial = single(NULL, "y, more = Split(x)", "y = Split(x)");
    assert_gives(trial, "y = Hit(x)");
    trial.outputs = "y more";
    assert_unchanged(trial, "the output \"more\" is used");
}

static void a_number_is_exact_and_does_not_broadcast(void **state)
{
    (void)state;
    const char *nodes = "y = Mul(c, x)";
    assert_gives(single("x[N,4] c[4]=0.5", nodes, "y = Mul(x, 0.5)"), "y = Hit(x)");
    assert_unchanged(single("x[N,4] c[]=0.500001", nodes, "y = Mul(x, 0.5)"), "not the constant");
    assert_gives(single("x[N,4] c[]=0.500001", nodes, "y = Mul(x, ~0.5)"), "y = Hit(x)");
    assert_unchanged(single("x[N,4] c[]=0.5001", nodes, "y = Mul(x, ~0.5)"), "not the constant");
    assert_unchanged(single("x[N,4] c[2,4]=0.5", nodes, "y = Mul(x, 0.5)"), NULL);
    assert_unchanged(single("x[N,4] c[1,1,1]=0.5", nodes, "y = Mul(x, 0.5)"), NULL);
}

static void tests_and_attributes_must_hold(void **state)
{
    (void)state;
    const char *nodes = "y = Op<axis = 1>(x)";
    assert_gives(single(NULL, nodes, "y = Op<axis = 1>(x:double|float:rank2)"), "y = Hit(x)");
    assert_unchanged(single(NULL, nodes, "y = Op<axis = 0>(x)"), "attribute axis");
    assert_unchanged(single(NULL, nodes, "y = Op<mode = 1>(x)"), "attribute mode");
    assert_unchanged(single(NULL, nodes, "y = Op(x:const)"), "is not constant");
    assert_unchanged(single(NULL, nodes, "y = Op(x:double)"), "element type");
    assert_unchanged(single(NULL, nodes, "y = Op(x:rank1)"), "rank");
    assert_unchanged(single(NULL, nodes, "y = acme::Op(x)"), NULL);
}

static pare_status insist_on_second_input(pare_match *m, void *data)
{
    (void)data;
    pare_emit(m, "y = acme::Ordered(a, b)");
    if (pare_bound(m, "a") != pare_node_input(pare_root(m), 1))
        return pare_reject(m, "the other way round");
    return pare_commit(m);
}

static void after_a_rejection_the_other_way_round_is_tried(void **state)
{
    (void)state;
    struct trial trial = {
        .nodes = "y = Add(x, z)", .pattern = "y = Add(a, b)", .rule = insist_on_second_input};
    assert_gives(trial, "y = Ordered(z, x)");
}

static pare_status pick_operand(pare_match *m, void *data)
{
    (void)data;
    const pare_node *node = pare_root(m);
    assert_int_equal(pare_attribute_kind_of(pare_node_attribute(node, "at")), PARE_ATTRIBUTE_INT);
    assert_int_equal(pare_attribute_kind_of(NULL), PARE_ATTRIBUTE_UNDEFINED);

    size_t count;
    pare_value *const *rest = pare_bound_list(m, "rest", &count);
    assert_int_equal(count, 2);
    return pare_commit_as(m, rest[pare_node_int(node, "at", 0)]);
}

static void a_rule_reads_a_list_and_an_attribute(void **state)
{
    (void)state;
    struct trial trial = {.nodes = "y = Neg(Pick<at = 1>(x, x, z))",
                          .pattern = "y = Pick(first, rest...)",
                          .rule = pick_operand};
    assert_gives(trial, "y = Neg(z)");
}

static void new_nodes_are_matched_too(void **state)
{
    (void)state;
    struct trial trial = {.nodes = "y = Abs(Abs(Abs(Abs(Abs(x)))))",
                          .pattern = "y = Abs(Abs(x))",
                          .replacement = "y = Abs(x)"};
    assert_gives(trial, "y = Abs(x)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_commutative_operators_match_both_ways),
        cmocka_unit_test(a_name_that_is_used_twice_is_one_value),
        cmocka_unit_test(an_inner_value_may_not_escape),
        cmocka_unit_test(a_shared_value_stays_for_its_other_users),
        cmocka_unit_test(a_match_lies_in_one_graph),
        cmocka_unit_test(operands_must_be_those_listed),
        cmocka_unit_test(a_list_takes_the_remaining_operands),
        cmocka_unit_test(further_outputs_must_be_unused),
        cmocka_unit_test(a_number_is_exact_and_does_not_broadcast),
        cmocka_unit_test(tests_and_attributes_must_hold),
        cmocka_unit_test(after_a_rejection_the_other_way_round_is_tried),
        cmocka_unit_test(a_rule_reads_a_list_and_an_attribute),
        cmocka_unit_test(new_nodes_are_matched_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
