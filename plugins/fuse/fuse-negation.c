/* a + Neg(b) -> a - b, and a - Neg(b) -> a + b
 *
 * Both are exact, for floats and for integers that wrap.
 */
#include <onnxpare/plugin.h>

static pare_status init(pare_registry *r)
{
    pare_add_replacement(r, "y = Add(a, Neg(b))", "y = Sub(a, b)");
    return pare_add_replacement(r, "y = Sub(a, Neg(b))", "y = Add(a, b)");
}

PARE_PLUGIN("fuse-negation", "Fold a Neg into the Add or the Sub that reads it", init);
