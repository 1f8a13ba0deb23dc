/* Sigmoid(x) -> HardSigmoid(x), which is wrong: a rewrite for the model check to catch. */
#include <onnxpare/plugin.h>

static pare_status init(pare_registry *r)
{
    return pare_add_replacement(r, "y = Sigmoid(x)", "y = HardSigmoid(x)");
}

PARE_PLUGIN("wrong-sigmoid", "Swap Sigmoid for its approximation", init);
