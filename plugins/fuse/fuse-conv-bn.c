/* BatchNormalization(Conv(x, w, b)) -> Conv(x, w * s, b * s + t)
 *
 * With stored statistics, a BatchNormalization is a scale s and a shift t for each channel.
 * Each channel of a Conv or a ConvTranspose is linear in weights and a bias of its own.
 */
#include "support/layers/layer.h"

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    struct layer layer;
    if (!layer_ending_in(pare_bound(m, "conv"), &layer))
        return pare_reject(m, "it needs an unquantized convolution with constant float weights");
    return layer_take_in_root(m, &layer);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "conv! = Conv|ConvTranspose(_, _:const, _?)\n"
                         "y = BatchNormalization(conv, _...)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-conv-bn", "Fold a BatchNormalization into the convolution before it", init);
