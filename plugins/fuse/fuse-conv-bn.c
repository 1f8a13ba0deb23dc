/* BatchNormalization(Conv(x, w, b)) -> Conv(x, w * s, b * s + t)
 *
 * With stored statistics, a BatchNormalization is a scale s and a shift t for each channel.
 * Each channel of a Conv or a ConvTranspose is linear in weights and a bias of its own.
 */
#include "support/layers/layer.h"

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = BatchNormalization(_...)", fold_root_into_layer,
                         "Conv|ConvTranspose");
}

PARE_PLUGIN("fuse-conv-bn", "Fold a BatchNormalization into the convolution before it", init);
