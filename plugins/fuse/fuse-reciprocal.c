/* x * (1 / d) -> x / d
 *
 * For floats the two agree up to rounding. Normalizations are mostly exported in the first form,
 * and are fused from the second, here and in runtimes. That is why x * Pow(d, -0.5) becomes
 * x / Sqrt(d) too.
 */
#include "support/activation.h"

static const struct form {
    const char *pattern;
    const char *replacement;
} forms[] = {
    {"y = Mul(x, Reciprocal(d))", "y = Div(x, d)"},
    {"y = Mul(x, Div(1, d))", "y = Div(x, d)"},
    {"y = Mul(x, Pow(d, -0.5))", "y = Div(x, Sqrt(d))"},
};

static pare_status fuse(pare_match *m, void *replacement)
{
    pare_status status = require_operator(m, "Div", pare_bound(m, "d"));
    if (status != PARE_OK)
        return status;

    pare_emit(m, replacement);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_status status = PARE_OK;
    for (size_t i = 0; i < sizeof forms / sizeof *forms && status == PARE_OK; i++)
        status = pare_add_rule(r, forms[i].pattern, fuse, (void *)forms[i].replacement);
    return status;
}

PARE_PLUGIN("fuse-reciprocal", "Turn a product with a reciprocal into a Div", init);
