/* Slice(Slice(x)) -> Slice(x)
 *
 * Bounds on different axes are listed side by side. Where some are computed, that takes a Concat,
 * which is worth it for one: a Slice copies data, and the Concat only joins a few numbers.
 * Constant bounds on one axis are composed. A Slice with several users, all such Slices, is merged
 * into each of them.
 */
#include "support/axes/slice.h"
#include "support/graph/draft.h"

enum { STARTS_INPUT = 1, ENDS_INPUT = 2 };

/* Constant bounds that go forward from a start that counts from the front. */
struct stretch {
    int64_t start;
    int64_t end; /* counts from the back if negative */
    int64_t step;
};

static int64_t from_front(int64_t index, int64_t size)
{
    if (index >= 0)
        return index;
    return index + size > 0 ? index + size : 0;
}

static bool read_stretch(const struct slice *slice, int i, const pare_value *input,
                         struct stretch *stretch)
{
    stretch->step = slice->steps[i];
    if (!pare_dim_is_constant(slice->starts[i], &stretch->start) ||
        !pare_dim_is_constant(slice->ends[i], &stretch->end))
        return false;

    int64_t size = 0;
    if (pare_dim_is_constant(pare_value_dim(input, slice->axes[i]), &size) && size >= 0) {
        stretch->start = from_front(stretch->start, size);
        stretch->end = from_front(stretch->end, size);
    }
    /* These limits keep the arithmetic below from overflowing. */
    return stretch->step > 0 && stretch->step < INT32_MAX && stretch->start >= 0 &&
           stretch->start < INT32_MAX && stretch->end > INT32_MIN;
}

static bool compose_ends(struct stretch first, struct stretch second, int64_t *end)
{
    if (second.end < 0) {
        *end = first.end < 0 ? first.end + second.end : second.end;
        return first.step == 1 && (first.end < 0 || first.end == INT64_MAX);
    }

    int64_t reach = INT64_MAX;
    if (second.end <= (INT64_MAX - first.start) / first.step)
        reach = first.start + second.end * first.step;
    *end = first.end < reach ? first.end : reach;
    return first.end >= 0 || reach == INT64_MAX;
}

/* Adds the outer Slice's entries to `both`, which starts as the inner one's. */
static bool combine(struct slice *both, const pare_node *inner, const pare_node *outer,
                    const struct slice *added)
{
    for (int j = 0; j < added->count; j++) {
        int i = 0;
        while (i < both->count && both->axes[i] != added->axes[j])
            i++;
        if (i == both->count) {
            both->count++;
            both->axes[i] = added->axes[j];
            both->steps[i] = added->steps[j];
            both->starts[i] = added->starts[j];
            both->ends[i] = added->ends[j];
            continue;
        }

        struct stretch first;
        struct stretch second;
        int64_t end = 0;
        if (!read_stretch(both, i, pare_node_input(inner, 0), &first) ||
            !read_stretch(added, j, pare_node_input(outer, 0), &second) ||
            !compose_ends(first, second, &end))
            return false;
        both->starts[i] = pare_dim_of(first.start + second.start * first.step);
        both->ends[i] = pare_dim_of(end);
        both->steps[i] = first.step * second.step;
    }
    return true;
}

static bool read_constants(const pare_dim *dims, int count, int64_t *numbers)
{
    for (int i = 0; i < count; i++) {
        if (!pare_dim_is_constant(dims[i], &numbers[i]))
            return false;
    }
    return true;
}

/* The starts or the ends of both Slices in one list; NULL unless they are int64. */
static pare_value *join_bounds(pare_match *m, const pare_node *inner, const pare_node *outer,
                               size_t input)
{
    pare_value *lists[] = {pare_node_input(inner, input), pare_node_input(outer, input)};
    if (pare_value_dtype(lists[0]) != PARE_INT64 || pare_value_dtype(lists[1]) != PARE_INT64)
        return NULL;

    return draft_concat(m, lists, 2, 0);
}

static void set_axes_and_steps(pare_node *draft, const struct slice *slice)
{
    pare_set_operand_ints(draft, "axes", slice->axes, (size_t)slice->count);
    for (int i = 0; i < slice->count; i++) {
        if (slice->steps[i] != 1) {
            pare_set_operand_ints(draft, "steps", slice->steps, (size_t)slice->count);
            return;
        }
    }
}

/* Drafts `outer` anew on the input of `inner`, or rejects. */
static pare_status draft_merged(pare_match *m, const pare_node *inner, pare_node *outer)
{
    struct slice both;
    struct slice added;
    if (!slice_read(inner, &both) || !slice_read(outer, &added))
        return pare_reject(m, "every user must be a Slice, with known axes and steps");

    int side_by_side = both.count + added.count;
    if (!combine(&both, inner, outer, &added))
        return pare_reject(m, "the bounds on an axis that both Slices have cannot be composed");

    int64_t starts[PARE_MAX_RANK];
    int64_t ends[PARE_MAX_RANK];
    bool has_starts = read_constants(both.starts, both.count, starts);
    bool has_ends = read_constants(both.ends, both.count, ends);
    bool may_join = both.count == side_by_side && pare_only_user(pare_node_output(inner, 0));
    if (has_starts + has_ends < (may_join ? 1 : 2))
        return pare_reject(m, "joining the computed bounds would add nodes");

    pare_focus(m, outer);
    pare_value *operands[] = {
        pare_node_input(inner, 0),
        has_starts ? NULL : join_bounds(m, inner, outer, STARTS_INPUT),
        has_ends ? NULL : join_bounds(m, inner, outer, ENDS_INPUT),
    };
    if ((!has_starts && !operands[STARTS_INPUT]) || (!has_ends && !operands[ENDS_INPUT]))
        return pare_reject(m, "computed bounds must be int64");

    pare_node *draft = pare_edit(m, outer);
    pare_set_inputs(draft, operands, 3);
    if (has_starts)
        pare_set_operand_ints(draft, "starts", starts, (size_t)both.count);
    if (has_ends)
        pare_set_operand_ints(draft, "ends", ends, (size_t)both.count);
    set_axes_and_steps(draft, &both);
    return PARE_OK;
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    const pare_node *inner = pare_root(m);
    const pare_use *first = pare_first_use(pare_node_output(inner, 0));
    if (!first)
        return pare_reject(m, "the Slice is not used");

    for (const pare_use *use = first; use; use = pare_next_use(use)) {
        pare_node *user = pare_use_node(use);
        if (pare_use_index(use) != 0 || pare_node_graph(user) != pare_node_graph(inner))
            return pare_reject(m, "every user must be a Slice of it, in the same graph");
        pare_status status = draft_merged(m, inner, user);
        if (status != PARE_OK)
            return status;
    }
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Slice", merge, NULL);
}

PARE_PLUGIN("merge-slices", "Join Slices in a row", init);
