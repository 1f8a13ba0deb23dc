/* s = SplitToSequence(x, split)
 * a = SequenceAt(s, 0)           -> a, b = Split(x, sizes)
 * b = SequenceAt(s, 1)
 *
 * This needs the number of parts and their sizes to be known. Where each part is one element
 * without its axis, a SequenceAt is a Gather, at any position. Parts that are joined again along
 * their axis are x.
 */
#include "support/axes/segment.h"
#include "support/graph/draft.h"

static bool is_only_indexed(const pare_value *sequence)
{
    for (const pare_use *use = pare_first_use(sequence); use; use = pare_next_use(use)) {
        const pare_node *user = pare_use_node(use);
        if (!pare_node_is(user, "SequenceAt") || !pare_node_output(user, 0))
            return false;
    }
    return pare_value_use_count(sequence) > 0;
}

/* Returns the number of parts, or PARE_UNKNOWN. The last of equal parts may be shorter. */
static int read_sizes(const pare_node *node, int64_t sizes[MAX_SEGMENTS])
{
    int64_t part = 1;
    const pare_value *split = pare_operand_value(node, "split");
    if (pare_value_rank(split) == 1)
        return pare_operand_ints(node, "split", sizes, MAX_SEGMENTS);
    if (split && (pare_operand_ints(node, "split", &part, 1) != 1 || part < 1))
        return PARE_UNKNOWN;

    int64_t left = 0;
    pare_dim size = pare_value_dim(pare_node_input(node, 0), pare_node_int(node, "axis", 0));
    if (!pare_dim_is_constant(size, &left))
        return PARE_UNKNOWN;

    int count = 0;
    for (; left > 0 && count < MAX_SEGMENTS; left -= part)
        sizes[count++] = left < part ? left : part;
    return left > 0 ? PARE_UNKNOWN : count;
}

static pare_status use_split(pare_match *m, const pare_node *node, const pare_value *sequence)
{
    int64_t sizes[MAX_SEGMENTS];
    int count = read_sizes(node, sizes);
    if (count < 1)
        return pare_reject(m, "the sizes of the parts must be constant");

    int64_t axis = pare_node_int(node, "axis", 0);
    pare_node *split = draft_split(m, pare_node_input(node, 0), axis, sizes, (size_t)count);
    for (const pare_use *use = pare_first_use(sequence); use; use = pare_next_use(use)) {
        int64_t position = 0;
        if (pare_operand_ints(pare_use_node(use), "position", &position, 1) != 1 ||
            position < -count || position >= count)
            return pare_reject(m, "each position must be a constant inside the sequence");

        size_t part = (size_t)(position < 0 ? position + count : position);
        pare_replace(m, pare_node_output(pare_use_node(use), 0), pare_node_output(split, part));
    }
    return pare_commit(m);
}

static pare_status use_gathers(pare_match *m, const pare_node *node, const pare_value *sequence)
{
    pare_value *x = pare_node_input(node, 0);
    int64_t axis = pare_node_int(node, "axis", 0);
    for (const pare_use *use = pare_first_use(sequence); use; use = pare_next_use(use)) {
        pare_node *user = pare_use_node(use);
        pare_value *position = pare_node_input(user, 1);
        if (pare_value_rank(position) != 0)
            return pare_reject(m, "each position must be a scalar");

        pare_focus(m, user);
        pare_replace(m, pare_node_output(user, 0), draft_gather(m, x, position, axis));
    }
    return pare_commit(m);
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    const pare_node *node = pare_root(m);
    const pare_value *sequence = pare_bound(m, "s");
    if (!is_only_indexed(sequence))
        return pare_reject(m, "every user of the sequence must be a SequenceAt");
    if (pare_node_int(node, "keepdims", 1))
        return use_split(m, node, sequence);
    if (pare_bound(m, "split"))
        return pare_reject(m, "runtimes disagree on whether keepdims counts beside `split`");
    return use_gathers(m, node, sequence);
}

static pare_status eliminate_round_trip(pare_match *m, void *data)
{
    (void)data;
    const pare_node *node = pare_bound_node(m, "s");
    bool drops_axis = !pare_node_int(node, "keepdims", 1);
    bool adds_axis = pare_node_int(pare_root(m), "new_axis", 0) != 0;
    if (drops_axis != adds_axis || (drops_axis && pare_bound(m, "split")))
        return pare_reject(m, "the result may have another rank");

    int64_t axis = pare_node_int(pare_root(m), "axis", 0);
    if (!pare_normalize_axes(&axis, 1, pare_value_rank(pare_bound(m, "x"))) ||
        !works_on_axis(node, axis))
        return pare_reject(m, "the parts must be joined along the axis that was split");
    return pare_commit_as(m, pare_bound(m, "x"));
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r,
                  "s! = SplitToSequence(x, split?)\n"
                  "y = ConcatFromSequence(s)",
                  eliminate_round_trip, NULL);
    return pare_add_rule(r, "s = SplitToSequence(x, split?)", eliminate, NULL);
}

PARE_PLUGIN("eliminate-split-to-sequence", "Take the parts of a tensor without a sequence", init);
