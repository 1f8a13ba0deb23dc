/* Unsqueeze(x, [0]) in opset 13 -> Unsqueeze<axes = [0]>(x) in opset 11, and so on
 *
 * This is the way down for convert-opset. It runs after the simplifications, when axes and sizes
 * are constant and the newer operators have been lowered. Each node undoes the changes that lie
 * between its opset and the target. If one cannot, the run stops and names it.
 */
#include "edit/downgrade/change.h"
#include "edit/opset/versions.h"
#include "support/graph/calls.h"
#include "support/graph/operator-list.h"

static bool concerns(const struct change *change, struct downgrade *d)
{
    if (change->version > pare_node_opset(d->node) || change->version <= d->target ||
        !node_is_listed(d->node, "", change->operators))
        return false;
    pare_dtype dtype = pare_value_dtype(pare_node_input(d->node, 0));
    return change->dtypes == 0 ||
           ((unsigned)dtype < 64 && (change->dtypes & PARE_DTYPE_BIT(dtype)));
}

static const char *undo_changes(struct downgrade *d)
{
    for (const struct change *change = opset_changes; change->operators; change++) {
        if (!concerns(change, d))
            continue;
        /* No case: the run then fails. */
        if (pare_node_is_opaque(d->node) && is_in_function(d->node))
            return "it depends on what its function's caller gives";
        const char *problem = change->undo(d, change);
        if (problem)
            return problem;
    }
    return NULL;
}

static const char *downgrade_node(pare_match *m, pare_node *node)
{
    struct downgrade d = {.m = m, .node = node, .target = pare_opset_limit(m)};
    /* No case: the run then fails. */
    if (!pare_node_is_defined(node))
        return "it is not a standard operator of its opset";

    pare_focus(m, node);
    /* No case: the run then fails. */
    if (pare_node_is_lacked(node) && !pare_node_is_defined(edited(&d)))
        return "that opset has no such operator, and it could not be spelled out";
    const char *problem = check_value_types(&d);
    return problem ? problem : undo_changes(&d);
}

static pare_status downgrade_graph(pare_graph *graph, void *m)
{
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (*pare_node_domain(node) != '\0' || pare_node_function(node))
            continue;
        const char *problem = downgrade_node(m, node);
        if (problem)
            return pare_fail(m, "cannot convert %s \"%s\" from opset %d to %d: %s",
                             pare_node_op(node), pare_node_label(node), pare_node_opset(node),
                             pare_opset_limit(m), problem);
    }
    return PARE_OK;
}

/* Functions that are left may have overloads and other parts of a later IR version. */
static void lower_ir_version(pare_match *m, pare_graph *graph)
{
    pare_model *model = pare_match_model(m);
    const int64_t needs[] = {ir_version_for(pare_opset_limit(m)), ir_version_of_types(model),
                             ir_version_for_ml(pare_graph_opset(graph, "ai.onnx.ml"))};
    int64_t version = 0;
    for (size_t i = 0; i < sizeof needs / sizeof *needs; i++)
        version = needs[i] > version ? needs[i] : version;
    if (pare_model_function_count(model) == 0)
        pare_lower_ir_version(m, version);
}

static pare_status convert(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    int target = pare_opset_limit(m);
    if (target == 0 || pare_graph_opset(graph, "") <= target)
        return pare_reject(m, "no older opset is asked for");
    if (target < OLDEST_LOWERED_OPSET)
        return pare_fail(m, "an opset can only be lowered as far as %d", OLDEST_LOWERED_OPSET);

    pare_set_opset(m, "", target);
    lower_ir_version(m, graph);
    if (pare_walk_model(pare_match_model(m), downgrade_graph, m) != PARE_OK)
        return PARE_FAILED;
    pare_focus_graph(m, graph);
    if (pare_commit(m) == PARE_REJECTED)
        return pare_fail(m, "cannot convert the model to opset %d; --explain lower-opset says why",
                         target);
    return PARE_OK;
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "convert");
    pare_add_option(r, "max-growth", PARE_OPTION_SIZE, "0",
                    "No limit: the conversion is asked for");
    return pare_add_model_pass(r, convert, NULL);
}

PARE_PLUGIN("lower-opset", "Lower the opset to the one that convert-opset asks for", init);
