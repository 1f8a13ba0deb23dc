/* ScatterND(data, indices, updates) -> updates
 *                                   -> Concat(Slice(data), updates, Slice(data))
 *
 * This is how `x[:, :] = y` and `x[:, 2:5] = y` are exported: the indices are a grid that counts
 * along each axis. The updates then overwrite everything, or one stretch of one axis. The
 * Slices must take the place of nodes that compute the indices, or of a table that is not tiny.
 */
#include "support/axes/draft-moves.h"
#include "support/axes/segment.h"
#include "support/axes/slice.h"
#include "support/graph/draft.h"
#include "support/sizes/grid.h"

#include <string.h>

/* Following one index takes about as long as copying this many elements once more. */
enum { ELEMENTS_PER_INDEX = 12 };

/* Where indices[..., axis] starts to count along that axis. The last axis has `depth` entries. */
static pare_dim first_index(const pare_value *indices, int depth, int axis)
{
    const pare_tensor *constant = pare_value_constant(indices);
    if (constant)
        return tensor_count_start(constant, axis, (size_t)axis, (size_t)depth);
    if (depth == 1)
        return count_start(indices, 0);

    const pare_node *concat = pare_value_producer(indices);
    const pare_value *coordinate = pare_node_input(concat, (size_t)axis);
    if (!pare_node_is(concat, "Concat") || !works_on_axis(concat, depth) ||
        !pare_dim_is(pare_value_dim(coordinate, -1), 1))
        return pare_dim_unknown();
    return count_start(coordinate, axis);
}

/* How many nodes, at least, go when the indices are no longer read. */
static size_t count_own_nodes(const pare_value *indices)
{
    const pare_node *producer = pare_value_producer(indices);
    if (!producer || !pare_only_user(indices))
        return 0;

    for (size_t i = 0; i < pare_node_input_count(producer); i++) {
        const pare_value *part = pare_node_input(producer, i);
        if (pare_only_user(part) && pare_node_output_count(pare_value_producer(part)) == 1)
            return 2;
    }
    return 1;
}

static pare_dim element_count(const pare_value *value)
{
    return pare_dim_product(pare_value_dims(value), (size_t)pare_value_rank(value));
}

static bool is_large_table(const pare_value *indices, const pare_value *data)
{
    pare_dim cost = pare_dim_mul(element_count(indices), pare_dim_of(ELEMENTS_PER_INDEX));
    return pare_dim_is_constant(cost, NULL) && pare_value_rank(data) >= 0 &&
           pare_dim_at_most(element_count(data), cost) == PARE_YES;
}

/* A place on an axis as a Slice takes it: a constant that counts from the front or the back. */
static bool as_bound(pare_dim place, pare_dim size, int64_t *bound)
{
    if (pare_dim_is_constant(place, bound))
        return true;
    return pare_dim_is_constant(pare_dim_sub(place, size), bound) && *bound < 0;
}

static pare_status overwrite_stretch(pare_match *m, const struct segment *segment)
{
    pare_dim size = pare_value_dim(segment->source, segment->axis);
    pare_dim end = pare_dim_add(segment->start, segment->length);
    if (pare_dim_at_most(end, size) != PARE_YES)
        return pare_reject(m, "the indices may pass the end of the axis");

    int64_t head_end = 0;
    int64_t tail_start = 0;
    bool has_head = !pare_dim_is(segment->start, 0);
    bool has_tail = pare_dim_equal(end, size) != PARE_YES;
    if (!as_bound(segment->start, size, &head_end) ||
        (has_tail && !as_bound(end, size, &tail_start)))
        return pare_reject(m, "the stretch must lie at a constant distance from an end");
    const pare_value *indices = pare_bound(m, "indices");
    if (count_own_nodes(indices) < (size_t)has_head + has_tail &&
        !is_large_table(indices, segment->source))
        return pare_reject(m, "the Slices would be more nodes than the indices take");
    if (!pare_can_emit(m, "Slice", pare_value_dtype(segment->source)))
        return pare_reject(m, "runtimes have no Slice for the element type");

    pare_value *parts[3];
    size_t count = 0;
    if (has_head)
        parts[count++] = draft_stretch(m, segment->source, segment->axis, 0, head_end);
    parts[count++] = pare_bound(m, "updates");
    if (has_tail)
        parts[count++] = draft_stretch(m, segment->source, segment->axis, tail_start, INT64_MAX);
    return pare_commit_as(m, draft_concat(m, parts, count, segment->axis));
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    if (strcmp(pare_node_string(pare_root(m), "reduction", "none"), "none") != 0)
        return pare_reject(m, "the updates are combined with the data");

    const pare_value *indices = pare_bound(m, "indices");
    int depth = pare_value_rank(indices) - 1;
    if (depth < 1 || !pare_dim_is(pare_value_dim(indices, -1), depth))
        return pare_reject(m, "the indices must have one axis for each axis that they address");

    struct segment segment = {.source = pare_bound(m, "data"), .axis = PARE_UNKNOWN};
    for (int axis = 0; axis < depth; axis++) {
        pare_dim size = pare_value_dim(segment.source, axis);
        pare_dim start = index_from_front(first_index(indices, depth, axis), size);
        pare_dim length = pare_value_dim(indices, axis);
        if (!pare_dim_is_known(start))
            return pare_reject(m, "the indices of axis %d must count up along it", axis);
        if (pare_dim_is(start, 0) && pare_dim_equal(length, size) == PARE_YES)
            continue;
        if (segment.axis != PARE_UNKNOWN)
            return pare_reject(m, "the updates may cover only part of several axes");
        segment = (struct segment){segment.source, axis, start, length};
    }
    if (segment.axis == PARE_UNKNOWN)
        return pare_commit_as(m, pare_bound(m, "updates"));
    return overwrite_stretch(m, &segment);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = ScatterND(data, indices, updates)", eliminate, NULL);
}

PARE_PLUGIN("eliminate-scatter", "Remove a ScatterND that overwrites everything, or one stretch",
            init);
