#include "eliminate/shape-rebuild/derivation.h"

#include "support/graph/draft.h"

enum { OPSET_WITH_SHAPE_RANGES = 15 };

struct search {
    const struct workshop *workshop;
    const pare_dim *items;
    struct derivation best;
};

int derivation_cost(const struct derivation *derivation)
{
    if (derivation->kind == DERIVATION_NONE)
        return NO_DERIVATION_COST;
    return derivation->new_nodes + feeder_set_size(derivation->kept);
}

/* Of two derivations with one cost, the first stays. */
static void offer(struct search *search, struct derivation derivation)
{
    const struct feeders *feeders = &search->workshop->feeders;
    derivation.rank = search->best.rank;
    derivation.count = search->best.count;
    derivation.kept =
        feeders_needed_for(feeders, derivation.source ? derivation.source : derivation.tensor) |
        feeders_needed_for(feeders, derivation.other);
    if (derivation_cost(&derivation) < derivation_cost(&search->best))
        search->best = derivation;
}

static bool is_int64_of_rank(const pare_value *value, int rank)
{
    return pare_value_dtype(value) == PARE_INT64 && pare_value_rank(value) == rank;
}

static pare_value *find_list(const struct workshop *workshop, const pare_dim *items, int count,
                             int rank)
{
    struct candidates equal = sizes_equal_to(workshop->sizes, items, count);
    for (size_t i = 0; i < equal.count; i++) {
        if (is_int64_of_rank(equal.items[i], rank))
            return equal.items[i];
    }
    return NULL;
}

/* Finds each size among the tensor's axes, where it can just after the one before. */
static bool find_axes(const struct search *search, const pare_value *tensor, int64_t *axes)
{
    int rank = pare_value_rank(tensor);
    for (int i = 0; i < search->best.count; i++) {
        int64_t first_tried = i > 0 ? axes[i - 1] + 1 : 0;
        int tries = 0;
        while (tries < rank && !pare_dim_same(pare_value_dim(tensor, (first_tried + tries) % rank),
                                              search->items[i]))
            tries++;
        if (tries >= rank)
            return false;
        axes[i] = (first_tried + tries) % rank;
    }
    return true;
}

static void offer_tensor(struct search *search, pare_value *tensor)
{
    struct derivation derivation = {.kind = DERIVATION_SHAPE, .tensor = tensor, .new_nodes = 1};
    int count = search->best.count;
    if (!find_axes(search, tensor, derivation.numbers))
        return;

    bool is_range = search->best.rank == 1;
    for (int i = 1; i < count; i++)
        is_range &= derivation.numbers[i] == derivation.numbers[i - 1] + 1;
    int opset = pare_graph_opset(pare_value_graph(tensor), "");
    if (is_range && (count == pare_value_rank(tensor) || opset >= OPSET_WITH_SHAPE_RANGES))
        offer(search, derivation);

    derivation.kind = DERIVATION_GATHERED;
    derivation.source =
        find_list(search->workshop, pare_value_dims(tensor), pare_value_rank(tensor), 1);
    derivation.new_nodes = derivation.source ? 1 : 2;
    offer(search, derivation);
}

/* Where a tensor is computed only for its shape, its operands may have the same sizes. */
static void offer_feeders_operands(struct search *search)
{
    const struct feeders *feeders = &search->workshop->feeders;
    for (int i = feeders->count - 1; i > 0; i--) {
        for (size_t j = 0; j < pare_node_input_count(feeders->nodes[i]) && j < MAX_DERIVED_SIZES;
             j++) {
            pare_value *operand = pare_node_input(feeders->nodes[i], j);
            if (sizes_may_read(search->workshop->sizes, operand))
                offer_tensor(search, operand);
        }
    }
}

static const struct operation {
    const char *op;
    pare_dim (*apply)(pare_dim a, pare_dim b);
} operations[] = {
    {"Add", pare_dim_add},
    {"Sub", pare_dim_sub},
    {"Mul", pare_dim_mul},
};

static pare_dim only_size(const pare_value *value)
{
    pare_dim contents[PARE_MAX_CONTENTS];
    bool is_single = pare_value_dtype(value) == PARE_INT64 && pare_value_rank(value) <= 1 &&
                     pare_value_contents(value, contents) == 1;
    return is_single ? contents[0] : pare_dim_unknown();
}

static void offer_with_number(struct search *search, pare_value *source)
{
    pare_dim wanted = search->items[0];
    pare_dim size = only_size(source);
    struct derivation derivation = {
        .kind = DERIVATION_CALCULATED, .source = source, .new_nodes = 1};
    int64_t *number = &derivation.numbers[0];
    if (pare_dim_is_constant(pare_dim_sub(wanted, size), number) && *number != 0)
        derivation.op = "Add";
    else if (pare_dim_is_constant(pare_dim_floor_div(wanted, size), number) && *number > 1 &&
             pare_dim_same(pare_dim_mul(size, pare_dim_of(*number)), wanted))
        derivation.op = "Mul";
    if (derivation.op)
        offer(search, derivation);
}

static void offer_with_other(struct search *search, pare_value *source, pare_value *other)
{
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        if (pare_dim_same(operations[i].apply(only_size(source), only_size(other)),
                          search->items[0]))
            offer(search,
                  (struct derivation){DERIVATION_CALCULATED, .source = source, .other = other,
                                      .op = operations[i].op, .new_nodes = 1});
    }
}

/* A number broadcasts against a list of one, so only one operand needs the result's rank. */
static void offer_calculations(struct search *search)
{
    int rank = search->best.rank;
    struct candidates singles = sizes_singles(search->workshop->sizes);
    for (size_t i = 0; i < singles.count && derivation_cost(&search->best) > 1; i++) {
        int source_rank = pare_value_rank(singles.items[i]);
        if (source_rank < 0 || source_rank > rank)
            continue;

        offer_with_number(search, singles.items[i]);
        for (size_t j = 0; j < singles.count; j++) {
            int other_rank = pare_value_rank(singles.items[j]);
            if (other_rank == rank || (other_rank == 0 && source_rank == rank))
                offer_with_other(search, singles.items[i], singles.items[j]);
        }
    }
}

struct derivation derivation_find(const struct workshop *workshop, const pare_dim *items, int count,
                                  int rank)
{
    struct search search = {workshop, items, {.rank = rank, .count = count}};
    struct derivation constant = {.kind = DERIVATION_CONSTANT};
    int symbolic = 0;
    while (symbolic < count && pare_dim_is_constant(items[symbolic], &constant.numbers[symbolic]))
        symbolic++;
    if (symbolic == count) {
        offer(&search, constant);
        return search.best;
    }

    pare_value *existing = find_list(workshop, items, count, rank);
    if (existing)
        offer(&search, (struct derivation){DERIVATION_EXISTING, .source = existing});

    struct candidates tensors = sizes_tensors_with(workshop->sizes, items[symbolic]);
    for (size_t i = 0; i < tensors.count && derivation_cost(&search.best) > 0; i++)
        offer_tensor(&search, tensors.items[i]);
    offer_feeders_operands(&search);

    pare_value *other_rank = count == 1 ? find_list(workshop, items, 1, 1 - rank) : NULL;
    if (other_rank)
        offer(&search,
              (struct derivation){DERIVATION_RESHAPED, .source = other_rank, .new_nodes = 1});
    if (count == 1 && workshop->feeders.count > 1)
        offer_calculations(&search);
    return search.best;
}

static pare_value *draft_numbers(pare_match *m, const struct derivation *derivation)
{
    int64_t length = derivation->count;
    return pare_new_constant(m, pare_tensor_from(m, PARE_INT64, derivation->rank, &length,
                                                 PARE_INT64, derivation->numbers));
}

static pare_value *draft_shape(pare_match *m, pare_value *tensor, int64_t start, int64_t end)
{
    pare_node *shape = pare_new_node(m, "Shape", &tensor, 1, 1);
    if (start > 0)
        pare_set_int(shape, "start", start);
    if (end < pare_value_rank(tensor))
        pare_set_int(shape, "end", end);
    return pare_node_output(shape, 0);
}

static pare_value *draft_reshaped(pare_match *m, const struct derivation *derivation)
{
    const int64_t first_axis = 0;
    pare_node *node =
        pare_new_node(m, derivation->rank ? "Unsqueeze" : "Squeeze", &derivation->source, 1, 1);
    pare_set_operand_ints(node, "axes", &first_axis, 1);
    return pare_node_output(node, 0);
}

pare_value *derivation_draft(pare_match *m, const struct derivation *derivation)
{
    pare_value *source = derivation->source;
    switch (derivation->kind) {
    case DERIVATION_CONSTANT:
        return draft_numbers(m, derivation);
    case DERIVATION_RESHAPED:
        return draft_reshaped(m, derivation);
    case DERIVATION_SHAPE:
        return draft_shape(m, derivation->tensor, derivation->numbers[0],
                           derivation->numbers[0] + derivation->count);
    case DERIVATION_GATHERED:
        if (!source)
            source = draft_shape(m, derivation->tensor, 0, pare_value_rank(derivation->tensor));
        return draft_binary(m, "Gather", source, draft_numbers(m, derivation));
    case DERIVATION_CALCULATED:
        return draft_binary(m, derivation->op, source,
                            derivation->other ? derivation->other : draft_numbers(m, derivation));
    default:
        return source;
    }
}
