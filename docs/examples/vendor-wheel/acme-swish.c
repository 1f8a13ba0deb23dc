/* Mul(x, Sigmoid(x)) -> com.acme::Swish(x) */
#include <onnxpare/plugin.h>

static pare_status init(pare_registry *r)
{
    return pare_add_replacement(r, "y = Mul(x:float, Sigmoid(x))", "y = com.acme::Swish(x)");
}

PARE_PLUGIN("acme-swish", "Use Acme's kernel for Swish", init);
