/* Gelu(x) -> 0.5 * x * (Erf(x / sqrt(2)) + 1)
 *
 * That is the definition of Gelu. Its approximation has Tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))
 * in place of the Erf.
 */
#include "support/lowering/lowering.h"

#include <string.h>

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    if (strcmp(pare_node_string(node, "approximate", "none"), "tanh") == 0)
        pare_emit(m, "cubic = Add(x, Mul(Mul(x, Mul(x, x)), 0.044715))\n"
                     "curve = Tanh(Mul(cubic, 0.7978845608028654))");
    else
        pare_emit(m, "curve = Erf(Div(x, 1.4142135623730951))");

    bind_number(m, "one", dtype, 1);
    return pare_commit_as(m, emit_value(m, "y = Mul(Mul(x, 0.5), Add(curve, one))"));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "Gelu", lower);
}

PARE_PLUGIN("lower-gelu", "Spell out Gelu with Erf, or its approximation with Tanh", init);
