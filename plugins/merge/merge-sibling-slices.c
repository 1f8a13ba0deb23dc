/* a = Slice(x, 0, 4)
 * b = Slice(x, 4, 8) -> a, b = Split(x, [4, 4])
 *
 * Slices, or Gathers of consecutive indices, that cover one axis without gap or overlap copy just
 * what one Split does.
 */
#include "support/axes/segment.h"
#include "support/graph/draft.h"
#include "support/graph/q-dq.h"

/* A segment of constant place and size. */
struct part {
    pare_node *node;
    int64_t axis;
    int64_t start;
    int64_t length;
};

static bool read_part(pare_node *node, struct part *part)
{
    struct segment segment;
    if (!pare_node_is(node, "Slice|Gather") || !segment_of(pare_node_output(node, 0), &segment))
        return false;

    *part = (struct part){.node = node, .axis = segment.axis};
    return pare_dim_is_constant(segment.start, &part->start) &&
           pare_dim_is_constant(segment.length, &part->length) && part->length > 0;
}

static size_t find_siblings(const struct part *first, struct part siblings[MAX_SEGMENTS])
{
    size_t count = 0;
    const pare_value *x = pare_node_input(first->node, 0);
    for (const pare_use *use = pare_first_use(x); use; use = pare_next_use(use)) {
        pare_node *user = pare_use_node(use);
        if (pare_use_index(use) == 0 && pare_node_graph(user) == pare_node_graph(first->node) &&
            read_part(user, &siblings[count]) && siblings[count].axis == first->axis)
            count++;
    }
    return count;
}

/* Of several that start there, the earliest, since the order of uses depends on history. */
static const struct part *part_at(const struct part *parts, size_t count, int64_t start)
{
    const struct part *found = NULL;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].start == start && (!found || pare_node_precedes(parts[i].node, found->node)))
            found = &parts[i];
    }
    return found;
}

static pare_status commit_split(pare_match *m, const struct part *const *parts, size_t count)
{
    int64_t lengths[MAX_SEGMENTS];
    pare_node *earliest = parts[0]->node;
    for (size_t i = 0; i < count; i++) {
        lengths[i] = parts[i]->length;
        if (pare_node_precedes(parts[i]->node, earliest))
            earliest = parts[i]->node;
    }

    pare_focus(m, earliest);
    pare_node *split = draft_split(m, pare_node_input(earliest, 0), parts[0]->axis, lengths, count);
    for (size_t i = 0; i < count; i++)
        pare_replace(m, pare_node_output(parts[i]->node, 0), pare_node_output(split, i));
    return pare_commit(m);
}

static pare_status merge_with_siblings(pare_match *m, const struct part *first, int64_t size)
{
    struct part siblings[MAX_SEGMENTS];
    size_t sibling_count = find_siblings(first, siblings);
    const struct part *parts[MAX_SEGMENTS] = {first};
    size_t count = 1;
    int64_t reached = first->length;
    while (reached < size && count < sibling_count) {
        const struct part *next = part_at(siblings, sibling_count, reached);
        if (!next || next->length > size - reached)
            break;
        parts[count++] = next;
        reached += next->length;
    }
    if (count < 2 || reached != size)
        return pare_reject(m, "the node and its siblings must cover the axis exactly");
    return commit_split(m, parts, count);
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    struct part first;
    if (!read_part(pare_root(m), &first) || first.start != 0)
        return pare_reject(m, "the node must take a constant stretch from the start of one axis");

    int64_t size = 0;
    pare_dim contents[PARE_MAX_CONTENTS];
    const pare_value *x = pare_node_input(first.node, 0);
    if (!pare_dim_is_constant(pare_value_dim(x, first.axis), &size))
        return pare_reject(m, "the size of the axis must be constant");
    if (pare_value_constant(x) || pare_value_contents(x, contents) != PARE_UNKNOWN)
        return pare_reject(m, "constants and shapes are left to folding");
    if (is_q_or_dq(pare_value_producer(x)))
        return pare_reject(m, "each quantized Slice keeps its own Q/DQ pair");
    /* No case: this only bounds the work. */
    if (pare_value_use_count(x) > MAX_SEGMENTS)
        return pare_reject(m, "the input has more than %d uses", MAX_SEGMENTS);
    if (!pare_can_emit(m, "Split", pare_value_dtype(x)))
        return pare_reject(m, "runtimes have no Split for the element type");
    return merge_with_siblings(m, &first, size);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Slice|Gather", merge, NULL);
}

PARE_PLUGIN("merge-sibling-slices", "Turn Slices or Gathers that cover an axis into a Split", init);
