/* Tensors that pick their elements from another, axis by axis: a slice, a padding, a tiling, a
 * gathering or a broadcast. They are lazy, so the source may be of any size. */
#ifndef PLUGINS_OPS_EVALUATE_SELECTION_H
#define PLUGINS_OPS_EVALUATE_SELECTION_H

#include "ops/evaluate/evaluation.h"

/* What an index beyond an axis of the source stands for. */
enum beyond { BEYOND_ERROR, BEYOND_FILLER, BEYOND_EDGE, BEYOND_REFLECT, BEYOND_WRAP };

/* Index i on an axis of the result reads index start + i * step of the source. */
struct pick {
    int64_t start;
    int64_t step;
    enum beyond beyond;
};

/* Both shapes have one rank. They may be any that hold the elements. */
struct selection {
    struct extent from;
    struct extent to;
    struct pick picks[PARE_MAX_RANK];
    unsigned char filler[16]; /* one element */
};

/* Picks index i for index i on every axis. */
struct selection select_all(const struct extent *from, const struct extent *to);
const pare_tensor *apply_selection(struct evaluation *e, const pare_tensor *source,
                                   const struct selection *selection);
/* The source with only these indices, which may be negative, along one axis of `from`. */
const pare_tensor *take_along(struct evaluation *e, const pare_tensor *source,
                              const struct extent *from, int axis, const int64_t *indices,
                              size_t count);
/* These take NULL. */
const pare_tensor *broadcast_to(struct evaluation *e, const pare_tensor *source,
                                const struct extent *shape);
const pare_tensor *reshape_to(struct evaluation *e, const pare_tensor *source,
                              const struct extent *shape);

#endif
