/* Tanh(x) -> an operator that no runtime has. */
#include <onnxpare/plugin.h>

static pare_status init(pare_registry *r)
{
    return pare_add_replacement(r, "y = Tanh(x)", "y = com.example::Missing(x)");
}

PARE_PLUGIN("wrong-operator", "Emit an operator that cannot run", init);
