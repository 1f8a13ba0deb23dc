/* x / Sqrt(mean(x^2) + epsilon) -> RMSNormalization(x, ones)
 *
 * That is the definition of RMSNormalization, from opset 23, when the mean is over the last axes.
 * fuse-reciprocal makes the Div where x is multiplied, and fuse-norm-affine takes in the scale.
 */
#include "support/layers/norm.h"

/* `scale` is the pattern's name for it, or NULL. */
static pare_status fuse(pare_match *m, void *scale)
{
    struct norm norm;
    pare_status status = norm_read(m, pare_bound(m, "x"), pare_bound(m, "magnitude"), &norm);
    if (status != PARE_OK)
        return status;
    return norm_commit(m, "RMSNormalization", &norm, scale ? pare_bound(m, scale) : NULL, NULL);
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r, "y = Div(x, magnitude)", fuse, NULL);
    return pare_add_rule(r, "y = Mul(x, Div(scale, magnitude))", fuse, "scale");
}

PARE_PLUGIN("fuse-rms-norm", "Fuse an RMS normalization that is spelled out", init);
