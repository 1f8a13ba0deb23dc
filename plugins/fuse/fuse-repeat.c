/* Reshape(Expand(Unsqueeze(x))) -> Gather(x, [0, 0, 1, 1, ...])
 *
 * A new axis that is stretched and then joined with the one before it repeats each slice of that
 * one in turn. Grouped-query attention does so with its keys and values. The Gather needs no
 * computed shapes.
 */
#include "support/graph/draft.h"
#include "support/graph/q-dq.h"

enum { MAX_INDICES = 4096 };

/* Whether `value` has the shape of `x` with these sizes in place of one axis. */
static bool has_shape_of(const pare_value *value, const pare_value *x, int axis,
                         const int64_t *sizes, int count)
{
    if (pare_value_rank(value) != pare_value_rank(x) - 1 + count)
        return false;

    for (int i = 0; i < pare_value_rank(value); i++) {
        pare_dim wanted = pare_value_dim(x, i < axis ? i : i + 1 - count);
        if (i >= axis && i < axis + count)
            wanted = pare_dim_of(sizes[i - axis]);
        if (pare_dim_equal(pare_value_dim(value, i), wanted) != PARE_YES)
            return false;
    }
    return true;
}

static bool repeats_axis(pare_match *m, int axis, int64_t *size, int64_t *times)
{
    const pare_value *x = pare_bound(m, "x");
    const pare_value *stretched = pare_bound(m, "stretched");
    if (!pare_dim_is_constant(pare_value_dim(x, axis), size) ||
        !pare_dim_is_constant(pare_value_dim(stretched, axis + 1), times) || *size < 1 ||
        *times < 2 || *size > MAX_INDICES / *times)
        return false;

    return has_shape_of(pare_bound(m, "widened"), x, axis, (int64_t[]){*size, 1}, 2) &&
           has_shape_of(stretched, x, axis, (int64_t[]){*size, *times}, 2) &&
           has_shape_of(pare_bound(m, "y"), x, axis, (int64_t[]){*size * *times}, 1);
}

static pare_status gather(pare_match *m, int axis, int64_t size, int64_t times)
{
    int64_t indices[MAX_INDICES];
    for (int64_t i = 0; i < size * times; i++)
        indices[i] = i / times;

    pare_value *list = pare_new_ints(m, indices, (size_t)(size * times));
    return pare_commit_as(m, draft_gather(m, pare_bound(m, "x"), list, axis));
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    if (is_q_or_dq(pare_bound_node(m, "x")))
        return pare_reject(m, "a DequantizeLinear must stay next to its operator");

    /* On the last axis a Gather would copy one element at a time, which is slower. */
    for (int axis = 0; axis < pare_value_rank(pare_bound(m, "x")) - 1; axis++) {
        int64_t size;
        int64_t times;
        if (repeats_axis(m, axis, &size, &times))
            return gather(m, axis, size, times);
    }
    return pare_reject(m, "it must repeat along one short, constant axis that is not the last");
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "widened = Unsqueeze|Reshape(x, _?)\n"
                         "stretched = Expand(widened, _)\n"
                         "y = Reshape(stretched, _)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-repeat", "Turn the repeating of each slice of an axis into a Gather", init);
