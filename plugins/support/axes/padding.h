/* The pads of a Pad, and their move into a convolution or a pool. */
#ifndef PLUGINS_SUPPORT_AXES_PADDING_H
#define PLUGINS_SUPPORT_AXES_PADDING_H

#include <onnxpare/plugin.h>

/* Adds a Pad's pads to `total`, which has all beginnings and then all ends of `rank` axes.
 * False when they are not known, or one is negative. */
bool add_pads(const pare_node *pad, int rank, int64_t *total);

/* The pads of a convolution or a pool, as its attribute has them. */
struct window_pads {
    size_t axes;
    int64_t sizes[2 * PARE_MAX_RANK];
};

/* The node's own pads. False when they are left to `auto_pad`, or are not valid. */
bool window_pads_of(const pare_node *node, int rank, struct window_pads *pads);
bool window_pads_are_zero(const struct window_pads *pads);
/* Sums the pads of the root and of `pad`, which fills with `*filling`; or rejects. */
pare_status window_pads_join(pare_match *m, const pare_node *pad, int rank,
                             struct window_pads *pads, double *filling);
/* Drafts a copy of the root that has these pads. */
pare_node *window_pads_apply(pare_match *m, const struct window_pads *pads);

#endif
