/* Derivations: ways to get a run of int64 sizes with two new nodes at most, and what each costs. */
#ifndef PLUGINS_ELIMINATE_SHAPE_REBUILD_DERIVATION_H
#define PLUGINS_ELIMINATE_SHAPE_REBUILD_DERIVATION_H

#include "eliminate/shape-rebuild/feeders.h"
#include "support/sizes/sizes.h"

enum { MAX_DERIVED_SIZES = 12, NO_DERIVATION_COST = 1000 };

enum derivation_kind {
    DERIVATION_NONE,
    DERIVATION_CONSTANT,  /* `numbers` */
    DERIVATION_EXISTING,  /* `source` itself */
    DERIVATION_RESHAPED,  /* `source`, with an axis added or taken away */
    DERIVATION_SHAPE,     /* the axes `numbers` of `tensor`, which follow each other */
    DERIVATION_GATHERED,  /* the elements `numbers` of `source`, or else of a new Shape of `tensor`
                           */
    DERIVATION_CALCULATED /* `op` of `source`, and of `other` or else `numbers` */
};

struct derivation {
    enum derivation_kind kind;
    int rank;
    int count;
    pare_value *source;
    pare_value *other;
    pare_value *tensor;
    const char *op;
    int64_t numbers[MAX_DERIVED_SIZES];
    int new_nodes;
    feeder_set kept; /* the nodes that would have gone, but that the derivation reads */
};

/* Where derivations for the match's root come from. */
struct workshop {
    pare_match *m;
    const struct sizes *sizes;
    struct feeders feeders;
};

/* The cheapest derivation with these sizes, as a list or, with rank 0, as one number. */
struct derivation derivation_find(const struct workshop *workshop, const pare_dim *items, int count,
                                  int rank);
int derivation_cost(const struct derivation *derivation);
pare_value *derivation_draft(pare_match *m, const struct derivation *derivation);

#endif
