/* Add(Conv(x, w, b), t) -> Conv(x, w, b + t)
 *
 * A constant that only varies along the channels is a bias, also of a ConvTranspose. A Sub adds
 * the negated constant, or negates the weights.
 */
#include "support/layers/layer.h"

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Add|Sub(_, _)", fold_root_into_layer, "Conv|ConvTranspose");
}

PARE_PLUGIN("fuse-conv-add", "Fold an added constant into a convolution's bias", init);
