#include "merge/transposes/layout.h"

#include "support/axes/axis-set.h"
#include "support/axes/slice.h"
#include "support/graph/broadcast.h"
#include "support/graph/rounding.h"

enum { MAX_PADS = 2 * PARE_MAX_RANK };

static const char REDUCTIONS[] = "ReduceSum|ReduceMean|ReduceMax|ReduceMin";

/* One over the last axis alone is the fastest there is, and may be part of a normalization that
 * runtimes fuse. In another layout, a sum's terms share accumulators in another way. */
static bool is_movable_reduction(pare_match *m, const pare_node *node, int rank)
{
    const pare_value *terms = pare_node_input(node, 0);
    if (pare_node_is(node, "ReduceSum|ReduceMean") &&
        why_not_regroup(m, terms, pare_node_output(node, 0)))
        return false;

    axis_set axes = axis_set_of(node, terms);
    return pare_node_int(node, "keepdims", 1) && axes && axes != (axis_set)1 << (rank - 1);
}

bool suits_any_layout(pare_match *m, const pare_node *node, int rank)
{
    if (rank < 2 || pare_node_output_count(node) != 1 ||
        pare_value_rank(pare_node_output(node, 0)) != rank)
        return false;
    if (pare_node_domain(node)[0] == '\0' && pare_node_opset(node) < FIRST_BROADCASTING_OPSET)
        return false;

    int64_t numbers[MAX_PADS];
    if (pare_node_is(node, "Concat")) {
        numbers[0] = pare_node_int(node, "axis", rank);
        return pare_normalize_axes(numbers, 1, rank);
    }
    if (pare_node_is(node, "Pad")) {
        return !pare_operand_value(node, "axes") &&
               pare_operand_ints(node, "pads", numbers, MAX_PADS) == 2 * rank;
    }
    if (pare_node_is(node, "Slice")) {
        /* New axes are int64, and all the operands must have one type. */
        const pare_value *starts = pare_operand_value(node, "starts");
        struct slice slice;
        return (!starts || pare_value_dtype(starts) == PARE_INT64) &&
               pare_value_rank(pare_node_input(node, 0)) == rank && slice_read(node, &slice);
    }
    if (pare_node_is(node, REDUCTIONS))
        return pare_value_rank(pare_node_input(node, 0)) == rank &&
               is_movable_reduction(m, node, rank);
    return is_movable_elementwise(node);
}

size_t data_input_count(const pare_node *node)
{
    bool has_one = pare_node_is(node, "Pad|Slice") || pare_node_is(node, REDUCTIONS);
    return has_one ? 1 : pare_node_input_count(node);
}

static void permute_pads(pare_node *draft, const pare_node *node,
                         const struct permutation *permutation)
{
    int rank = permutation->rank;
    int64_t pads[MAX_PADS] = {0};
    int64_t permuted[MAX_PADS];
    pare_operand_ints(node, "pads", pads, MAX_PADS);
    for (int i = 0; i < rank; i++) {
        permuted[i] = pads[permutation->axes[i]];
        permuted[rank + i] = pads[rank + permutation->axes[i]];
    }
    pare_set_operand_ints(draft, "pads", permuted, 2 * (size_t)rank);
}

/* `places` says where each axis has gone. */
static void move_axes(pare_node *draft, const pare_node *node, const struct permutation *places)
{
    struct slice slice;
    if (pare_node_is(node, "Concat")) {
        int64_t axis = pare_node_int(node, "axis", 0);
        pare_set_int(draft, "axis", places->axes[axis < 0 ? axis + places->rank : axis]);
    } else if (slice_read(node, &slice)) {
        for (int i = 0; i < slice.count; i++)
            slice.axes[i] = places->axes[slice.axes[i]];
        pare_set_operand_ints(draft, "axes", slice.axes, (size_t)slice.count);
    } else if (pare_node_is(node, REDUCTIONS)) {
        axis_set axes = axis_set_of(node, pare_node_input(node, 0));
        axis_set moved = 0;
        for (int i = 0; i < places->rank; i++)
            moved |= (axes >> i & 1) << places->axes[i];
        axis_set_apply(draft, pare_node_input(node, 0), moved);
    }
}

pare_node *draft_permuted(pare_match *m, const pare_node *node,
                          const struct permutation *permutation)
{
    size_t count = pare_node_input_count(node);
    pare_value **inputs = pare_scratch(m, count + 1, sizeof(pare_value *));
    if (!inputs)
        return NULL;
    for (size_t i = 0; i < count; i++)
        inputs[i] = pare_node_input(node, i);

    pare_node *draft = pare_copy_node(m, node, inputs, count, 1);
    struct permutation places = permutation_inverse(permutation);
    if (pare_node_is(node, "Pad"))
        permute_pads(draft, node, permutation);
    else
        move_axes(draft, node, &places);
    return draft;
}
