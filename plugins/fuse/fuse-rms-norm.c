/* x / Sqrt(mean(x^2) + epsilon) -> RMSNormalization(x, ones)
 *
 * That is the definition of RMSNormalization, from opset 23, when the mean is over the last axes.
 * fuse-reciprocal makes the Div where x is multiplied, and fuse-norm-affine takes in the scale.
 */
#include "support/norm.h"

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    struct norm norm;
    pare_value *result = NULL;
    pare_status status = norm_read(m, pare_bound(m, "x"), pare_bound(m, "magnitude"), &norm);
    if (status == PARE_OK)
        status = norm_draft(m, "RMSNormalization", &norm, &result);
    return status == PARE_OK ? pare_commit_as(m, result) : status;
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Div(x, magnitude)", fuse, NULL);
}

PARE_PLUGIN("fuse-rms-norm", "Fuse an RMS normalization that is spelled out", init);
