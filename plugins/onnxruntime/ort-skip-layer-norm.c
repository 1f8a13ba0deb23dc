/* LayerNormalization(x + bias + skip) -> com.microsoft::SkipLayerNormalization(x, skip, ..., bias)
 *
 * It adds two tensors of one shape and an optional bias, and normalizes the last axis. Its fourth
 * output is the sum, for the next residual. The normalization may be spelled out, as it is before
 * opset 17.
 */
#include "support/graph/draft.h"
#include "support/graph/rounding.h"
#include "support/layers/norm.h"

static const char FUSED[] = "com.microsoft::SkipLayerNormalization";
enum { INPUT, SKIP, SCALE, SHIFT, BIAS, OPERANDS };
enum { SUM_OUTPUT = 3 };

/* Whether the value is a constant list as long as the last axis of `sum`. */
static bool is_row_of(const pare_value *row, const pare_value *sum)
{
    return pare_is_constant_of_rank(row, 1) && pare_value_dtype(row) == pare_value_dtype(sum) &&
           pare_dim_equal(pare_value_dim(row, 0), pare_value_dim(sum, -1)) == PARE_YES;
}

/* Takes a bias off either addend. */
static void take_bias(pare_value **operands, const pare_value *sum)
{
    for (size_t addend = INPUT; addend <= SKIP; addend++) {
        const pare_node *add = pare_value_producer(operands[addend]);
        if (!pare_node_is(add, "Add") || !pare_only_user(operands[addend]))
            continue;
        size_t bias = is_row_of(pare_node_input(add, 0), sum) ? 0 : 1;
        pare_value *input = pare_node_input(add, 1 - bias);
        if (is_row_of(pare_node_input(add, bias), sum) && pare_same_shape(input, sum)) {
            operands[SKIP] = operands[addend == INPUT ? SKIP : INPUT];
            operands[INPUT] = input;
            operands[BIAS] = pare_node_input(add, bias);
            return;
        }
    }
}

/* `own_uses` is how often the normalization itself reads the sum. */
static pare_status commit_fused(pare_match *m, const struct norm *norm, size_t own_uses)
{
    pare_value *sum = norm->input;
    pare_value *y = pare_bound(m, "y");
    pare_node *add = pare_value_producer(sum);
    pare_value *operands[OPERANDS] = {pare_node_input(add, 0), pare_node_input(add, 1),
                                      pare_bound(m, "scale"), pare_bound(m, "shift")};
    if (!pare_node_is(add, "Add") || pare_node_graph(add) != pare_value_graph(y) ||
        !pare_same_shape(operands[INPUT], operands[SKIP]))
        return pare_reject(m, "the input must be a sum of two tensors that have one shape");
    if (pare_value_rank(sum) != 3 || (norm->axis != -1 && norm->axis != 2))
        return pare_reject(m, "the last of three axes must be normalized");
    if (!is_row_of(operands[SCALE], sum) || (operands[SHIFT] && !is_row_of(operands[SHIFT], sum)))
        return pare_reject(m, "the scale and the bias must be constants as long as the last axis");
    if (!(norm->epsilon >= 0))
        return pare_reject(m, "ONNX Runtime refuses a negative epsilon");
    pare_status status = require_float_operator(m, FUSED, sum);
    if (status == PARE_OK)
        status = require_free_last_bit(m, y);
    if (status == PARE_OK)
        status = require_free_last_bit(m, sum);
    if (status != PARE_OK)
        return status;

    take_bias(operands, sum);
    bool gives_sum = pare_value_use_count(sum) > own_uses;
    pare_focus(m, add);
    pare_node *fused = pare_new_node(m, FUSED, NULL, 0, gives_sum ? SUM_OUTPUT + 1 : 1);
    pare_set_inputs(fused, operands, OPERANDS);
    pare_set_float(fused, "epsilon", norm->epsilon);
    pare_replace(m, y, pare_node_output(fused, 0));
    if (gives_sum) {
        pare_drop_output(fused, 1);
        pare_drop_output(fused, 2);
        pare_replace(m, sum, pare_node_output(fused, SUM_OUTPUT));
    }
    return pare_commit(m);
}

static pare_status fuse_operator(pare_match *m, void *data)
{
    (void)data;
    const pare_node *node = pare_root(m);
    struct norm norm = {pare_bound(m, "sum"), pare_node_int(node, "axis", -1),
                        pare_node_float(node, "epsilon", 0)};
    return commit_fused(m, &norm, 1);
}

static pare_status fuse_spelled_out(pare_match *m, void *data)
{
    (void)data;
    struct norm norm;
    pare_status status =
        norm_read_centred(m, pare_bound(m, "centred"), pare_bound(m, "deviation"), &norm);
    return status == PARE_OK ? commit_fused(m, &norm, 2) : status;
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r, "y = LayerNormalization(sum, scale, shift?)", fuse_operator, NULL);
    return pare_add_rule(r,
                         "mean = ReduceMean|GlobalAveragePool(_...)\n"
                         "centred! = Sub(_, mean)\n"
                         "y = Add(Mul(Div(centred, deviation), scale), shift)",
                         fuse_spelled_out, NULL);
}

PARE_PLUGIN("ort-skip-layer-norm",
            "Fuse a residual Add and a layer normalization into SkipLayerNormalization", init);
