/* Slice(Concat(a, b))    -> a
 * Split(Concat(a, b))    -> a, b
 * Slice(Concat(a, b))    -> Slice(a)
 * Slice(Concat(a, b, c)) -> Concat(a, b)
 *
 * A segment along the joined axis that starts where an operand does, and is as long, is that
 * operand. Any other one is made of the operands that it overlaps. If the Concat is only cut up
 * again, as in a row of assignments to slices, reading those operands lets it go.
 */
#include "support/axes/draft-moves.h"
#include "support/axes/fixed-segment.h"
#include "support/axes/segment.h"
#include "support/graph/draft.h"
#include "support/graph/readers.h"
#include "support/graph/value-list.h"

static pare_value *operand_at(const pare_node *concat, const struct segment *segment)
{
    pare_dim start = pare_dim_of(0);
    for (size_t i = 0; i < pare_node_input_count(concat) && i < MAX_SEGMENTS; i++) {
        pare_value *operand = pare_node_input(concat, i);
        pare_dim length = pare_value_dim(operand, segment->axis);
        if (pare_dim_equal(start, segment->start) == PARE_YES &&
            pare_dim_equal(length, segment->length) == PARE_YES)
            return operand;
        start = pare_dim_add(start, length);
    }
    return NULL;
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    const pare_node *node = pare_root(m);
    const pare_node *concat = pare_value_producer(pare_node_input(node, 0));
    if (!pare_node_is(concat, "Concat"))
        return pare_reject(m, "the input must come from a Concat");

    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        pare_value *part = pare_node_output(node, i);
        if (pare_value_use_count(part) == 0)
            continue;

        struct segment segment;
        if (!segment_of(part, &segment) || !works_on_axis(concat, segment.axis))
            return pare_reject(m, "the node must take one stretch of the joined axis");
        pare_value *operand = operand_at(concat, &segment);
        if (!operand)
            return pare_reject(m, "the stretch is not exactly one operand of the Concat");
        if (pare_value_is_output(part) && pare_node_output_count(node) > 1)
            return pare_reject(m, "a part is an output of the graph, and could need an Identity");
        pare_replace(m, part, operand);
    }
    pare_remove_node(m, pare_root(m));
    return pare_commit(m);
}

static bool is_only_cut(const pare_value *value)
{
    struct readers readers;
    if (!readers_of(value, &readers))
        return false;
    for (size_t i = 0; i < readers.count; i++) {
        struct segment segment;
        struct fixed_segment pick;
        const pare_value *part = pare_node_output(readers.nodes[i], 0);
        int64_t axis = PARE_UNKNOWN;
        if (segment_of(part, &segment))
            axis = segment.axis;
        else if (fixed_segment_of(part, &pick))
            axis = pick.axis;
        if (axis < 0 || !works_on_axis(pare_value_producer(value), axis))
            return false;
    }
    return true;
}

/* Drafts what the root takes of one operand, from `start` to `end` of that. */
static pare_value *draft_part(pare_match *m, pare_value *operand, int64_t axis, int64_t start,
                              int64_t end)
{
    if (pare_value_rank(pare_node_output(pare_root(m), 0)) < pare_value_rank(operand))
        return draft_gather(m, operand, pare_new_scalar(m, PARE_INT64, (double)start), axis);
    if (start == 0 && pare_dim_is(pare_value_dim(operand, axis), end))
        return operand;
    return draft_stretch(m, operand, axis, start, end);
}

static pare_status read_operands(pare_match *m, void *data)
{
    (void)data;
    const pare_node *concat = pare_bound_node(m, "joined");
    const pare_value *y = pare_bound(m, "y");
    struct fixed_segment wanted;
    pare_dim contents[PARE_MAX_CONTENTS];
    if (!fixed_segment_of(y, &wanted) || pare_node_input_count(concat) > MAX_SEGMENTS ||
        pare_value_contents(wanted.source, contents) != PARE_UNKNOWN)
        return pare_reject(m, "the node must take a constant stretch of data that is no shape");
    if (!is_only_cut(wanted.source))
        return pare_reject(m, "the Concat is not only cut along its axis, so it would stay");

    struct value_list parts = {0};
    size_t cuts = 0;
    int64_t offset = 0;
    for (size_t i = 0; i < pare_node_input_count(concat) && offset < wanted.end; i++) {
        pare_value *operand = pare_node_input(concat, i);
        int64_t length = 0;
        /* No case: inference gives the Concat a constant size only from such operands. */
        if (!pare_dim_is_constant(pare_value_dim(operand, wanted.axis), &length))
            return pare_reject(m, "the size of an operand is not constant");
        int64_t start = wanted.start > offset ? wanted.start - offset : 0;
        int64_t end = wanted.end - offset < length ? wanted.end - offset : length;
        if (start < end) {
            value_list_add(m, &parts, draft_part(m, operand, wanted.axis, start, end));
            cuts += end - start < length;
        }
        offset += length;
    }
    if (parts.count == 1)
        return pare_commit_as(m, parts.items[0]);

    /* The new Concat takes the place of the old one, or is merged into the next. */
    const pare_node *next = pare_only_user(y);
    size_t saved = pare_only_user(wanted.source) ? 1 : 0;
    saved += pare_node_is(next, "Concat") && works_on_axis(next, wanted.axis);
    if (cuts > saved)
        return pare_reject(m, "cutting the operands would take more nodes");
    return pare_commit_as(m, draft_concat(m, parts.items, parts.count, wanted.axis));
}

static pare_status init(pare_registry *r)
{
    pare_add_node_rule(r, "Slice|Split|Gather", eliminate, NULL);
    return pare_add_rule(r,
                         "joined! = Concat(_...)\n"
                         "y = Slice|Gather(joined, _...)",
                         read_operands, NULL);
}

PARE_PLUGIN("eliminate-concat-split", "Read an operand of a Concat instead of cutting it out",
            init);
