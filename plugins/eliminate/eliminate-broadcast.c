/* Add(x, Cast(Expand(mask, shape))) -> Add(x, Cast(mask))
 *
 * Elementwise operators broadcast by themselves, as does MatMul along its batch axes. An Expand
 * can go when everything that it flows into gets the same shape from its other operands.
 */
#include "support/graph/broadcast.h"
#include "support/graph/map.h"

/* Max, Min, Sum and Mean were the last to learn broadcasting. */
enum { MOST_READERS = 256, OPSET_WHERE_ALL_BROADCAST = 8 };

/* A value as it would be without the Expand. */
struct narrowed {
    pare_value *value;
    int rank;
    pare_dim dims[PARE_MAX_RANK];
};

struct flow {
    pare_match *m;
    struct map narrowed;
    pare_node *waiting[MOST_READERS]; /* readers of narrowed values */
    size_t waiting_count;
    size_t reader_count;
};

static bool is_of_value(const void *item, const void *value)
{
    const struct narrowed *narrowed = item;
    return narrowed->value == value;
}

static struct narrowed shape_of(const struct flow *flow, pare_value *value)
{
    const struct narrowed *found =
        map_find(&flow->narrowed, map_hash_pointer(0, value), is_of_value, value);
    if (found)
        return *found;

    struct narrowed shape = {.value = value, .rank = pare_value_rank(value)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = pare_value_dim(value, axis);
    return shape;
}

static pare_dim dim_from_end(const struct narrowed *shape, int distance)
{
    return distance <= shape->rank ? shape->dims[shape->rank - distance] : pare_dim_of(1);
}

/* Whether the last `count` axes are what they were. */
static bool ends_as_before(const struct narrowed *shape, int count)
{
    for (int distance = 1; distance <= count; distance++) {
        pare_dim before = pare_value_dim(shape->value, -distance);
        if (pare_dim_equal(dim_from_end(shape, distance), before) != PARE_YES)
            return false;
    }
    return shape->rank >= count;
}

/* A PRelu's input must stay as large as its slope, and a vendor's operator may be like it. */
static bool broadcasts(const pare_node *node)
{
    if (!is_movable_elementwise(node))
        return false;
    if (pare_node_domain(node)[0] != '\0')
        return pare_node_input_count(node) == 1;
    return !pare_node_is(node, "PRelu") && pare_node_opset(node) >= OPSET_WHERE_ALL_BROADCAST;
}

/* False when the node does not broadcast, or its result cannot be worked out. */
static bool narrow_result(const struct flow *flow, const pare_node *node, struct narrowed *result)
{
    int matrix_axes = pare_node_is(node, "MatMul") ? 2 : 0;
    if ((!broadcasts(node) && !matrix_axes) || pare_node_output_count(node) != 1)
        return false;

    struct narrowed full = shape_of(flow, pare_node_output(node, 0));
    int rank = 0;
    for (int axis = 0; axis < full.rank - matrix_axes; axis++)
        full.dims[axis] = pare_dim_of(1);
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        if (!pare_node_input(node, i) || !shapes_result(node, i))
            continue;

        struct narrowed input = shape_of(flow, pare_node_input(node, i));
        if (input.rank > full.rank || !ends_as_before(&input, matrix_axes))
            return false;
        for (int distance = matrix_axes + 1; distance <= input.rank; distance++) {
            pare_dim *size = &full.dims[full.rank - distance];
            *size = pare_dim_broadcast(*size, dim_from_end(&input, distance));
        }
        rank = input.rank > rank ? input.rank : rank;
    }

    *result = (struct narrowed){.value = full.value, .rank = rank};
    for (int distance = 1; distance <= rank; distance++)
        result->dims[rank - distance] = dim_from_end(&full, distance);
    return true;
}

static bool add_reader(struct flow *flow, pare_node *reader)
{
    for (size_t i = 0; i < flow->waiting_count; i++) {
        if (flow->waiting[i] == reader)
            return true;
    }
    if (flow->reader_count++ == MOST_READERS)
        return false;

    flow->waiting[flow->waiting_count++] = reader;
    return true;
}

static bool add_narrowed(struct flow *flow, const struct narrowed *shape)
{
    struct narrowed *kept = pare_scratch(flow->m, 1, sizeof *kept);
    if (!kept)
        return false;

    *kept = *shape;
    map_add(flow->m, &flow->narrowed, map_hash_pointer(0, shape->value), kept);
    for (const pare_use *use = pare_first_use(shape->value); use; use = pare_next_use(use)) {
        pare_node *reader = pare_use_node(use);
        if (pare_node_graph(reader) != pare_value_graph(shape->value) || !add_reader(flow, reader))
            return false;
    }
    return true;
}

static pare_node *take_earliest(struct flow *flow)
{
    size_t earliest = 0;
    for (size_t i = 1; i < flow->waiting_count; i++) {
        if (pare_node_precedes(flow->waiting[i], flow->waiting[earliest]))
            earliest = i;
    }

    pare_node *node = flow->waiting[earliest];
    flow->waiting[earliest] = flow->waiting[--flow->waiting_count];
    return node;
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    struct flow flow = {.m = m};
    struct narrowed shape = shape_of(&flow, pare_bound(m, "x"));
    shape.value = pare_bound(m, "y");
    if (shape.rank < 0 || !add_narrowed(&flow, &shape))
        return pare_reject(m, "the rank is unknown, or the result leaves the graph");

    pare_node *changed[MOST_READERS];
    size_t changed_count = 0;
    while (flow.waiting_count > 0) {
        pare_node *reader = take_earliest(&flow);
        if (!narrow_result(&flow, reader, &shape))
            return pare_reject(m, "\"%s\" needs the full shape", pare_node_label(reader));
        if (ends_as_before(&shape, pare_value_rank(shape.value)))
            continue;
        if (!add_narrowed(&flow, &shape))
            return pare_reject(m, "\"%s\" is needed in full", pare_value_name(shape.value));
        changed[changed_count++] = reader;
    }

    /* These now compute smaller values, so what is known and declared of them starts afresh. */
    for (size_t i = 0; i < changed_count; i++)
        pare_declare(m, pare_node_output(pare_edit(m, changed[i]), 0), NULL);
    return pare_commit_as(m, pare_bound(m, "x"));
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Expand(x, _)", eliminate, NULL);
}

PARE_PLUGIN("eliminate-broadcast", "Remove an Expand that its readers' broadcasting makes needless",
            init);
