#include "support/piece.h"

#include "support/draft.h"

enum { OPSET_WITH_SHAPE_RANGES = 15 };

struct search {
    const struct workshop *workshop;
    const pare_dim *items;
    struct piece best;
};

int piece_cost(const struct piece *piece)
{
    if (piece->kind == PIECE_NONE)
        return NO_PIECE_COST;
    return piece->new_nodes + cone_part_size(piece->kept);
}

/* Of two pieces with one cost, the first stays. */
static void offer(struct search *search, struct piece piece)
{
    const struct cone *cone = &search->workshop->cone;
    piece.rank = search->best.rank;
    piece.count = search->best.count;
    piece.kept = cone_part_for(cone, piece.source ? piece.source : piece.tensor) |
                 cone_part_for(cone, piece.other);
    if (piece_cost(&piece) < piece_cost(&search->best))
        search->best = piece;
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
    struct piece piece = {.kind = PIECE_SHAPE, .tensor = tensor, .new_nodes = 1};
    int count = search->best.count;
    if (!find_axes(search, tensor, piece.numbers))
        return;

    bool is_range = search->best.rank == 1;
    for (int i = 1; i < count; i++)
        is_range &= piece.numbers[i] == piece.numbers[i - 1] + 1;
    int opset = pare_graph_opset(pare_value_graph(tensor), "");
    if (is_range && (count == pare_value_rank(tensor) || opset >= OPSET_WITH_SHAPE_RANGES))
        offer(search, piece);

    piece.kind = PIECE_GATHERED;
    piece.source = find_list(search->workshop, pare_value_dims(tensor), pare_value_rank(tensor), 1);
    piece.new_nodes = piece.source ? 1 : 2;
    offer(search, piece);
}

/* Where a tensor is computed only for its shape, its operands may have the same sizes. */
static void offer_cone_operands(struct search *search)
{
    const struct cone *cone = &search->workshop->cone;
    for (int i = cone->count - 1; i > 0; i--) {
        for (size_t j = 0; j < pare_node_input_count(cone->nodes[i]) && j < MAX_PIECE; j++) {
            pare_value *operand = pare_node_input(cone->nodes[i], j);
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
    struct piece piece = {.kind = PIECE_CALCULATED, .source = source, .new_nodes = 1};
    int64_t *number = &piece.numbers[0];
    if (pare_dim_is_constant(pare_dim_sub(wanted, size), number) && *number != 0)
        piece.op = "Add";
    else if (pare_dim_is_constant(pare_dim_floor_div(wanted, size), number) && *number > 1 &&
             pare_dim_same(pare_dim_mul(size, pare_dim_of(*number)), wanted))
        piece.op = "Mul";
    if (piece.op)
        offer(search, piece);
}

static void offer_with_other(struct search *search, pare_value *source, pare_value *other)
{
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        if (pare_dim_same(operations[i].apply(only_size(source), only_size(other)),
                          search->items[0]))
            offer(search, (struct piece){PIECE_CALCULATED, .source = source, .other = other,
                                         .op = operations[i].op, .new_nodes = 1});
    }
}

/* A number broadcasts against a list of one, so only one operand needs the result's rank. */
static void offer_calculations(struct search *search)
{
    int rank = search->best.rank;
    struct candidates singles = sizes_singles(search->workshop->sizes);
    for (size_t i = 0; i < singles.count && piece_cost(&search->best) > 1; i++) {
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

struct piece piece_find(const struct workshop *workshop, const pare_dim *items, int count, int rank)
{
    struct search search = {workshop, items, {.rank = rank, .count = count}};
    struct piece constant = {.kind = PIECE_CONSTANT};
    int symbolic = 0;
    while (symbolic < count && pare_dim_is_constant(items[symbolic], &constant.numbers[symbolic]))
        symbolic++;
    if (symbolic == count) {
        offer(&search, constant);
        return search.best;
    }

    pare_value *existing = find_list(workshop, items, count, rank);
    if (existing)
        offer(&search, (struct piece){PIECE_EXISTING, .source = existing});

    struct candidates tensors = sizes_tensors_with(workshop->sizes, items[symbolic]);
    for (size_t i = 0; i < tensors.count && piece_cost(&search.best) > 0; i++)
        offer_tensor(&search, tensors.items[i]);
    offer_cone_operands(&search);

    pare_value *other_rank = count == 1 ? find_list(workshop, items, 1, 1 - rank) : NULL;
    if (other_rank)
        offer(&search, (struct piece){PIECE_RESHAPED, .source = other_rank, .new_nodes = 1});
    if (count == 1 && workshop->cone.count > 1)
        offer_calculations(&search);
    return search.best;
}

static pare_value *draft_numbers(pare_match *m, const struct piece *piece)
{
    int64_t length = piece->count;
    return pare_new_constant(
        m, pare_tensor_from(m, PARE_INT64, piece->rank, &length, PARE_INT64, piece->numbers));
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

static pare_value *draft_reshaped(pare_match *m, const struct piece *piece)
{
    const int64_t first_axis = 0;
    pare_node *node = pare_new_node(m, piece->rank ? "Unsqueeze" : "Squeeze", &piece->source, 1, 1);
    pare_set_operand_ints(node, "axes", &first_axis, 1);
    return pare_node_output(node, 0);
}

pare_value *piece_draft(pare_match *m, const struct piece *piece)
{
    pare_value *source = piece->source;
    switch (piece->kind) {
    case PIECE_CONSTANT:
        return draft_numbers(m, piece);
    case PIECE_RESHAPED:
        return draft_reshaped(m, piece);
    case PIECE_SHAPE:
        return draft_shape(m, piece->tensor, piece->numbers[0], piece->numbers[0] + piece->count);
    case PIECE_GATHERED:
        if (!source)
            source = draft_shape(m, piece->tensor, 0, pare_value_rank(piece->tensor));
        return draft_binary(m, "Gather", source, draft_numbers(m, piece));
    case PIECE_CALCULATED:
        return draft_binary(m, piece->op, source,
                            piece->other ? piece->other : draft_numbers(m, piece));
    default:
        return source;
    }
}
