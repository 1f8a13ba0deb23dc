#include "support/attention/extent.h"

#include "support/graph/draft.h"
#include "support/sizes/size-of.h"

/* The values that have a say in the size of one axis. */
struct sources {
    int count;
    pare_value *values[MAX_SCORE_STEPS + 3];
    int axes[MAX_SCORE_STEPS + 3];
};

pare_dim aligned_size(const struct extent *extent, const pare_value *value, int axis)
{
    int rank = pare_value_rank(value);
    if (rank >= 0 && rank < extent->rank - axis)
        return pare_dim_of(1);
    return simplest_size(extent->equalities, pare_value_dim(value, axis - extent->rank));
}

static pare_dim full_size(const struct extent *extent, int axis)
{
    const struct attention_block *block = extent->block;
    if (axis >= extent->rank - 2)
        return aligned_size(extent, block->weights, axis);
    return aligned_size(extent, pare_node_output(block->mixer, 0), axis);
}

axis_set short_axes(const struct extent *extent, const pare_value *value, axis_set axes)
{
    for (int axis = 0; axis < extent->rank; axis++) {
        if (pare_dim_same(aligned_size(extent, value, axis), full_size(extent, axis)))
            axes &= ~(1U << axis);
    }
    return axes;
}

static void add_source(const struct extent *extent, struct sources *sources, pare_value *value,
                       int axis)
{
    if (pare_dim_is(aligned_size(extent, value, axis), 1))
        return;
    sources->values[sources->count] = value;
    sources->axes[sources->count++] = axis - extent->rank + pare_value_rank(value);
}

static struct sources sources_of(const struct extent *extent, int axis)
{
    const struct attention_block *block = extent->block;
    int rows = extent->rank - 2;
    struct sources sources = {0};
    if (axis <= rows)
        add_source(extent, &sources, block->queries, axis);
    if (axis != rows) {
        add_source(extent, &sources, block->keys, axis);
        add_source(extent, &sources, block->values,
                   axis < rows || block->is_transposed ? axis : rows);
    }
    for (int i = 0; i < block->step_count && !block->is_reshaped; i++) {
        if (block->steps[i].operand)
            add_source(extent, &sources, block->steps[i].operand, axis);
    }
    return sources;
}

pare_value *draft_full_size(const struct extent *extent, int axis)
{
    pare_match *m = extent->m;
    int64_t number;
    if (pare_dim_is_constant(full_size(extent, axis), &number))
        return draft_one_int(m, number);

    struct sources sources = sources_of(extent, axis);
    for (int i = 0; i < sources.count; i++) {
        pare_dim size = pare_value_dim(sources.values[i], sources.axes[i]);
        if (sizes_agree(extent->equalities, size, full_size(extent, axis)))
            return draft_size_of(m, sources.values[i], sources.axes[i]);
    }

    /* No part is known to be the largest, so a list is broadcast to the size of each. */
    pare_value *list = draft_one_int(m, 0);
    for (int i = 0; i < sources.count; i++)
        list =
            draft_binary(m, "Expand", list, draft_size_of(m, sources.values[i], sources.axes[i]));
    return draft_shape(m, list);
}

static pare_value *draft_expand(const struct extent *extent, pare_value *value, axis_set axes,
                                bool is_swapped)
{
    pare_match *m = extent->m;
    pare_value *sizes[PARE_MAX_RANK];
    size_t count = 0;
    for (int place = 0; place < extent->rank; place++) {
        int rows = extent->rank - 2;
        int axis = is_swapped && place >= rows ? 2 * rows + 1 - place : place;
        if (axes & 1U << axis)
            sizes[count++] = draft_full_size(extent, axis);
        else if (count > 0)
            sizes[count++] = draft_one_int(m, 1);
    }
    return count > 0 ? draft_binary(m, "Expand", value, draft_concat(m, sizes, count, 0)) : value;
}

pare_value *draft_widened(const struct extent *extent, pare_value *value, axis_set axes)
{
    return draft_expand(extent, value, axes, false);
}

pare_value *draft_widened_keys(const struct extent *extent, pare_value *keys, axis_set axes)
{
    return draft_expand(extent, keys, axes, true);
}

bool reshapes_keep_extent(const struct extent *extent)
{
    const struct attention_block *block = extent->block;
    if (!block->is_reshaped)
        return true;

    const pare_value *normalized = pare_node_output(block->softmax, 0);
    return axes_agree(extent->equalities, normalized, -1, block->scores, -1) &&
           shapes_agree(extent->equalities, block->scores, block->weights) &&
           !short_axes(extent, block->scores, (1U << extent->rank) - 1);
}
