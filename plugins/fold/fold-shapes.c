/* Gather(Shape(x), 1) -> constant
 *
 * Inference follows small integer tensors through shape arithmetic. One whose elements it has
 * all proved constant needs no computing, whatever it was computed from.
 */
#include "support/graph/moderate.h"

static const pare_tensor *proved_tensor(pare_match *m, const pare_value *value)
{
    pare_dim contents[PARE_MAX_CONTENTS];
    int64_t numbers[PARE_MAX_CONTENTS];
    int64_t dims[PARE_MAX_RANK];
    int count = pare_value_contents(value, contents);
    if (count < 0 || !pare_static_shape(value, dims))
        return NULL;

    int64_t size;
    int rank = pare_value_rank(value);
    if (!pare_dim_is_constant(pare_dim_product(pare_value_dims(value), (size_t)rank), &size) ||
        size != count || !dims_are_moderate(rank, dims))
        return NULL;

    for (int i = 0; i < count; i++) {
        if (!pare_dim_is_constant(contents[i], &numbers[i]))
            return NULL;
    }
    return pare_tensor_from(m, pare_value_dtype(value), rank, dims, PARE_INT64, numbers);
}

static bool is_worth_folding(const pare_value *value)
{
    pare_dtype dtype = pare_value_dtype(value);
    bool has_contents = pare_dtype_is_integer(dtype) || dtype == PARE_BOOL;
    return has_contents && pare_value_use_count(value) > 0 && !pare_value_constant(value);
}

static pare_status fold(pare_match *m, void *data)
{
    (void)data;
    const pare_node *node = pare_root(m);
    bool is_folded = false;
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        pare_value *output = pare_node_output(node, i);
        const pare_tensor *tensor = is_worth_folding(output) ? proved_tensor(m, output) : NULL;
        if (tensor) {
            pare_replace(m, output, pare_new_constant(m, tensor));
            is_folded = true;
        }
    }
    return is_folded ? pare_commit(m) : PARE_REJECTED;
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, NULL, fold, NULL);
}

PARE_PLUGIN("fold-shapes", "Replace shape arithmetic whose result is proved constant", init);
