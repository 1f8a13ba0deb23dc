/* Resize(x, sizes) -> Resize(x, Reshape(sizes, [4]))
 *
 * ONNX's checker and ONNX Runtime refuse a Resize when they know the rank of `x` but not the
 * length of `sizes`, and a simpler graph tells them more ranks. A Resize runs only with one size
 * for each axis, so a Reshape may say so. A length that is already proved is declared instead, even
 * when no other shape is written, as their own inference may not find it.
 */
#include "support/graph/calls.h"

enum { SIZES_INPUT = 3 };

static bool has_scales(const pare_node *resize)
{
    const pare_value *scales = pare_operand_value(resize, "scales");
    return scales && !pare_dim_is(pare_value_dim(scales, 0), 0);
}

/* The model's inputs keep their declarations, and those in a function count for nothing. */
static pare_status declare_length(pare_match *m, pare_value *sizes)
{
    const pare_graph *graph = pare_value_graph(sizes);
    bool is_given = pare_value_is_input(sizes) && !pare_graph_owner(graph);
    if (is_given || pare_value_constant(sizes) || is_in_function(pare_root(m)) ||
        pare_value_dtype(sizes) != PARE_INT64 ||
        pare_value_declared_type(sizes) == pare_value_type(sizes))
        return PARE_REJECTED;

    pare_declare(m, sizes, pare_value_type(sizes));
    return pare_commit(m);
}

static pare_status state_length(pare_match *m, void *data)
{
    (void)data;
    pare_node *resize = pare_root(m);
    pare_value *sizes = pare_operand_value(resize, "sizes");
    int rank = pare_value_rank(pare_node_input(resize, 0));
    if (!sizes || has_scales(resize))
        return PARE_REJECTED;
    if (pare_dim_is_constant(pare_value_dim(sizes, 0), NULL))
        return declare_length(m, sizes);
    if (rank < 0)
        return pare_reject(m, "the rank of the input is not known");

    size_t listed;
    int64_t length = pare_node_ints(resize, "axes", &listed) ? (int64_t)listed : rank;
    /* To a Reshape, 0 would mean "keep the length", which states nothing. */
    if (length == 0)
        return PARE_REJECTED;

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
