/* ScatterND(data, indices, updates) -> updates
 *
 * This is how `x[:, :] = y` is exported. When the updates have the shape of the data, and each
 * row of the indices names its own position, every element is overwritten in place.
 */
#include "support/cut.h"
#include "support/grid.h"

#include <string.h>

/* Whether indices[..., axis] counts along that axis. The last axis has `depth` entries. */
static bool coordinate_counts(const pare_value *indices, int depth, int axis)
{
    const pare_tensor *constant = pare_value_constant(indices);
    if (constant)
        return tensor_counts_along(constant, axis, (size_t)axis, (size_t)depth);
    if (depth == 1)
        return counts_along(indices, 0);

    const pare_node *concat = pare_value_producer(indices);
    if (!pare_node_is(concat, "Concat") || !works_on_axis(concat, depth))
        return false;
    const pare_value *coordinate = pare_node_input(concat, (size_t)axis);
    return pare_dim_is(pare_value_dim(coordinate, -1), 1) && counts_along(coordinate, axis);
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    if (strcmp(pare_node_string(pare_root(m), "reduction", "none"), "none") != 0)
        return pare_reject(m, "the updates are combined with the data");

    pare_value *updates = pare_bound(m, "updates");
    if (!pare_same_shape(pare_bound(m, "data"), updates))
        return pare_reject(m, "the updates may cover only part of the data");

    const pare_value *indices = pare_bound(m, "indices");
    int depth = pare_value_rank(indices) - 1;
    if (depth < 1 || !pare_dim_is(pare_value_dim(indices, -1), depth))
        return pare_reject(m, "the indices must have one axis for each axis that they address");

    for (int axis = 0; axis < depth; axis++) {
        if (!coordinate_counts(indices, depth, axis))
            return pare_reject(m, "the indices of axis %d must count up from 0", axis);
    }
    return pare_commit_as(m, updates);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = ScatterND(data, indices, updates)", eliminate, NULL);
}

PARE_PLUGIN("eliminate-scatter", "Replace a ScatterND that overwrites everything by its updates",
            init);
