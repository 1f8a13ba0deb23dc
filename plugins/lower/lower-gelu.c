/* Gelu(x) -> 0.5 * x * (Erf(x / sqrt(2)) + 1)
 *
 * That is the definition of Gelu. Its approximation has Tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))
 * in place of the Erf. GeGLU(x, b) is Gelu(x) * b. For a negative x the sum nearly cancels, so
 * 16-bit floats are widened.
 */
#include "support/lowering/moments.h"

#include <math.h>
#include <string.h>

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    struct population wide = widened_input(m);
    pare_bind(m, "x", wide.value);
    bind_number(m, "one", wide.dtype, 1);
    bind_number(m, "half", wide.dtype, 0.5);
    if (strcmp(pare_node_string(node, "approximate", "none"), "tanh") == 0) {
        bind_number(m, "weight", wide.dtype, 0.044715);
        bind_number(m, "slope", wide.dtype, sqrt(2 / M_PI));
        pare_emit(m, "curve = Tanh(Mul(Add(x, Mul(Mul(x, Mul(x, x)), weight)), slope))");
    } else {
        bind_number(m, "root", wide.dtype, M_SQRT2);
        pare_emit(m, "curve = Erf(Div(x, root))");
    }

    pare_value *y = emit_value(m, "y = Mul(Mul(x, half), Add(curve, one))");
    return commit_gated(m, draft_cast(m, y, wide.dtype, dtype));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "Gelu|GeGLU", lower);
}

PARE_PLUGIN("lower-gelu", "Spell out Gelu and GeGLU with Erf or Tanh", init);
