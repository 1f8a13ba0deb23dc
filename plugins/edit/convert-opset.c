/* Unsqueeze<axes = [0]>(x) in opset 11 -> Unsqueeze(x, [0]) in opset 13, and so on
 *
 * Each node takes the steps (opset/steps.c) that lie between its opset and the target.
 * If one cannot, the run stops and names it. To an older opset the way is another: this pass only
 * sets the limit, which enables the lowerings and lower-opset.
 */
#include "edit/opset/step.h"
#include "edit/opset/versions.h"
#include "support/graph/operator-list.h"

enum { OLDEST_OPSET = 7, NEWEST_OPSET = 29, NEWEST_IN_RUNTIME = 28 };

static int target_of(const pare_match *m)
{
    return (int)pare_option_int(pare_match_options(m), "version");
}

static const char *take_step(struct upgrade *upgrade, const struct step *step)
{
    if (pare_graph_is_sealed(pare_node_graph(upgrade->node)))
        return "it is in a function made by as-function; convert the model before fusing it";
    for (size_t i = 0; i < 3 && step->attributes[i]; i++) {
        const pare_attribute *attribute = pare_node_attribute(upgrade->node, step->attributes[i]);
        if (attribute && pare_attribute_reference(attribute))
            return depends_on_caller;
    }
    return step->apply(upgrade, step);
}

static const char *upgrade_node(pare_match *m, pare_node *node)
{
    struct upgrade upgrade = {.m = m, .node = node, .target = target_of(m)};
    int version = pare_node_opset(node);
    if (version < OLDEST_OPSET)
        return "only opsets from 7 on can be converted";
    if (version > upgrade.target)
        return "its function imports a newer opset than the target";
    if (version < upgrade.target && !pare_node_is_defined(node))
        return "it is not a standard operator of its opset";

    pare_focus(m, node);
    for (const struct step *step = opset_steps; step < opset_steps + opset_step_count; step++) {
        if (step->version <= version || step->version > upgrade.target ||
            !node_is_listed(node, "", step->operators))
            continue;
        const char *problem = take_step(&upgrade, step);
        if (problem)
            return problem;
    }
    return NULL;
}

/* The last opset in which ONNX Runtime has the operator. */
static int last_opset_in_runtime(const pare_node *node)
{
    static const char only_to_21[] =
        "Bernoulli|GlobalLpPool|MaxRoiPool|Multinomial|RandomNormal|RandomNormalLike|"
        "RandomUniform|RandomUniformLike|RoiAlign";
    static const char only_to_27[] =
        "DequantizeLinear|QuantizeLinear|Optional|OptionalGetElement|OptionalHasElement";
    if (node_is_listed(node, "", only_to_21))
        return 21;
    if (node_is_listed(node, "", only_to_27))
        return 27;
    return node_is_listed(node, "", "Swish") ? 24 : NEWEST_OPSET;
}

static void warn_if_runtime_lags(pare_match *m, const pare_node *node)
{
    int last = last_opset_in_runtime(node);
    if (pare_node_opset(node) <= last && target_of(m) > last)
        pare_warn(m, "ONNX Runtime 1.32 runs %s only up to opset %d", pare_node_op(node), last);
}

static pare_status upgrade_graph(pare_graph *graph, void *m)
{
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (*pare_node_domain(node) != '\0' || pare_node_function(node))
            continue;
        const char *problem = upgrade_node(m, node);
        if (problem)
            return pare_fail(m, "cannot convert %s \"%s\" from opset %d to %d: %s",
                             pare_node_op(node), pare_node_label(node), pare_node_opset(node),
                             target_of(m), problem);
        warn_if_runtime_lags(m, node);
    }
    return PARE_OK;
}

static pare_status convert(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    int version = pare_graph_opset(graph, "");
    int target = target_of(m);
    if (version == target)
        return pare_reject(m, "the model has this opset already");
    if (version > target && target < OLDEST_LOWERED_OPSET)
        return pare_fail(
            m, "cannot convert from opset %d to %d: an opset can only be lowered as far as %d",
            version, target, OLDEST_LOWERED_OPSET);
    /* No case: tests/e2e/test_lower_opset.py goes this way throughout. */
    if (version > target)
        return pare_reject(m, "lower-opset takes the model down, after the simplifications");

    if (target > NEWEST_IN_RUNTIME)
        pare_warn(m, "ONNX Runtime 1.32 loads models only up to opset %d", NEWEST_IN_RUNTIME);
    pare_set_opset(m, "", target);
    pare_require_ir_version(m, ir_version_for(target));
    if (pare_walk_model(pare_match_model(m), upgrade_graph, m) != PARE_OK)
        return PARE_FAILED;
    pare_focus_graph(m, graph);
    if (pare_commit(m) == PARE_REJECTED)
        return pare_fail(
            m, "cannot convert the model to opset %d; --explain convert-opset says why", target);
    return PARE_OK;
}

static pare_status configure(pare_registry *r, const pare_options *options, void *data)
{
    (void)data;
    int64_t target = pare_option_int(options, "version");
    if (target < OLDEST_OPSET || target > NEWEST_OPSET)
        return pare_option_error(r, "version", 0, 0, "the opset must be from %d to %d",
                                 OLDEST_OPSET, NEWEST_OPSET);
    pare_limit_opset(r, (int)target);
    return PARE_OK;
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "edit");
    pare_add_option(r, "version", PARE_OPTION_INT, NULL, "The opset to convert to, up to 29");
    pare_add_option(r, "max-growth", PARE_OPTION_SIZE, "0",
                    "No limit: the conversion is asked for");
    pare_on_configure(r, configure, NULL);
    pare_add_model_pass(r, convert, NULL);
    return pare_add_model_pass(r, correct_pooled_sizes, NULL);
}

PARE_PLUGIN("convert-opset", "Change the opset of the standard operators", init);
