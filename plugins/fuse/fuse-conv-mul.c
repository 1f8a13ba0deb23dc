/* Mul(Conv(x, w, b), s) -> Conv(x, w * s, b * s)
 *
 * Each channel of a Conv or a ConvTranspose is linear in weights and a bias of its own, so they
 * can take a constant factor or divisor that only varies along the channels.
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
    pare_add_rule(r,
                  "conv! = Conv|ConvTranspose(_, _:const, _?)\n"
                  "y = Mul|Div(conv, _:const)",
                  fuse, NULL);
    return pare_add_rule(r,
                         "conv! = Conv|ConvTranspose(_, _:const, _?)\n"
                         "y = Neg(conv)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-conv-mul", "Fold a constant factor into a convolution's weights", init);
