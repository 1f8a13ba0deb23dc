/* Reshape(Pad(Reshape(x))) -> Reshape(Pad(x))
 *                          -> Pad(Reshape(x))
 *
 * A Pad only concerns the axes that it lengthens. If one of the two reshapes leaves those axes
 * whole, the Pad can change places with it, and the reshapes become one or none.
 */
#include "support/axes/dims.h"
#include "support/axes/padding.h"
#include "support/sizes/reshape-target.h"

#include <string.h>

/* All beginnings, and then all ends. */
struct pads {
    int rank;
    int64_t sizes[2 * PARE_MAX_RANK];
};

/* The pads of `from`, on the same axes of `to`. False when a reshape joins or parts one of them. */
static bool carry_pads(const struct pads *pads, const pare_value *from, const pare_value *to,
                       struct pads *carried)
{
    *carried = (struct pads){.rank = pare_value_rank(to)};
    int place = -1;
    for (int axis = 0; axis < pads->rank; axis++) {
        int64_t before = pads->sizes[axis];
        int64_t after = pads->sizes[pads->rank + axis];
        if (before == 0 && after == 0)
            continue;
        place = reshaped_axis(from, axis, to, place + 1);
        if (place < 0)
            return false;
        carried->sizes[place] = before;
        carried->sizes[carried->rank + place] = after;
    }
    return place >= 0;
}

/* The shape of the value with the pads added, for a sign of 1, or taken off, for -1. */
static struct shape shape_with(const pare_value *value, const struct pads *pads, int sign)
{
    struct shape shape = shape_of(value, NULL);
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t added = pads->sizes[axis] + pads->sizes[shape.rank + axis];
        shape.dims[axis] = pare_dim_add(shape.dims[axis], pare_dim_of(sign * added));
    }
    return shape;
}

static pare_value *draft_pad(pare_match *m, const pare_node *pad, pare_value *value,
                             const struct pads *pads)
{
    pare_value *operands[] = {value, NULL, pare_operand_value(pad, "value")};
    pare_node *copy = pare_copy_node(m, pad, operands, operands[2] ? 3 : 1, 1);
    pare_set_operand_ints(copy, "pads", pads->sizes, 2 * (size_t)pads->rank);
    return pare_node_output(copy, 0);
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    const pare_node *pad = pare_parent(pare_root(m), 0, "Pad");
    const pare_node *first = pad ? reshape_before(pad) : NULL;
    const pare_value *inner = pare_node_output(first, 0);
    const pare_value *padded = pare_node_output(pad, 0);
    if (!pare_only_user(inner) || !pare_only_user(padded))
        return pare_reject(m,
                           "the input must come from a reshape and a Pad that have no other use");

    /* Runtimes have the other modes only for certain axes and ranks. */
    struct pads pads = {.rank = pare_value_rank(inner)};
    if (strcmp(pare_node_string(pad, "mode", "constant"), "constant") != 0 ||
        !add_pads(pad, pads.rank, pads.sizes))
        return pare_reject(m, "the Pad must fill with a constant, by known pads that do not crop");

    pare_value *x = pare_node_input(first, 0);
    const pare_value *y = pare_node_output(pare_root(m), 0);
    struct pads carried;
    bool pads_first = carry_pads(&pads, inner, x, &carried);
    if (!pads_first && !carry_pads(&pads, padded, y, &carried))
        return pare_reject(m, "both reshapes join or part a padded axis");

    struct shape from = pads_first ? shape_with(x, &carried, 1) : shape_of(x, NULL);
    struct shape to = pads_first ? shape_of(y, NULL) : shape_with(y, &carried, -1);
    struct target target;
    const char *obstacle = target_between_shapes(&from, &to, &target);
    if (obstacle)
        return pare_reject(m, "%s", obstacle);
    if (pads_first)
        return pare_commit_as(m, draft_reshape(m, draft_pad(m, pad, x, &carried), &target));
    return pare_commit_as(m, draft_pad(m, pad, draft_reshape(m, x, &target), &carried));
}

static pare_status init(pare_registry *r)
{
    return pare_add_trait_rule(r, PARE_RESHAPES, merge, NULL);
}

PARE_PLUGIN("merge-reshape-pad", "Join two reshapes across a Pad", init);
