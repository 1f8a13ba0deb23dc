/* CastLike(x, like) -> Cast<to = the element type of like>(x)
 *
 * That is the definition of CastLike. The two have the same other attributes.
 */
#include "support/lowering/lowering.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    (void)dtype;
    pare_dtype to = pare_value_dtype(pare_node_input(node, 1));
    /* No case: only an unknown operator hides a type. */
    if (to == PARE_UNDEFINED)
        return pare_reject(m, "the type to cast to is not known");

    pare_node *cast = pare_emit(m, "y = Cast(x)");
    pare_copy_attributes(cast, node);
    pare_set_int(cast, "to", to);
    return pare_commit_as(m, pare_node_output(cast, 0));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "CastLike", lower);
}

PARE_PLUGIN("lower-cast-like", "Turn CastLike into Cast", init);
