/* Constant targets for Reshape, found from the shapes that inference has proved. */
#ifndef PLUGINS_SUPPORT_SIZES_RESHAPE_TARGET_H
#define PLUGINS_SUPPORT_SIZES_RESHAPE_TARGET_H

#include <onnxpare/plugin.h>

/* The operators that only give their input's elements another shape. */
#define RESHAPES "Reshape|Flatten|Squeeze|Unsqueeze"

enum { OPSET_WITH_ALLOWZERO = 14 };

struct target {
    int rank;
    int64_t entries[PARE_MAX_RANK];
    bool allows_zero; /* a 0 is a size, not a copy of the input's */
};

/* A target that gives `input` the shape of `result` in every run that computes `result`.
 * Returns why there is none; or NULL. */
const char *target_between(const pare_value *input, const pare_value *result,
                           struct target *target);
/* Makes a drafted Reshape read `input` and this target. */
void target_apply(pare_node *draft, pare_value *input, const struct target *target);

#endif
