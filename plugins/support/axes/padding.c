#include "support/axes/padding.h"

#include <string.h>

bool add_pads(const pare_node *pad, int rank, int64_t *total)
{
    int64_t axes[PARE_MAX_RANK];
    for (int i = 0; i < rank; i++)
        axes[i] = i;
    int count = pare_operand_ints(pad, "axes", axes, PARE_MAX_RANK);
    if (count == PARE_ABSENT)
        count = rank;

    int64_t pads[2 * PARE_MAX_RANK];
    if (count < 1 || !pare_normalize_axes(axes, (size_t)count, rank) ||
        pare_operand_ints(pad, "pads", pads, sizeof pads / sizeof *pads) != 2 * count)
        return false;

    for (int i = 0; i < 2 * count; i++) {
        if (pads[i] < 0 || pads[i] > INT32_MAX)
            return false;
        total[axes[i % count] + (i < count ? 0 : rank)] += pads[i];
    }
    return true;
}

bool window_pads_of(const pare_node *node, int rank, struct window_pads *pads)
{
    if (rank < 3 || rank > PARE_MAX_RANK)
        return false;
    *pads = (struct window_pads){.axes = (size_t)rank - 2};

    size_t count = 0;
    const int64_t *own = pare_node_ints(node, "pads", &count);
    const char *mode = pare_node_string(node, "auto_pad", "NOTSET");
    if (strcmp(mode, "NOTSET") != 0)
        return strcmp(mode, "VALID") == 0 && !own;
    if (own && count != 2 * pads->axes)
        return false;

    for (size_t i = 0; i < count; i++) {
        if (own[i] < 0 || own[i] > INT32_MAX)
            return false;
        pads->sizes[i] = own[i];
    }
    return true;
}

bool window_pads_are_zero(const struct window_pads *pads)
{
    for (size_t i = 0; i < 2 * pads->axes; i++) {
        if (pads->sizes[i] != 0)
            return false;
    }
    return true;
}

pare_status window_pads_join(pare_match *m, const pare_node *pad, int rank,
                             struct window_pads *pads, double *filling)
{
    *filling = 0;
    if (strcmp(pare_node_string(pad, "mode", "constant"), "constant") != 0 ||
        pare_operand_numbers(pad, "value", filling, 1) == PARE_UNKNOWN)
        return pare_reject(m, "the Pad must fill with a known constant");
    if (!window_pads_of(pare_root(m), rank, pads))
        return pare_reject(m, "the rank must be known, and the pads not be left to auto_pad");

    int64_t outer[2 * PARE_MAX_RANK] = {0};
    if (!add_pads(pad, rank, outer))
        return pare_reject(m, "the Pad's pads must be constant, and none be negative");
    if (outer[0] || outer[1] || outer[rank] || outer[rank + 1])
        return pare_reject(m, "pads must be zero on the batch and channel axes");

    for (size_t i = 0; i < pads->axes; i++) {
        pads->sizes[i] += outer[2 + i];
        pads->sizes[pads->axes + i] += outer[(size_t)rank + 2 + i];
    }
    return PARE_OK;
}

pare_node *window_pads_apply(pare_match *m, const struct window_pads *pads)
{
    pare_node *draft = pare_edit(m, pare_root(m));
    pare_remove_attribute(draft, "auto_pad");
    pare_set_ints(draft, "pads", pads->sizes, 2 * pads->axes);
    return draft;
}
