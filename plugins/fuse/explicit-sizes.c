/* Resize(x, sizes) -> Resize(x, Reshape(sizes, [4]))
 *
 * ONNX's checker and ONNX Runtime refuse a Resize when they know the rank of `x` but not the
 * length of `sizes`, and a simpler graph tells them more ranks. A Resize runs only with one size
 * for each axis, so a Reshape may say so.
 */
#include <onnxpare/plugin.h>

enum { SIZES_INPUT = 3 };

static bool has_scales(const pare_node *resize)
{
    const pare_value *scales = pare_operand_value(resize, "scales");
    return scales && !pare_dim_is(pare_value_dim(scales, 0), 0);
}

static pare_status state_length(pare_match *m, void *data)
{
    (void)data;
    pare_node *resize = pare_root(m);
    pare_value *sizes = pare_operand_value(resize, "sizes");
    int rank = pare_value_rank(pare_node_input(resize, 0));
    if (!sizes || has_scales(resize) || pare_dim_is_constant(pare_value_dim(sizes, 0), NULL))
        return PARE_REJECTED;
    if (rank < 0)
        return pare_reject(m, "the rank of the input is not known");

    size_t listed;
    int64_t length = pare_node_ints(resize, "axes", &listed) ? (int64_t)listed : rank;
    pare_node *reshape = pare_new_node(m, "Reshape", &sizes, 1, 1);
    pare_set_operand_ints(reshape, "shape", &length, 1);
    pare_set_input(pare_edit(m, resize), SIZES_INPUT, pare_node_output(reshape, 0));
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Resize", state_length, NULL);
}

PARE_PLUGIN("explicit-sizes", "State how many sizes a Resize has, where runtimes must know", init);
