/* Not(Not(x)) -> x
 * Abs(Abs(x)) -> Abs(x)
 *
 * An operator that undoes itself, or that has nothing left to do after another. All of these
 * are exact, also for NaN, infinities and the most negative integer.
 */
#include <onnxpare/plugin.h>

static const struct {
    const char *pattern;
    const char *replacement;
} rules[] = {
    {"inner! = Not(x)\n y = Not(inner)", "y = x"},
    {"inner! = Neg(x)\n y = Neg(inner)", "y = x"},
    {"inner! = BitwiseNot(x)\n y = BitwiseNot(inner)", "y = x"},
    {"inner! = Abs(x)\n y = Abs(inner)", "y = inner"},
    {"inner! = Neg(x)\n y = Abs(inner)", "y = Abs(x)"},
    {"inner! = Sign(x)\n y = Sign(inner)", "y = inner"},
    {"inner! = Floor|Ceil|Round(x)\n y = Floor|Ceil|Round(inner)", "y = inner"},
};

static pare_status init(pare_registry *r)
{
    pare_status status = PARE_OK;
    for (size_t i = 0; i < sizeof rules / sizeof *rules && status == PARE_OK; i++)
        status = pare_add_replacement(r, rules[i].pattern, rules[i].replacement);
    return status;
}

PARE_PLUGIN("eliminate-repeated-unary", "Remove Not(Not(x)), Abs(Abs(x)) and the like", init);
