/* Resize(x, scales = [1, 1, ...]) -> x
 *
 * At a scale of 1 each output lies exactly on its input, whatever the interpolation. An equal
 * shape is enough with `sizes`, but not with `scales`: 1.2 leaves a size of 4 as it is, and still
 * moves the samples.
 */
#include "support/graph/no-op.h"

#include <string.h>

static bool shifts_samples(const pare_node *resize)
{
    const char *mode = pare_node_string(resize, "coordinate_transformation_mode", "");
    return strcmp(mode, "tf_crop_and_resize") == 0 || strcmp(mode, "tf_half_pixel_for_nn") == 0;
}

static bool has_scale_one(const pare_node *resize)
{
    if (pare_operand_value(resize, "sizes")) {
        const char *policy = pare_node_string(resize, "keep_aspect_ratio_policy", "stretch");
        return strcmp(policy, "stretch") == 0 && keeps_shape(resize);
    }
    return pare_is_constant_of(pare_operand_value(resize, "scales"), 1);
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    if (!has_scale_one(pare_root(m)))
        return pare_reject(m, "the scale must be 1 on every axis");
    if (shifts_samples(pare_root(m)))
        return pare_reject(m, "the coordinate transformation moves the samples");
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Resize|Upsample", eliminate, NULL);
}

PARE_PLUGIN("eliminate-resize", "Remove a Resize by a scale of 1", init);
