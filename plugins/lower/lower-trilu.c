/* Trilu<upper = 1>(x, k) -> Where(column - row < k, 0, x)
 *
 * Trilu keeps the elements on and above diagonal k of each matrix, or with upper = 0 those on and
 * below it. The others become zero.
 */
#include "support/lowering/lowering.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    /* No case: ONNX Runtime has no Trilu for those types either. */
    if (dtype != PARE_BOOL && (dtype == PARE_STRING || !pare_can_emit(m, "Where", dtype)))
        return pare_reject(m, "there is no Where for %s", pare_dtype_name(dtype));

    pare_value *x = pare_node_input(node, 0);
    pare_value *k = pare_node_input(node, 1);
    pare_bind(m, "k", k ? k : pare_new_scalar(m, PARE_INT64, 0));
    pare_bind(m, "height", draft_size(m, x, -2));
    pare_bind(m, "width", draft_size(m, x, -1));
    pare_emit(m, "row = Unsqueeze(Range(0:int64, height, 1:int64), [1])\n"
                 "diagonal = Sub(Range(0:int64, width, 1:int64), row)");
    pare_emit(m, pare_node_int(node, "upper", 1) ? "dropped = Less(diagonal, k)"
                                                 : "dropped = Greater(diagonal, k)");
    if (dtype == PARE_BOOL)
        return pare_commit_as(m, emit_value(m, "y = And(x, Not(dropped))"));
    return pare_commit_as(m, emit_value(m, "y = Where(dropped, 0, x)"));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "Trilu", lower);
}

PARE_PLUGIN("lower-trilu", "Spell out Trilu with a mask", init);
