#include "fuse/attention-scale/projection.h"

#include "support/axes/dims.h"
#include "support/axes/fixed-segment.h"
#include "support/axes/permutation.h"
#include "support/graph/readers.h"

/* A search looks at no more values, to stay linear. Rotary attention takes about fifteen. */
enum { MAX_VALUES = 32 };

struct value_set {
    size_t count;
    pare_value *values[MAX_VALUES];
};

static bool set_has(const struct value_set *set, const pare_value *value)
{
    for (size_t i = 0; i < set->count; i++) {
        if (set->values[i] == value)
            return true;
    }
    return false;
}

/* False when the set is full. */
static bool set_add(struct value_set *set, pare_value *value)
{
    if (!value || set_has(set, value))
        return true;
    if (set->count == MAX_VALUES)
        return false;
    set->values[set->count++] = value;
    return true;
}

/* Which operands of a node must be scaled for its results to be. */
enum linearity { NOT_LINEAR, IN_FIRST, IN_ONE, IN_ALL };

static enum linearity linearity_of(const pare_node *node)
{
    if (pare_node_has_trait(node, PARE_MOVES_ELEMENTS) ||
        pare_node_is(node, "Neg|Div|RotaryEmbedding|com.microsoft::RotaryEmbedding"))
        return IN_FIRST;
    if (pare_node_is(node, "Mul|MatMul"))
        return IN_ONE;
    return pare_node_is(node, "Add|Sub|Concat") ? IN_ALL : NOT_LINEAR;
}

static bool scales_with(const pare_node *node, const struct value_set *scaled)
{
    size_t count = pare_node_input_count(node);
    if (count > MAX_VALUES)
        return false;

    size_t count_scaled = 0;
    for (size_t i = 0; i < count; i++)
        count_scaled += set_has(scaled, pare_node_input(node, i));

    enum linearity linearity = linearity_of(node);
    if (linearity == IN_FIRST)
        return count_scaled == 1 && set_has(scaled, pare_node_input(node, 0));
    return count_scaled == (linearity == IN_ONE ? 1 : count);
}

static bool add_results_of_readers(struct value_set *scaled, const pare_value *value)
{
    struct readers readers;
    if (!readers_of(value, &readers))
        return false;

    for (size_t i = 0; i < readers.count; i++) {
        const pare_node *reader = readers.nodes[i];
        if (linearity_of(reader) == NOT_LINEAR)
            return false;
        for (size_t output = 0; output < pare_node_output_count(reader); output++) {
            if (!set_add(scaled, pare_node_output(reader, output)))
                return false;
        }
    }
    return true;
}

/* Whether a factor on `start` comes out as the same factor on `end`, and nowhere else. */
static bool factor_flows(pare_value *start, const pare_value *end)
{
    struct value_set scaled = {1, {start}};
    for (size_t i = 0; i < scaled.count; i++) {
        if (scaled.values[i] != end && !add_results_of_readers(&scaled, scaled.values[i]))
            return false;
    }
    for (size_t i = 1; i < scaled.count; i++) {
        if (!scales_with(pare_value_producer(scaled.values[i]), &scaled))
            return false;
    }
    return set_has(&scaled, end);
}

/* Whether every other reader of the part's source takes other elements. */
static bool is_exclusive(const struct fixed_segment *part, const pare_node *own)
{
    struct readers readers;
    if (!readers_of(part->source, &readers))
        return false;

    for (size_t i = 0; i < readers.count; i++) {
        struct fixed_segment other;
        if (readers.nodes[i] == own)
            continue;
        if (pare_node_is(readers.nodes[i], "Split") ||
            !fixed_segment_of(pare_node_output(readers.nodes[i], 0), &other) ||
            other.axis != part->axis || (other.start < part->end && part->start < other.end))
            return false;
    }
    return true;
}

/* The input of the value's producer, if that is one of `operators` and its only reader. */
static pare_value *step_back(const pare_value *value, const char *operators)
{
    const pare_node *node = pare_value_producer(value);
    pare_value *input = pare_node_input(node, 0);
    return pare_node_is(node, operators) && only_reader(input) == node ? input : NULL;
}

/* Follows a part back through a Transpose and a Reshape to the channels that it holds. */
static bool projection_of_part(struct fixed_segment part, struct projection *projection)
{
    struct permutation permutation;
    pare_value *source = part.source;
    if (step_back(source, "Transpose") &&
        permutation_of(pare_value_producer(source), &permutation) && part.axis < permutation.rank) {
        part.axis = permutation.axes[part.axis];
        source = step_back(source, "Transpose");
    }
    pare_dim part_stride = stride_of(source, part.axis);
    if (step_back(source, "Reshape"))
        source = step_back(source, "Reshape");

    struct layer *layer = &projection->layer;
    if (!layer_ending_in(source, layer) || pare_value_rank(source) != layer->outputs.rank)
        return false;

    pare_dim channel_stride = stride_of(source, layer->outputs.axis);
    pare_dim ratio = pare_dim_floor_div(part_stride, channel_stride);
    int64_t width = 0;
    int64_t channels = (int64_t)layer->outputs.count;
    if (!pare_dim_is_constant(ratio, &width) || width < 1 || width > channels / part.size ||
        pare_dim_equal(pare_dim_mul(ratio, channel_stride), part_stride) != PARE_YES)
        return false;

    projection->period = (size_t)(part.size * width);
    projection->start = (size_t)(part.start * width);
    projection->end = (size_t)(part.end * width);
    return layer->outputs.count % projection->period == 0;
}

static bool projection_of(pare_value *value, struct projection *projection)
{
    *projection = (struct projection){.period = 1, .end = 1};
    if (layer_ending_in(value, &projection->layer))
        return true;

    struct fixed_segment part;
    return fixed_segment_of(value, &part) && is_exclusive(&part, pare_value_producer(value)) &&
           projection_of_part(part, projection);
}

bool projection_find(pare_value *value, struct projection *projection)
{
    struct value_set sources = {1, {value}};
    for (size_t i = 0; i < sources.count; i++) {
        pare_value *source = sources.values[i];
        if (projection_of(source, projection)) {
            if (factor_flows(source, value))
                return true;
            continue;
        }

        /* Where all operands must be scaled, the first leads to their common source. */
        const pare_node *node = pare_value_producer(source);
        if (linearity_of(node) != NOT_LINEAR)
            set_add(&sources, pare_node_input(node, 0));
        if (linearity_of(node) == IN_ONE)
            set_add(&sources, pare_node_input(node, 1));
    }
    return false;
}

pare_status projection_scale(pare_match *m, struct projection *projection, double factor)
{
    struct affine affine;
    if (!affine_new(m, projection->layer.outputs.count, &affine))
        return PARE_FAILED;
    for (size_t i = 0; i < affine.count; i++) {
        size_t place = i % projection->period;
        if (place >= projection->start && place < projection->end)
            affine.scale[i] = factor;
    }
    return layer_absorb_after(m, &projection->layer, &affine);
}
