/* Transpose(Reshape(x, [..., 3, heads, ...]))[i]
 *     -> Split(Transpose(Reshape(x, [..., 3 * heads, ...])))[i]
 *
 * An axis that a Reshape makes only for each of its places to be picked need not be made. Joined
 * with the axis after it, place i is run i of that axis, and one Split takes them all. The picks
 * are Gathers of one index, or a Split and Squeezes.
 */
#include "support/axes/axis-set.h"
#include "support/axes/fixed-segment.h"
#include "support/axes/permutation.h"
#include "support/graph/draft.h"

enum { MAX_PLACES = 16 };

struct picks {
    int64_t axis;
    int64_t size;
    int64_t found;
    pare_value *results[MAX_PLACES];
};

/* The value that holds the part without its axis; else NULL. */
static pare_value *without_axis(pare_value *piece, const struct fixed_segment *part)
{
    if (pare_value_rank(piece) == pare_value_rank(part->source) - 1)
        return piece;
    const pare_node *squeeze = pare_only_user(piece);
    bool drops_axis = pare_node_is(squeeze, "Squeeze") &&
                      axis_set_of(squeeze, piece) == (axis_set)1 << part->axis;
    return drops_axis ? pare_node_output(squeeze, 0) : NULL;
}

static bool add_pick(struct picks *picks, pare_value *piece, const pare_value *source)
{
    struct fixed_segment part;
    if (!fixed_segment_of(piece, &part) || part.source != source || part.size > MAX_PLACES ||
        part.end != part.start + 1 || (picks->found > 0 && part.axis != picks->axis) ||
        picks->results[part.start] || pare_value_graph(piece) != pare_value_graph(source))
        return false;

    picks->axis = part.axis;
    picks->size = part.size;
    picks->found++;
    picks->results[part.start] = without_axis(piece, &part);
    return picks->results[part.start] != NULL;
}

static bool find_picks(const pare_value *source, struct picks *picks)
{
    for (const pare_use *use = pare_first_use(source); use; use = pare_next_use(use)) {
        const pare_node *user = pare_use_node(use);
        if (!user)
            return false;
        for (size_t i = 0; i < pare_node_output_count(user); i++) {
            if (!add_pick(picks, pare_node_output(user, i), source))
                return false;
        }
    }
    return picks->found >= 2 && picks->found == picks->size;
}

/* The permutation once the axis that comes out at `place` is joined with its successor. */
static struct permutation without_place(const struct permutation *old, int64_t place)
{
    struct permutation rest = {0};
    for (int i = 0; i < old->rank; i++) {
        if (i != place)
            rest.axes[rest.rank++] = old->axes[i] - (old->axes[i] > old->axes[place]);
    }
    return rest;
}

/* Drafts the Reshape with `axis` and its successor joined into one of this size; else NULL. */
static pare_value *draft_joined(pare_match *m, const pare_node *reshape, int axis, int64_t size)
{
    int64_t target[PARE_MAX_RANK];
    int rank = pare_operand_ints(reshape, "shape", target, PARE_MAX_RANK);
    if (rank < axis + 2)
        return NULL;

    target[axis] = size;
    for (int i = axis + 1; i < rank - 1; i++) {
        /* A zero would copy another dim from its new place. */
        if (target[i + 1] == 0)
            return NULL;
        target[i] = target[i + 1];
    }
    pare_value *operands[] = {pare_node_input(reshape, 0),
                              pare_new_ints(m, target, (size_t)rank - 1)};
    pare_node *joined = pare_copy_node(m, reshape, operands, 2, 1);
    return pare_node_output(joined, 0);
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const pare_value *parted = pare_bound(m, "parted");
    struct permutation old;
    struct picks picks = {0};
    if (!permutation_of(pare_root(m), &old) || !find_picks(pare_bound(m, "y"), &picks) ||
        picks.axis >= old.rank)
        return pare_reject(m, "all that happens to the result must be one pick of each place");

    int axis = (int)old.axes[picks.axis];
    int64_t run = 0;
    if (!pare_dim_is_constant(pare_value_dim(parted, axis + 1), &run) || run < 1 || run > INT32_MAX)
        return pare_reject(m, "an axis of fixed size must follow the picked one");
    if (!pare_can_emit(m, "Split", pare_value_dtype(parted)))
        return pare_reject(m, "runtimes have no Split for this type");
    pare_value *joined = draft_joined(m, pare_value_producer(parted), axis, run * picks.size);
    if (!joined)
        return pare_reject(m, "the target must be constant, with no 0 after the picked axis");

    int64_t runs[MAX_PLACES];
    for (int64_t i = 0; i < picks.size; i++)
        runs[i] = run;
    struct permutation rest = without_place(&old, picks.axis);
    pare_node *split = draft_split(m, draft_transpose(m, joined, &rest),
                                   permutation_inverse(&rest).axes[axis], runs, (size_t)picks.size);
    for (int64_t i = 0; i < picks.size; i++)
        pare_replace(m, picks.results[i], pare_node_output(split, (size_t)i));
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "parted = Reshape(_, _)\n"
                         "y = Transpose(parted)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-unbind", "Take queries, keys and values from one tensor with a single Split",
            init);
