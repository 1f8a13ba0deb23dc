/* Pieces: ways to get a run of int64 sizes with two new nodes at most, and what each costs. */
#ifndef PLUGINS_SUPPORT_PIECE_H
#define PLUGINS_SUPPORT_PIECE_H

#include "support/cone.h"
#include "support/sizes.h"

enum { MAX_PIECE = 12, NO_PIECE_COST = 1000 };

enum piece_kind {
    PIECE_NONE,
    PIECE_CONSTANT,  /* `numbers` */
    PIECE_EXISTING,  /* `source` itself */
    PIECE_RESHAPED,  /* `source`, with an axis added or taken away */
    PIECE_SHAPE,     /* the axes `numbers` of `tensor`, which follow each other */
    PIECE_GATHERED,  /* the elements `numbers` of `source`, or else of a new Shape of `tensor` */
    PIECE_CALCULATED /* `op` of `source`, and of `other` or else `numbers` */
};

struct piece {
    enum piece_kind kind;
    int rank;
    int count;
    pare_value *source;
    pare_value *other;
    pare_value *tensor;
    const char *op;
    int64_t numbers[MAX_PIECE];
    int new_nodes;
    cone_part kept; /* the nodes that would have gone, but that the piece reads */
};

/* Where pieces for the match's root come from. */
struct workshop {
    pare_match *m;
    const struct sizes *sizes;
    struct cone cone;
};

/* The cheapest piece with these sizes, as a list or, with rank 0, as one number. */
struct piece piece_find(const struct workshop *workshop, const pare_dim *items, int count,
                        int rank);
int piece_cost(const struct piece *piece);
pare_value *piece_draft(pare_match *m, const struct piece *piece);

#endif
