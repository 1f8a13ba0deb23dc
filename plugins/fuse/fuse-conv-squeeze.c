/* Add(Squeeze(Conv(x, w)), t) -> Squeeze(Conv(x, w, t))
 *
 * TensorFlow exports a Conv1D as a 2-D convolution, and adds the bias after a Squeeze and a
 * Transpose. Such nodes only move the elements. So if the channels stay an axis of their own, a
 * shift, a factor or a BatchNormalization for each channel fits into the convolution.
 */
#include "support/axes/dims.h"
#include "support/axes/draft-moves.h"
#include "support/axes/permutation.h"
#include "support/graph/readers.h"
#include "support/graph/rounding.h"
#include "support/layers/layer.h"

enum { MOST_MOVES = 4 };

/* The nodes between the convolution and the root, the last one first. */
struct moves {
    size_t count;
    const pare_node *nodes[MOST_MOVES];
};

/* Gives the value that the moves start from; NULL if a value on the way has another reader. */
static pare_value *find_moves(const pare_node *root, struct moves *moves)
{
    const pare_node *reader = root;
    pare_value *value = affine_input(root);
    while (value && only_reader(value) == reader) {
        reader = pare_value_producer(value);
        bool is_move =
            pare_node_has_trait(reader, PARE_RESHAPES) || pare_node_is(reader, "Transpose");
        if (!is_move || moves->count == MOST_MOVES)
            return value;
        moves->nodes[moves->count++] = reader;
        value = pare_node_input(reader, 0);
    }
    return NULL;
}

static int axis_after(const pare_node *move, int axis)
{
    struct permutation permutation;
    if (permutation_of(move, &permutation))
        return axis < permutation.rank ? (int)permutation_inverse(&permutation).axes[axis]
                                       : PARE_UNKNOWN;
    if (!pare_node_has_trait(move, PARE_RESHAPES))
        return PARE_UNKNOWN;
    return reshaped_axis(pare_node_input(move, 0), axis, pare_node_output(move, 0), 0);
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const pare_node *root = pare_root(m);
    struct moves moves = {0};
    pare_value *start = find_moves(root, &moves);
    struct layer layer;
    if (moves.count == 0 || !pare_node_is(pare_value_producer(start), "Conv|ConvTranspose") ||
        !layer_ending_in(start, &layer))
        return pare_reject(m, "unshared reshapes or Transposes must lead back to a convolution");

    struct channels channels = layer.outputs;
    channels.rank = pare_value_rank(affine_input(root));
    for (size_t i = moves.count; i-- > 0 && channels.axis >= 0;)
        channels.axis = axis_after(moves.nodes[i], channels.axis);
    if (channels.axis < 0)
        return pare_reject(m, "the channels must stay an axis of their own");

    struct affine affine;
    pare_status status = affine_read(m, root, channels, &affine);
    if (status == PARE_OK)
        status = layer_absorb_after(m, &layer, &affine);
    if (status != PARE_OK)
        return status;

    pare_value *value = layer.output;
    for (size_t i = moves.count; i-- > 0;)
        value = draft_copy_reading(m, moves.nodes[i], pare_node_input(moves.nodes[i], 0), value);
    return commit_reordered_as(m, value);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Add|Sub|Mul|Div|BatchNormalization", fuse, NULL);
}

PARE_PLUGIN("fuse-conv-squeeze", "Fold a bias or a factor behind a Squeeze into a convolution",
            init);
