/* Cast<to = T>(x: T)   -> x
 * CastLike(x, like: T) -> Cast<to = T>(x)
 *
 * A Cast between equal 8-bit float types stays, since it may saturate an infinity.
 */
#include "support/graph/no-op.h"

static pare_status eliminate_cast(pare_match *m, void *data)
{
    (void)data;
    const pare_node *cast = pare_root(m);
    pare_dtype from = pare_value_dtype(pare_node_input(cast, 0));
    if (from == PARE_UNDEFINED || from != pare_value_dtype(pare_node_output(cast, 0)))
        return pare_reject(m, "the input is not known to have the target type");
    if (!pare_dtype_is_ordinary(from) && from != PARE_STRING)
        return pare_reject(m, "a Cast to %s may saturate", pare_dtype_name(from));
    return commit_bypass(m);
}

static pare_status name_the_type(pare_match *m, void *data)
{
    (void)data;
    pare_dtype to = pare_value_dtype(pare_node_input(pare_root(m), 1));
    if (to == PARE_UNDEFINED)
        return pare_reject(m, "the target type is not known");

    pare_node *cast = pare_edit(m, pare_root(m));
    pare_set_op(cast, "Cast");
    pare_set_input(cast, 1, NULL);
    pare_set_int(cast, "to", to);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_add_node_rule(r, "Cast|CastLike", eliminate_cast, NULL);
    return pare_add_node_rule(r, "CastLike", name_the_type, NULL);
}

PARE_PLUGIN("eliminate-cast", "Remove a Cast to the same type, and turn CastLike into Cast", init);
