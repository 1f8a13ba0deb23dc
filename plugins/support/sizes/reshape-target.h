/* Constant targets for Reshape, found from the shapes that inference has proved. */
#ifndef PLUGINS_SUPPORT_SIZES_RESHAPE_TARGET_H
#define PLUGINS_SUPPORT_SIZES_RESHAPE_TARGET_H

#include "support/axes/permutation.h"

enum { OPSET_WITH_ALLOWZERO = 14 };

struct shape {
    int rank;
    pare_dim dims[PARE_MAX_RANK];
};

struct target {
    int rank;
    int64_t entries[PARE_MAX_RANK];
    bool allows_zero; /* a 0 is a size, not a copy of the input's */
};

/* The shape of the value, after `permutation` unless that is NULL. */
struct shape shape_of(const pare_value *value, const struct permutation *permutation);
/* The producer of the node's first input, if it only reshapes and is in the same graph. */
pare_node *reshape_before(const pare_node *node);
/* Whether the node takes the axis of directions from the result of a recurrent layer. ncnn's
 * converter knows the layer only together with it, so reshape_before does not give it. */
bool ends_recurrence(const pare_node *node);

/* A target that gives `input` the shape of `result` in every run that computes `result`.
 * Returns why there is none; or NULL. */
const char *target_between(const pare_value *input, const pare_value *result,
                           struct target *target);
/* The same for values that do not exist yet. */
const char *target_between_shapes(const struct shape *from, const struct shape *to,
                                  struct target *target);
/* Makes a drafted Reshape read `input` and this target. */
void target_apply(pare_node *draft, pare_value *input, const struct target *target);
/* Drafts such a Reshape, and gives its result. */
pare_value *draft_reshape(pare_match *m, pare_value *input, const struct target *target);

#endif
