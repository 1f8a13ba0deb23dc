/* Concat(Slice(x, 3, 8), Slice(x, 0, 3)) -> Gather(x, [3, 4, 5, 6, 7, 0, 1, 2])
 *
 * This is how a roll or a circular padding is exported. One Gather copies the data once instead of
 * twice, but a row at a time, so the rows behind the axis must be long enough to pay for that.
 */
#include "support/axes/dims.h"
#include "support/axes/segment.h"
#include "support/graph/draft.h"
#include "support/graph/q-dq.h"
#include "support/graph/readers.h"

enum { MAX_INDICES = 4096, SHORTEST_ROW = 64 };

struct selection {
    pare_value *source;
    int64_t axis;
    int64_t size; /* of that axis in the source */
    int64_t *indices;
    size_t count;
};

/* Adds the indices of an operand that is a constant stretch of the source, or all of it. */
static bool select_operand(struct selection *selection, const pare_value *operand)
{
    int64_t start = 0;
    int64_t length = selection->size;
    struct segment segment;
    if (operand != selection->source &&
        !(segment_of(operand, &segment) && segment.source == selection->source &&
          segment.axis == selection->axis && pare_dim_is_constant(segment.start, &start) &&
          pare_dim_is_constant(segment.length, &length)))
        return false;
    if (length > MAX_INDICES - (int64_t)selection->count || start > selection->size - length)
        return false;

    for (int64_t i = 0; i < length; i++)
        selection->indices[selection->count++] = start + i;
    return true;
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    const pare_node *concat = pare_root(m);
    struct segment first;
    if (!segment_of(pare_node_input(concat, 0), &first) || !works_on_axis(concat, first.axis))
        return pare_reject(m, "the first operand must be a stretch of the joined axis of a value");
    if (!is_only_for(pare_value_producer(pare_node_input(concat, 0)), concat))
        return pare_reject(m, "the node that cuts the first operand has other users");
    if (is_q_or_dq(pare_value_producer(first.source)))
        return pare_reject(m, "a DequantizeLinear must stay next to its operator");
    if (pare_dim_at_most(pare_dim_of(SHORTEST_ROW), stride_of(first.source, first.axis)) !=
        PARE_YES)
        return pare_reject(m, "a Gather of rows shorter than %d elements is slower", SHORTEST_ROW);

    struct selection selection = {.source = first.source, .axis = first.axis};
    if (!pare_dim_is_constant(pare_value_dim(first.source, first.axis), &selection.size))
        return pare_reject(m, "the size of the axis must be constant");
    selection.indices = pare_scratch(m, MAX_INDICES, sizeof *selection.indices);
    if (!selection.indices)
        return PARE_FAILED;
    for (size_t i = 0; i < pare_node_input_count(concat); i++) {
        if (!select_operand(&selection, pare_node_input(concat, i)))
            return pare_reject(m, "all operands must be short constant stretches of one value");
    }

    pare_value *indices = pare_new_ints(m, selection.indices, selection.count);
    return pare_commit_as(m, draft_gather(m, first.source, indices, first.axis));
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Concat", merge, NULL);
}

PARE_PLUGIN("merge-slice-concat", "Turn a Concat of stretches of one value into a Gather", init);
