/* Permutations of axes, as a Transpose has them. */
#ifndef PLUGINS_SUPPORT_AXES_PERMUTATION_H
#define PLUGINS_SUPPORT_AXES_PERMUTATION_H

#include <onnxpare/plugin.h>

/* Axis i of the result is axis axes[i] of the operand. */
struct permutation {
    int rank;
    int64_t axes[PARE_MAX_RANK];
};

/* False for a node that is no Transpose, or whose permutation is unknown or invalid. */
bool permutation_of(const pare_node *node, struct permutation *permutation);
/* `first` and then `second`, which have one rank. */
struct permutation permutation_then(const struct permutation *first,
                                    const struct permutation *second);
struct permutation permutation_inverse(const struct permutation *permutation);
bool permutations_equal(const struct permutation *a, const struct permutation *b);
bool permutation_is_identity(const struct permutation *permutation);
/* Whether it moves only axes of size 1 in `value`, so that the elements keep their order. */
bool permutation_keeps_order(const struct permutation *permutation, const pare_value *value);
/* Whether the node is a Transpose that only swaps `axis`, which may be negative, with the next. */
bool swaps_axis_with_next(const pare_node *node, int axis);
/* Drafts a Transpose; for the identity, gives `value` itself. */
pare_value *draft_transpose(pare_match *m, pare_value *value,
                            const struct permutation *permutation);

#endif
