/* Concat(Unsqueeze(Gather(Shape(x), 0)), Unsqueeze(Gather(Shape(x), 1))) -> Shape(x)
 *
 * Inference knows which sizes a list holds, so any other way to get those sizes will do. The
 * list is cut into the cheapest derivations: constants, lists that exist, parts of a Shape, or one
 * step of arithmetic. They replace it when that frees more nodes than it adds.
 */
#include "eliminate/shape-rebuild/derivation.h"
#include "support/graph/draft.h"

/* Before this opset, int64 arithmetic and broadcasting took other forms. */
enum { FIRST_OPSET = 7 };

struct plan {
    int count;
    struct derivation derivations[MAX_DERIVED_SIZES];
};

static int plan_cost(const struct plan *plan)
{
    struct derivation whole = {.kind = DERIVATION_EXISTING, .new_nodes = plan->count > 1};
    for (int i = 0; i < plan->count; i++) {
        if (plan->derivations[i].kind == DERIVATION_NONE)
            return NO_DERIVATION_COST;
        whole.new_nodes += plan->derivations[i].new_nodes;
        whole.kept |= plan->derivations[i].kept;
    }
    return derivation_cost(&whole);
}

/* plans[end] is the cheapest way to get the sizes before `end`. */
static struct plan cheapest_plan(const struct workshop *workshop, const struct size_list *wanted,
                                 int rank)
{
    struct plan plans[MAX_DERIVED_SIZES + 1];
    plans[0].count = 0;
    for (int end = 1; end <= wanted->count; end++) {
        for (int start = 0; start < end; start++) {
            struct plan plan = plans[start];
            plan.derivations[plan.count++] =
                derivation_find(workshop, &wanted->items[start], end - start, rank);
            if (start == 0 || plan_cost(&plan) < plan_cost(&plans[end]))
                plans[end] = plan;
        }
    }
    return plans[wanted->count];
}

static bool is_earlier(const pare_value *a, const pare_value *b)
{
    const pare_node *first = pare_value_producer(a);
    const pare_node *second = pare_value_producer(b);
    return second && (!first || pare_node_precedes(first, second));
}

/* At equal cost, a size is still better read from an earlier tensor, or with no whole Shape in
 * between: that Shape goes with its last reader, and then stands in no fusion's way. */
static bool frees_a_shape(const pare_node *root, const struct plan *plan)
{
    const struct derivation *derivation = &plan->derivations[0];
    bool is_shape = pare_node_is(root, "Shape");
    const pare_node *shape = is_shape ? root : pare_parent(root, 0, "Shape");
    const pare_value *tensor = pare_node_input(shape, 0);
    if (!shape || plan->count > 1 || !derivation->tensor)
        return false;
    if (derivation->kind == DERIVATION_SHAPE && !is_shape && derivation->tensor == tensor)
        return true;

    const pare_node *existing = pare_value_producer(derivation->source);
    bool reads_tensor = !existing || pare_node_input(existing, 0) == derivation->tensor;
    return reads_tensor && is_earlier(derivation->tensor, tensor);
}

static pare_value *draft_plan(pare_match *m, const struct plan *plan)
{
    pare_value *parts[MAX_DERIVED_SIZES] = {NULL};
    for (int i = 0; i < plan->count; i++)
        parts[i] = derivation_draft(m, &plan->derivations[i]);
    return plan->count == 1 ? parts[0] : draft_concat(m, parts, (size_t)plan->count, 0);
}

static void rebuild(pare_match *m, const struct sizes *sizes, const struct size_list *wanted)
{
    pare_node *root = pare_root(m);
    const pare_value *result = pare_node_output(root, 0);
    int rank = pare_value_rank(result);
    if (pare_value_dtype(result) != PARE_INT64 || rank < 0 || rank > 1 ||
        wanted->count > MAX_DERIVED_SIZES ||
        pare_graph_opset(pare_node_graph(root), "") < FIRST_OPSET)
        return;

    struct workshop workshop = {.m = m, .sizes = sizes};
    feeders_find(&workshop.feeders, root);
    struct plan plan = cheapest_plan(&workshop, wanted, rank);
    int gain = workshop.feeders.count - plan_cost(&plan);
    if (gain > 0 || (gain == 0 && frees_a_shape(root, &plan)))
        pare_commit_as(m, draft_plan(m, &plan));
    else
        pare_reject(m, "no way to get these sizes takes fewer nodes");
}

static pare_status run(pare_match *m, pare_graph *graph, void *data)
{
    (void)graph;
    (void)data;
    return sizes_walk(m, rebuild);
}

static pare_status init(pare_registry *r)
{
    return pare_add_model_pass(r, run, NULL);
}

PARE_PLUGIN("eliminate-shape-rebuild", "Compute each list of sizes with the fewest nodes", init);
