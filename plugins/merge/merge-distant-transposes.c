/* Transpose(Add(Relu(Transpose(x)), bias)) -> Add(Relu(x), transposed bias)
 *
 * Elementwise operators, Concat, Pad, Slice and some reductions work in any layout. A region of
 * them is rebuilt in the layout of a Transpose on its border, when that leaves fewer Transposes:
 * those on the border cancel or change, and constants are transposed at once.
 */
#include "merge/transposes/layout.h"
#include "merge/transposes/region.h"
#include "support/graph/q-dq.h"

enum { MAX_LAYOUTS = 8 };

/* A region, and the permutation that would take each of its values to the new layout. */
struct plan {
    const struct region *region;
    struct permutation forward;
    struct map moves; /* of struct move, while drafting */
};

struct move {
    const pare_value *from;
    pare_value *to;
};

static bool read_transpose(const struct region *region, const pare_node *node,
                           struct permutation *permutation)
{
    return pare_node_graph(node) == pare_value_graph(region->results.items[0]) &&
           pare_node_output(node, 0) && permutation_of(node, permutation) &&
           permutation->rank == region->rank;
}

/* For an entry made by a Transpose: the permutation from its input to the new layout. */
static bool reroute_entry(const struct plan *plan, const pare_value *entry, struct permutation *to)
{
    struct permutation own;
    if (!read_transpose(plan->region, pare_value_producer(entry), &own))
        return false;
    *to = permutation_then(&own, &plan->forward);
    return true;
}

/* For a use by a Transpose: the permutation from the new layout to its output. */
static bool reroute_exit(const struct plan *plan, const pare_use *use, struct permutation *to)
{
    struct permutation own;
    if (!read_transpose(plan->region, pare_use_node(use), &own))
        return false;
    struct permutation back = permutation_inverse(&plan->forward);
    *to = permutation_then(&back, &own);
    return true;
}

static bool is_single(const pare_value *value)
{
    int rank = pare_value_rank(value);
    return rank >= 0 && pare_dim_is(pare_dim_product(pare_value_dims(value), (size_t)rank), 1);
}

static bool is_only_used_in(const struct region *region, const pare_value *value)
{
    for (const pare_use *use = pare_first_use(value); use; use = pare_next_use(use)) {
        if (!region_has_use(region, use))
            return false;
    }
    return true;
}

/* Transpose got the floats of 8 bits and fewer later than Cast did. */
static bool has_rare_type(const pare_value *value)
{
    pare_dtype dtype = pare_value_dtype(value);
    return !pare_dtype_is_ordinary(dtype) && dtype != PARE_STRING && dtype != PARE_UNDEFINED;
}

static bool is_quantized(const pare_value *value)
{
    for (const pare_use *use = pare_first_use(value); use; use = pare_next_use(use)) {
        if (is_q_or_dq(pare_use_node(use)))
            return true;
    }
    return false;
}

/* Why the region must keep its layout; else NULL. */
static const char *find_obstacle(const struct region *region)
{
    /* No case: this only bounds the work of one sweep. */
    if (region->is_cut_short)
        return "the region has just grown, and waits for the next sweep";

    for (size_t i = 0; i < region->entries.count; i++) {
        const pare_value *entry = region->entries.items[i];
        const pare_node *producer = pare_value_producer(entry);
        int rank = pare_value_rank(entry);
        bool is_weight = pare_value_constant(entry) && rank < region->rank;
        if (rank != region->rank && !is_weight && !is_single(entry))
            return "an operand of another rank is not constant";
        if (pare_value_constant(entry) && !pare_dtype_is_ordinary(pare_value_dtype(entry)))
            return "a constant has a type that cannot be transposed";
        if (has_rare_type(entry))
            return "an operand has a type that a Transpose may not take";
        if (is_q_or_dq(producer))
            return "a DequantizeLinear must stay next to its operator";
        if (pare_node_is(producer, "Transpose") &&
            map_has_pointer(&region->members, pare_node_input(producer, 0)))
            return "a Transpose lies inside the region";
    }
    for (size_t i = 0; i < region->results.count; i++) {
        if (has_rare_type(region->results.items[i]))
            return "a result has a type that a Transpose may not take";
        if (is_quantized(region->results.items[i]))
            return "a QuantizeLinear must stay next to its operator";
    }
    return NULL;
}

/* How many more Transposes there would be at an entry, and after a result. */

static int cost_of_entry(const struct plan *plan, const pare_value *entry)
{
    struct permutation rerouted;
    if (is_single(entry) || pare_value_constant(entry))
        return 0;
    if (!reroute_entry(plan, entry, &rerouted))
        return 1;
    return !permutation_is_identity(&rerouted) - is_only_used_in(plan->region, entry);
}

static int64_t cost_of_result(const struct plan *plan, const pare_value *result)
{
    int64_t cancelled = 0;
    bool needs_old_layout = false;
    for (const pare_use *use = pare_first_use(result); use; use = pare_next_use(use)) {
        struct permutation rerouted;
        if (reroute_exit(plan, use, &rerouted))
            cancelled += permutation_is_identity(&rerouted);
        else if (!region_has_use(plan->region, use))
            needs_old_layout = true;
    }
    return needs_old_layout - cancelled;
}

static int64_t cost_of(const struct plan *plan)
{
    int64_t cost = 0;
    for (size_t i = 0; i < plan->region->entries.count; i++)
        cost += cost_of_entry(plan, plan->region->entries.items[i]);
    for (size_t i = 0; i < plan->region->results.count; i++)
        cost += cost_of_result(plan, plan->region->results.items[i]);
    return cost;
}

static pare_value *transpose_constant(pare_match *m, const struct plan *plan,
                                      const pare_tensor *tensor)
{
    int rank = plan->region->rank;
    int missing = rank - pare_tensor_rank(tensor);
    int64_t dims[PARE_MAX_RANK];
    for (int i = 0; i < rank; i++)
        dims[i] = i < missing ? 1 : pare_tensor_dims(tensor)[i - missing];

    const pare_tensor *widened = pare_tensor_reshape(m, tensor, rank, dims);
    return pare_new_constant(m, pare_tensor_transpose(m, widened, plan->forward.axes));
}

static pare_value *draft_entry(pare_match *m, const struct plan *plan, pare_value *entry)
{
    struct permutation rerouted;
    if (!entry || is_single(entry))
        return entry;
    if (pare_value_constant(entry))
        return transpose_constant(m, plan, pare_value_constant(entry));
    if (reroute_entry(plan, entry, &rerouted))
        return draft_transpose(m, pare_node_input(pare_value_producer(entry), 0), &rerouted);
    return draft_transpose(m, entry, &plan->forward);
}

static bool is_move_of(const void *move, const void *value)
{
    return ((const struct move *)move)->from == value;
}

static pare_value *record_move(pare_match *m, struct plan *plan, const pare_value *from,
                               pare_value *to)
{
    struct move *move = pare_scratch(m, 1, sizeof *move);
    if (move) {
        *move = (struct move){from, to};
        map_add(m, &plan->moves, map_hash_pointer(0, from), move);
    }
    return to;
}

/* A result or an entry in the new layout. An entry is drafted when it is first asked for. */
static pare_value *moved(pare_match *m, struct plan *plan, pare_value *value)
{
    const struct move *move = map_find(&plan->moves, map_hash_pointer(0, value), is_move_of, value);
    return move ? move->to : record_move(m, plan, value, draft_entry(m, plan, value));
}

static void draft_exits(pare_match *m, const struct plan *plan, pare_value *result,
                        pare_value *moved_result)
{
    bool needs_old_layout = false;
    for (const pare_use *use = pare_first_use(result); use; use = pare_next_use(use)) {
        struct permutation rerouted;
        if (reroute_exit(plan, use, &rerouted)) {
            pare_focus(m, pare_use_node(use));
            pare_replace(m, pare_node_output(pare_use_node(use), 0),
                         draft_transpose(m, moved_result, &rerouted));
        } else if (!region_has_use(plan->region, use)) {
            needs_old_layout = true;
        }
    }
    if (needs_old_layout) {
        struct permutation back = permutation_inverse(&plan->forward);
        pare_focus(m, pare_value_producer(result));
        pare_replace(m, result, draft_transpose(m, moved_result, &back));
    }
}

static pare_status carry_out(pare_match *m, struct plan *plan)
{
    for (size_t i = 0; i < plan->region->results.count; i++) {
        pare_value *result = plan->region->results.items[i];
        pare_node *node = pare_value_producer(result);
        size_t count = data_input_count(node);
        pare_focus(m, node);
        /* The entries' drafts must come before the node's. */
        for (size_t j = 0; j < count; j++)
            moved(m, plan, pare_node_input(node, j));

        pare_node *draft = draft_permuted(m, node, &plan->forward);
        for (size_t j = 0; j < count; j++)
            pare_set_input(draft, j, moved(m, plan, pare_node_input(node, j)));
        map_add_pointer(m, plan->region->taken, pare_node_output(draft, 0));
        draft_exits(m, plan, result, record_move(m, plan, result, pare_node_output(draft, 0)));
    }
    return pare_commit(m);
}

struct layouts {
    struct permutation items[MAX_LAYOUTS];
    size_t count;
};

static void add_layout(struct layouts *layouts, struct permutation layout)
{
    for (size_t i = 0; i < layouts->count; i++) {
        if (permutations_equal(&layouts->items[i], &layout))
            return;
    }
    if (layouts->count < MAX_LAYOUTS && !permutation_is_identity(&layout))
        layouts->items[layouts->count++] = layout;
}

/* The layouts in which some Transpose on the border cancels. */
static void list_layouts(const struct region *region, struct layouts *layouts)
{
    struct permutation own;
    for (size_t i = 0; i < region->entries.count; i++) {
        if (read_transpose(region, pare_value_producer(region->entries.items[i]), &own))
            add_layout(layouts, permutation_inverse(&own));
    }
    for (size_t i = 0; i < region->results.count; i++) {
        const pare_use *use = pare_first_use(region->results.items[i]);
        for (; use; use = pare_next_use(use)) {
            if (read_transpose(region, pare_use_node(use), &own))
                add_layout(layouts, own);
        }
    }
}

static pare_status improve(pare_match *m, const struct region *region)
{
    const char *obstacle = find_obstacle(region);
    if (obstacle)
        return pare_reject(m, "%s", obstacle);

    struct layouts layouts = {.count = 0};
    list_layouts(region, &layouts);
    for (size_t i = 0; i < layouts.count; i++) {
        struct plan plan = {.region = region, .forward = layouts.items[i]};
        if (cost_of(&plan) < 0)
            return carry_out(m, &plan);
    }
    return pare_reject(m, "no other layout leaves fewer Transposes");
}

static bool borders_on_transpose(const pare_node *node)
{
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        if (pare_parent(node, i, "Transpose"))
            return true;
    }
    return pare_child(node, "Transpose") != NULL;
}

static pare_status merge(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct map seen = {0};
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        const pare_value *result = pare_node_output(node, 0);
        if (!borders_on_transpose(node) || map_has_pointer(&seen, result) ||
            !suits_any_layout(m, node, pare_value_rank(result)))
            continue;

        struct region region = region_around(m, node, &seen);
        pare_focus(m, node);
        if (region.results.count == 0 || improve(m, &region) == PARE_FAILED)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static pare_status init(pare_registry *r)
{
    return pare_add_graph_pass(r, merge, NULL);
}

PARE_PLUGIN("merge-distant-transposes", "Cancel Transposes across operators that suit any layout",
            init);
