/* Add(Conv(x, w, b), t) -> Conv(x, w, b + t)
 *
 * A constant that only varies along the channels is a bias, also of a ConvTranspose. A Sub adds
 * the negated constant, or negates the weights.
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
                  "y = Add|Sub(conv, _:const)",
                  fuse, NULL);
    return pare_add_rule(r,
                         "conv! = Conv|ConvTranspose(_, _:const, _?)\n"
                         "y = Sub(_:const, conv)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-conv-add", "Fold an added constant into a convolution's bias", init);
