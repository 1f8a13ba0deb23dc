/* Defaults that depend on the operands, and axes that may count from the end. */
#include "ops/table/table.h"

#include <string.h>

static int repeat(int64_t *numbers, int count, int64_t number)
{
    for (int i = 0; i < count; i++)
        numbers[i] = number;
    return count < 0 ? PARE_UNKNOWN : count;
}

static int kernel_of(const pare_value *weights, int64_t *numbers)
{
    int rank = pare_value_rank(weights);
    for (int axis = 2; axis < rank; axis++) {
        if (!pare_dim_is_constant(pare_value_dim(weights, axis), &numbers[axis - 2]))
            return PARE_UNKNOWN;
    }
    return rank > 2 ? rank - 2 : PARE_UNKNOWN;
}

/* `weights` is NULL for a pool. */
static int spatial_rank(const pare_node *node, const pare_value *weights)
{
    size_t count;
    if (pare_node_ints(node, "kernel_shape", &count) && count <= PARE_MAX_RANK)
        return (int)count;

    int rank = pare_value_rank(weights);
    if (rank < 0)
        rank = pare_value_rank(pare_node_input(node, 0));
    return rank > 2 ? rank - 2 : PARE_UNKNOWN;
}

static int window_default(const pare_node *node, const pare_value *weights, const char *name,
                          int64_t *numbers)
{
    int rank = spatial_rank(node, weights);
    if (strcmp(name, "strides") == 0 || strcmp(name, "dilations") == 0)
        return repeat(numbers, rank, 1);
    if (strcmp(name, "kernel_shape") == 0)
        return kernel_of(weights, numbers);
    if (strcmp(name, "output_padding") == 0 && pare_node_is(node, "ConvTranspose"))
        return repeat(numbers, rank, 0);

    bool pads_follow = strcmp(pare_node_string(node, "auto_pad", "NOTSET"), "NOTSET") != 0 ||
                       pare_node_attribute(node, "output_shape");
    if (strcmp(name, "pads") == 0 && !pads_follow)
        return repeat(numbers, 2 * rank, 0);
    return PARE_ABSENT;
}

static int window_rule(const pare_node *node, const char *name, int64_t *numbers, int count,
                       void *data)
{
    const size_t *weights = data;
    if (count != PARE_ABSENT)
        return count;
    return window_default(node, weights ? pare_node_input(node, *weights) : NULL, name, numbers);
}

static int transpose_rule(const pare_node *node, const char *name, int64_t *numbers, int count,
                          void *data)
{
    (void)data;
    if (count != PARE_ABSENT || strcmp(name, "perm") != 0)
        return count;

    int rank = pare_value_rank(pare_node_input(node, 0));
    for (int i = 0; i < rank; i++)
        numbers[i] = rank - 1 - i;
    return rank;
}

static int count_from_front(const char *name, int64_t *numbers, int count, int rank)
{
    if (strcmp(name, "axis") != 0 && strcmp(name, "axes") != 0)
        return count;

    for (int i = 0; i < count; i++) {
        if (numbers[i] < 0 && (rank < 0 || numbers[i] < -rank))
            return PARE_UNKNOWN;
        if (numbers[i] < 0)
            numbers[i] += rank;
    }
    return count;
}

static int input_axis_rule(const pare_node *node, const char *name, int64_t *numbers, int count,
                           void *data)
{
    (void)data;
    return count_from_front(name, numbers, count, pare_value_rank(pare_node_input(node, 0)));
}

static int output_axis_rule(const pare_node *node, const char *name, int64_t *numbers, int count,
                            void *data)
{
    (void)data;
    return count_from_front(name, numbers, count, pare_value_rank(pare_node_output(node, 0)));
}

static const size_t second_input = 1;
static const size_t fourth_input = 3;

static const struct row {
    const char *names;
    pare_attribute_fn *rule;
    const void *data;
} rows[] = {
    {"Conv ConvInteger ConvTranspose DeformConv", window_rule, &second_input},
    {"QLinearConv", window_rule, &fourth_input},
    {"AveragePool LpPool MaxPool MaxUnpool", window_rule, NULL},
    {"Transpose", transpose_rule, NULL},
    {"Concat ConcatFromSequence OneHot Unsqueeze", output_axis_rule, NULL},
    {"ArgMax ArgMin CenterCropPad Compress DequantizeLinear DFT Flatten Gather GatherElements "
     "Hardmax LayerNormalization LogSoftmax LpNormalization MeanVarianceNormalization Pad "
     "QuantizeLinear ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean "
     "ReduceMin ReduceProd ReduceSum ReduceSumSquare Resize RMSNormalization Scatter "
     "ScatterElements Slice Softmax Split SplitToSequence Squeeze TensorScatter TopK Unique",
     input_axis_rule, NULL},
};

void add_attribute_rules(pare_registry *r)
{
    for (const struct row *row = rows; row < rows + sizeof rows / sizeof *rows; row++) {
        char name[NAME_SIZE];
        for (const char *names = row->names; take_name(&names, name);) {
            pare_operator *op = pare_extend_operator(r, "", name, 1, LAST_OPSET);
            pare_operator_set_attribute_rule(op, row->rule, (void *)row->data);
        }
    }
}
