/* Mul(Conv(x, w, b), s) -> Conv(x, w * s, b * s)
 *
 * Each channel of a Conv or a ConvTranspose is linear in weights and a bias of its own, so they
 * can take a constant factor or divisor that only varies along the channels.
 */
#include "support/layers/layer.h"

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Mul|Div|Neg(_...)", fold_root_into_layer, "Conv|ConvTranspose");
}

PARE_PLUGIN("fuse-conv-mul", "Fold a constant factor into a convolution's weights", init);
