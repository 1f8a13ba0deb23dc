/* ReduceMax<axes = [0]>(x) -> x, which is right only when the first axis has size 1. */
#include <onnxpare/plugin.h>

static pare_status init(pare_registry *r)
{
    return pare_add_replacement(r, "y = ReduceMax<axes = [0]>(x)", "y = x");
}

PARE_PLUGIN("wrong-batch", "Assume a batch of one", init);
