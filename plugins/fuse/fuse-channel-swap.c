/* Conv(Concat(blue, green, red), w) -> Conv(x, w with its input channels in that order)
 *
 * A Conv sums over its input channels, so their order does not matter as long as each one meets
 * its own weights. The swap may be a Concat of parts of x, a Gather, or a Slice that runs
 * backwards.
 */
#include "support/axes/fixed-segment.h"
#include "support/axes/segment.h"
#include "support/axes/slice.h"
#include "support/graph/q-dq.h"
#include "support/graph/rounding.h"
#include "support/layers/layer.h"

#include <stdlib.h>
#include <string.h>

enum { CHANNEL_AXIS = 1, MAX_CHANNELS = 256 };

struct swap {
    size_t count;
    size_t kernel;                 /* the weights that a filter has for one channel */
    int64_t origins[MAX_CHANNELS]; /* for each channel that the Conv reads, its place in x */
};

/* These three fill in the origins, and give x or NULL. */

static pare_value *read_concat(const pare_node *concat, struct swap *swap)
{
    if (!works_on_axis(concat, CHANNEL_AXIS))
        return NULL;

    pare_value *x = NULL;
    size_t filled = 0;
    for (size_t i = 0; i < pare_node_input_count(concat); i++) {
        struct fixed_segment part;
        const pare_value *operand = pare_node_input(concat, i);
        if (!fixed_segment_of(operand, &part) || part.axis != CHANNEL_AXIS ||
            (x && part.source != x) || pare_value_rank(operand) != pare_value_rank(part.source))
            return NULL;

        x = part.source;
        for (int64_t place = part.start; place < part.end && filled < swap->count; place++)
            swap->origins[filled++] = place;
    }
    return x;
}

static pare_value *read_gather(const pare_node *gather, struct swap *swap)
{
    const pare_tensor *indices = pare_value_constant(pare_node_input(gather, 1));
    if (!indices || pare_tensor_rank(indices) != 1 || !works_on_axis(gather, CHANNEL_AXIS) ||
        pare_tensor_count(indices) != swap->count ||
        !pare_tensor_read_as(indices, 0, swap->count, PARE_INT64, swap->origins))
        return NULL;

    for (size_t i = 0; i < swap->count; i++) {
        if (swap->origins[i] < 0)
            swap->origins[i] += (int64_t)swap->count;
    }
    return pare_node_input(gather, 0);
}

/* The caller checks that it keeps every channel, so the bounds do not matter. */
static pare_value *read_flip(const pare_node *node, struct swap *swap)
{
    struct slice slice;
    if (!slice_read(node, &slice) || slice.count != 1 || slice.axes[0] != CHANNEL_AXIS ||
        slice.steps[0] != -1)
        return NULL;

    for (size_t i = 0; i < swap->count; i++)
        swap->origins[i] = (int64_t)(swap->count - 1 - i);
    return pare_node_input(node, 0);
}

static pare_value *read_swap(const pare_node *node, struct swap *swap)
{
    if (pare_node_is(node, "Concat"))
        return read_concat(node, swap);
    return pare_node_is(node, "Gather") ? read_gather(node, swap) : read_flip(node, swap);
}

static bool takes_each_once(const struct swap *swap)
{
    bool is_taken[MAX_CHANNELS] = {false};
    for (size_t i = 0; i < swap->count; i++) {
        int64_t origin = swap->origins[i];
        if (origin < 0 || origin >= (int64_t)swap->count || is_taken[origin])
            return false;
        is_taken[origin] = true;
    }
    return true;
}

/* Reads a whole filter at a time, and hands on the part of it that lies in the range. */
static bool fill_swapped(const pare_tensor *const *sources, const void *context, size_t first,
                         size_t count, void *out)
{
    const struct swap *swap = context;
    size_t size = pare_dtype_bits(pare_tensor_dtype(sources[0])) / 8;
    size_t length = swap->count * swap->kernel;
    char *filter = malloc(length * size);
    bool is_read = filter != NULL;
    size_t end = first + count;
    for (size_t start = first - first % length; is_read && start < end; start += length) {
        is_read = pare_tensor_read(sources[0], start, length, filter);
        for (size_t i = 0; is_read && i < length; i++) {
            size_t origin = (size_t)swap->origins[i / swap->kernel];
            size_t place = start + origin * swap->kernel + i % swap->kernel;
            if (place >= first && place < end)
                memcpy((char *)out + (place - first) * size, filter + i * size, size);
        }
    }
    free(filter);
    return is_read;
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    struct layer layer;
    if (!layer_starting_at(pare_root(m), &layer) || layer.groups != 1)
        return pare_reject(m, "the Conv must have one group, and constant float weights");
    /* No case: this only bounds the work. */
    if (layer.columns > MAX_CHANNELS)
        return pare_reject(m, "the Conv reads more than %d channels", MAX_CHANNELS);

    const pare_value *swapped = pare_bound(m, "swapped");
    struct swap swap = {.count = layer.columns, .kernel = layer.kernel};
    pare_value *x = read_swap(pare_value_producer(swapped), &swap);
    if (!x || !pare_dim_is(pare_value_dim(x, CHANNEL_AXIS), (int64_t)swap.count) ||
        !pare_dim_is(pare_value_dim(swapped, CHANNEL_AXIS), (int64_t)swap.count) ||
        !takes_each_once(&swap))
        return pare_reject(m, "the Conv must read each channel of one value exactly once");
    if (is_q_or_dq(pare_value_producer(x)))
        return pare_reject(m, "a DequantizeLinear must stay next to its operator");

    const pare_tensor *old = layer.weights;
    const pare_tensor *weights =
        pare_tensor_lazy(m, pare_tensor_dtype(old), pare_tensor_rank(old), pare_tensor_dims(old),
                         fill_swapped, &old, 1, &swap, sizeof swap);
    pare_node *conv = pare_edit(m, layer.node);
    pare_set_input(conv, 0, x);
    pare_set_input(conv, 1, pare_new_constant(m, weights));
    return commit_reordered(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "swapped = Concat|Gather|Slice(_...)\n"
                         "y = Conv(swapped, _:const, _?)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-channel-swap", "Fold a reordering of channels into the Conv that reads them",
            init);
