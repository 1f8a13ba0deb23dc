/* The table of changes, and those that concern a single operator. */
#include "edit/downgrade/change.h"

#include <string.h>

#define HALVES (BIT(FLOAT16) | BIT(BFLOAT16))
#define BYTES (BIT(INT8) | BIT(UINT8))
#define NARROW (BYTES | BIT(INT16) | BIT(UINT16))
#define WIDE (BIT(INT32) | BIT(INT64) | BIT(UINT32) | BIT(UINT64))

#define QUANTIZERS "QuantizeLinear|DequantizeLinear"
#define SCATTERS "ScatterElements|ScatterND"
#define LATER_REDUCTIONS                                                                           \
    "ReduceL1|ReduceL2|ReduceLogSum|ReduceLogSumExp|ReduceMax|ReduceMean|ReduceMin|ReduceProd|"    \
    "ReduceSumSquare"

static const char *needs(struct downgrade *d, const struct change *change, const char *what)
{
    return reason(d, "%s needs opset %d", what, change->version);
}

/* With a beta of 0, an infinity in C made a NaN. */
static const char *gemm_operands(struct downgrade *d, const struct change *change)
{
    if (pare_value_rank(pare_node_input(d->node, 0)) != 2)
        return needs(d, change, "a first input that is no matrix");
    if (pare_node_float(d->node, "beta", 1) == 0)
        pare_set_input(edited(d), 2, NULL);
    return NULL;
}

static const char *hamming_coefficients(struct downgrade *d, const struct change *change)
{
    if (pare_node_float(d->node, "alpha", 0) != 25.0F / 46 ||
        pare_node_float(d->node, "beta", 0) != 21.0F / 46)
        return needs(d, change, "a window with other coefficients than 25/46 and 21/46");
    forget_attribute(d, "alpha");
    return forget_attribute(d, "beta");
}

static const char *not_lowered(struct downgrade *d, const struct change *change)
{
    return reason(d, "it changed in opset %d, and could not be spelled out", change->version);
}

static const char *third_output(struct downgrade *d, const struct change *change)
{
    return pare_node_output(d->node, 2) ? needs(d, change, "its third output") : NULL;
}

static const char *float_modulus(struct downgrade *d, const struct change *change)
{
    return pare_node_int(d->node, "fmod", 0) ? NULL : needs(d, change, "fmod = 0 for floats");
}

static const char *attention_padding(struct downgrade *d, const struct change *change)
{
    const pare_value *mask = pare_node_input(d->node, 3);
    const pare_value *past = pare_node_input(d->node, 4);
    pare_dim keys = pare_dim_add(pare_value_dim(pare_node_input(d->node, 1), -2),
                                 past ? pare_value_dim(past, -2) : pare_dim_of(0));
    if (pare_node_input(d->node, 6) ||
        (mask && pare_dim_equal(pare_value_dim(mask, -1), keys) != PARE_YES))
        return needs(d, change, "nonpad_kv_seqlen, or a mask that may be shorter than the keys,");
    return NULL;
}

static const char *cast_infinity(struct downgrade *d, const struct change *change)
{
    pare_dtype dtype = pare_value_dtype(pare_node_output(d->node, 0));
    bool lacks_infinity = dtype == PARE_FLOAT8E4M3FNUZ || dtype == PARE_FLOAT8E5M2FNUZ;
    if (lacks_infinity && pare_node_int(d->node, "saturate", 1))
        return needs(d, change, "turning infinity into the largest number");
    return forget_attribute(d, "round_mode");
}

static const char *dft_axis(struct downgrade *d, const struct change *change)
{
    int64_t axis = -2;
    if (pare_operand_ints(d->node, "axis", &axis, 1) == PARE_UNKNOWN)
        return needs(d, change, "an axis that is not constant");

    pare_normalize_axes(&axis, 1, pare_value_rank(pare_node_input(d->node, 0)));
    pare_set_input(edited(d), 2, NULL);
    pare_set_int(edited(d), "axis", axis);
    return NULL;
}

static const char *grid_sample_mode(struct downgrade *d, const struct change *change)
{
    if (pare_value_rank(pare_node_input(d->node, 0)) != 4)
        return needs(d, change, "an input that is not known to have rank 4");

    const char *mode = pare_node_string(d->node, "mode", "");
    if (strcmp(mode, "linear") == 0)
        pare_set_string(edited(d), "mode", "bilinear");
    if (strcmp(mode, "cubic") == 0)
        pare_set_string(edited(d), "mode", "bicubic");
    return NULL;
}

static const char *plain_optional(struct downgrade *d, const struct change *change)
{
    if (pare_type_kind(pare_value_type(pare_node_input(d->node, 0))) != PARE_KIND_OPTIONAL)
        return needs(d, change, "an input that is no optional");
    return NULL;
}

static const char *batch_norm_types(struct downgrade *d, const struct change *change)
{
    pare_dtype dtype = pare_value_dtype(pare_node_input(d->node, 0));
    for (size_t i = 1; dtype != PARE_UNDEFINED && i < pare_node_input_count(d->node); i++) {
        if (pare_value_dtype(pare_node_input(d->node, i)) != dtype)
            return needs(d, change, "a parameter of another type than the input");
    }
    return NULL;
}

static const char *dropout_inputs(struct downgrade *d, const struct change *change)
{
    if (pare_node_is_random(d->node) != PARE_NO)
        return needs(d, change, "training mode");
    if (pare_value_use_count(pare_node_output(d->node, 1)) > 0)
        return needs(d, change, "a mask that is used");

    pare_value *x = pare_node_input(d->node, 0);
    pare_set_inputs(edited(d), &x, 1);
    pare_drop_output(edited(d), 1);
    return forget_attribute(d, "seed");
}

/* Such as `value_ints`. */
static const char *constant_forms(struct downgrade *d, const struct change *change)
{
    const char *name = pare_attribute_name(pare_node_attribute_at(d->node, 0));
    if (!name || strncmp(name, "value_", strlen("value_")) != 0)
        return NULL;
    const pare_tensor *tensor = pare_node_tensor(d->node, name);
    if (!tensor)
        return needs(d, change, name);

    pare_set_tensor(edited(d), "value", tensor);
    return forget_attribute(d, name);
}

const struct change opset_changes[] = {
    {29, "CausalConvWithState", undo_number, "dilation", .number = 1},
    {29, "GatherND|ScatterND", .undo = undo_int32_indices},
    {29, "Gemm", .undo = gemm_operands},
    {29, "HammingWindow", .undo = hamming_coefficients},
    {29, "LinearAttention", undo_number, "v_num_heads", .number = 0},
    {29, "LinearAttention", .undo = third_output},
    {29, "MeanVarianceNormalization", .undo = not_lowered},
    {29, SCATTERS, undo_new_text, "reduction", .text = "mean"},
    {28, "Celu", undo_by_float, .dtypes = BIT(FLOAT16)},
    {28, "Mod", float_modulus, .dtypes = HALVES | BIT(FLOAT) | BIT(DOUBLE)},
    {28, "SpaceToDepth", undo_text, "mode", .text = "DCR"},
    {27, "Range", undo_any_value, .attribute = "stash_type"},
    {27, "Range", undo_by_float, .dtypes = HALVES},
    {25, "Attention", undo_number, "left_window_size", .number = -1},
    {25, "Attention", undo_number, "right_window_size", .number = -1},
    {24, "Attention", .undo = attention_padding},
    {24, "Cast|CastLike", .undo = cast_infinity},
    {23, "DequantizeLinear", undo_own_precision, .attribute = "output_dtype"},
    {23, "QuantizeLinear", undo_own_precision, .attribute = "precision"},
    {22, "AveragePool|LpPool|MaxPool", undo_window_in_padding, .attribute = "ceil_mode"},
    {21, "GroupNormalization", .undo = not_lowered},
    {21, "QLinearMatMul", .undo = undo_scale_types},
    {21, QUANTIZERS, undo_number, "block_size", .number = 0},
    {21, "QuantizeLinear", undo_output_dtype, .attribute = "output_dtype"},
    {20, "DFT", .undo = dft_axis},
    {20, "GridSample", .undo = grid_sample_mode},
    {20, "IsInf", undo_by_float, .dtypes = HALVES},
    {20, "ReduceMax|ReduceMin", undo_extremum_by_float, .dtypes = BIT(BOOL)},
    {19, "AveragePool", undo_ones, .attribute = "dilations"},
    {19, "Cast|CastLike|QuantizeLinear", undo_any_value, .attribute = "saturate"},
    {19, "Pad", undo_new_text, "mode", .text = "wrap"},
    {19, QUANTIZERS, .undo = undo_scale_types},
    {19, "Resize", undo_new_text, "coordinate_transformation_mode", .text = "half_pixel_symmetric"},
    {18, "LpPool", undo_number, "ceil_mode", .number = 0},
    {18, "LpPool", undo_ones, .attribute = "dilations"},
    {18, "OptionalGetElement|OptionalHasElement", .undo = plain_optional},
    {18, "Pad", .undo = undo_pad_axes},
    {18, LATER_REDUCTIONS, .undo = undo_reduction_axes},
    {18, "Resize", undo_number, "antialias", .number = 0},
    {18, "Resize", undo_text, "keep_aspect_ratio_policy", .text = "stretch"},
    {18, "Resize", undo_resize_axes, .attribute = "axes"},
    {18, SCATTERS, undo_new_text, "reduction", .text = "max"},
    {18, SCATTERS, undo_new_text, "reduction", .text = "min"},
    {18, "Split", .undo = undo_split},
    {16, "RoiAlign", undo_text, "coordinate_transformation_mode", .text = "output_half_pixel"},
    {16, SCATTERS, undo_text, "reduction", .text = "none"},
    {15, "BatchNormalization", .undo = batch_norm_types},
    {15, "Shape", .undo = undo_shape_range},
    {14, "Add|Div|Mul|Sub", undo_by_int32, .dtypes = NARROW},
    {14, "BatchNormalization", undo_number, "training_mode", .number = 0},
    {14, "CumSum", undo_by_float, .dtypes = HALVES},
    {14, "GRU|LSTM|RNN", undo_number, "layout", .number = 0},
    {14, "Relu", undo_by_float, .dtypes = NARROW},
    {14, "Relu", undo_by_where, .dtypes = WIDE},
    {14, "Reshape", undo_allowzero, .attribute = "allowzero"},
    {13, "Hardmax|LogSoftmax|Softmax", undo_softmax_axis, .attribute = "axis"},
    {13, "Pad", undo_by_float, .dtypes = BIT(BOOL)},
    {13, QUANTIZERS, undo_axis_scales, .attribute = "axis"},
    {13, "ReduceSum", .undo = undo_reduction_axes},
    {13, "Resize", .undo = undo_optional_resize_inputs},
    {13, "Split", .undo = undo_split},
    {13, "Squeeze|Unsqueeze", .undo = undo_axes_input},
    {12, "ArgMax|ArgMin", undo_last_index, .attribute = "select_last_index"},
    {12, "Clip|Max|Min", undo_by_float, .dtypes = NARROW},
    {12, "Clip|Max|Min", undo_by_where, .dtypes = WIDE},
    {12, "Clip", undo_by_where, .dtypes = BIT(DOUBLE)}, /* for ONNX Runtime's sake */
    {12, "Constant", .undo = constant_forms},
    {12, "Dropout", .undo = dropout_inputs},
    {12, "GatherND", undo_number, "batch_dims", .number = 0},
    {12, "MaxPool|ReduceMax|ReduceMin", undo_extremum_by_float, .dtypes = BYTES},
    {12, "Pow", .undo = undo_power_types},
    {0},
};
