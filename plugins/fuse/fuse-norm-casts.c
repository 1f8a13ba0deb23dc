/* Cast(LayerNormalization(Cast(x), ones)) -> LayerNormalization(x, ones)
 *
 * With `stash_type` 1, a LayerNormalization or an RMSNormalization of a 16-bit float widens it to
 * float32 and narrows the result by itself, before it applies its scale.
 */
#include "support/graph/draft.h"
#include "support/graph/rounding.h"

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const pare_node *norm = pare_bound_node(m, "norm");
    pare_value *x = pare_bound(m, "x");
    if (pare_value_dtype(x) != pare_value_dtype(pare_bound(m, "y")))
        return pare_reject(m, "the second Cast must go back to the type of x");
    if (!pare_is_constant_of(pare_bound(m, "scale"), 1))
        return pare_reject(m, "a scale in float32 would be rounded");
    pare_status status = require_float_operator(m, pare_node_op(norm), x);
    if (status != PARE_OK)
        return status;

    const pare_tensor *ones = pare_value_constant(pare_bound(m, "scale"));
    pare_value *operands[] = {x,
                              pare_new_constant(m, pare_tensor_cast(m, ones, pare_value_dtype(x)))};
    pare_node *narrow = pare_copy_node(m, norm, operands, 2, 1);
    return commit_reordered_as(m, pare_node_output(narrow, 0));
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "wide! = Cast<to = 1>(x:float16|bfloat16)\n"
                         "norm = LayerNormalization|RMSNormalization<stash_type = 1>(wide, scale)\n"
                         "y = Cast(norm)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-norm-casts", "Drop the Casts to and from float32 around a normalization", init);
