/* What recent opsets allow of older operators, and a pass may not expect.
 *
 * A node counts as such unless it is proved to have the older form. An operator that only gains
 * one more element type among many is not here: passes have always had to expect any.
 */
#include "ops/table/table.h"

#include <string.h>

static pare_dtype input_dtype(const pare_node *node, size_t index)
{
    return pare_value_dtype(pare_node_input(node, index));
}

static bool has_string(const pare_node *node, const char *name, const char *text)
{
    return strcmp(pare_node_string(node, name, ""), text) == 0;
}

static bool has_window(const pare_node *node)
{
    return pare_node_int(node, "left_window_size", -1) != -1 ||
           pare_node_int(node, "right_window_size", -1) != -1;
}

static bool shifts_signed_integers(const pare_node *node)
{
    return !pare_dtype_is_unsigned(input_dtype(node, 0));
}

static bool is_not_of_float32(const pare_node *node)
{
    return input_dtype(node, 0) != PARE_FLOAT;
}

static bool floors_floats(const pare_node *node)
{
    return !pare_node_int(node, "fmod", 0) && !pare_dtype_is_integer(input_dtype(node, 0));
}

static bool orders_depth_first(const pare_node *node)
{
    return !has_string(node, "mode", "DCR");
}

static bool is_dilated(const pare_node *node)
{
    return pare_node_int(node, "dilation", 1) != 1;
}

static bool has_narrow_indices(const pare_node *node)
{
    return input_dtype(node, 1) != PARE_INT64;
}

static bool multiplies_no_matrix(const pare_node *node)
{
    return pare_value_rank(pare_node_input(node, 0)) != 2;
}

static bool always(const pare_node *node)
{
    (void)node;
    return true;
}

static bool has_own_value_heads_or_all_states(const pare_node *node)
{
    return pare_node_int(node, "v_num_heads", 0) != 0 || pare_node_output(node, 2);
}

static bool has_own_epsilon_or_no_axes(const pare_node *node)
{
    size_t axis_count = 0;
    pare_node_ints(node, "axes", &axis_count);
    return pare_node_float(node, "epsilon", 0) != 1e-9F || axis_count == 0;
}

static bool takes_mean(const pare_node *node)
{
    return has_string(node, "reduction", "mean");
}

static bool takes_mean_or_narrow_indices(const pare_node *node)
{
    return takes_mean(node) || has_narrow_indices(node);
}

static const struct row {
    const char *name;
    int first;
    bool (*is_new)(const pare_node *node);
} rows[] = {
    {"Attention", 25, has_window},
    {"BitShift", 28, shifts_signed_integers},
    {"Celu", 28, is_not_of_float32},
    {"Mod", 28, floors_floats},
    {"SpaceToDepth", 28, orders_depth_first},
    {"CausalConvWithState", 29, is_dilated},
    {"GatherND", 29, has_narrow_indices},
    {"Gemm", 29, multiplies_no_matrix},
    {"HammingWindow", 29, always}, /* even its default coefficients are others */
    {"LinearAttention", 29, has_own_value_heads_or_all_states},
    {"MeanVarianceNormalization", 29, has_own_epsilon_or_no_axes},
    {"ScatterElements", 29, takes_mean},
    {"ScatterND", 29, takes_mean_or_narrow_indices},
};

static bool apply_test(const pare_node *node, void *data)
{
    const struct row *row = data;
    return row->is_new(node);
}

void add_new_forms(pare_registry *r)
{
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        pare_operator *op = pare_extend_operator(r, "", rows[i].name, rows[i].first, LAST_OPSET);
        pare_operator_set_new_form_test(op, apply_test, (void *)&rows[i]);
    }
}
