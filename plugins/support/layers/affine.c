#include "support/layers/affine.h"

#include <math.h>

static const char ARITHMETIC[] = "Add|Sub|Mul|Div";

pare_value *affine_input(const pare_node *node)
{
    pare_value *first = pare_node_input(node, 0);
    pare_value *second = pare_node_input(node, 1);
    if (pare_node_is(node, "BatchNormalization|Neg"))
        return first;
    if (!pare_node_is(node, ARITHMETIC) || pare_node_opset(node) < 7)
        return NULL;
    if (pare_value_constant(second))
        return first;
    return pare_value_constant(first) && !pare_node_is(node, "Div") ? second : NULL;
}

static const pare_value *constant_operand(const pare_node *node)
{
    return pare_node_input(node, affine_input(node) == pare_node_input(node, 0) ? 1 : 0);
}

/* What an arithmetic node does when its constant is `number`. */
static struct step arithmetic_step(const pare_node *node, double number)
{
    pare_value *input = affine_input(node);
    if (pare_node_is(node, "Add"))
        return (struct step){input, 1, number};
    if (pare_node_is(node, "Mul"))
        return (struct step){input, number, 0};
    if (pare_node_is(node, "Div"))
        return (struct step){input, number == 0 ? INFINITY : 1 / number, 0};
    if (input == pare_node_input(node, 0))
        return (struct step){input, 1, -number};
    return (struct step){input, -1, number};
}

bool step_of(const pare_value *value, struct step *step)
{
    const pare_node *node = pare_value_producer(value);
    *step = (struct step){affine_input(node), -1, 0};
    if (!pare_dtype_is_float(pare_value_dtype(step->input)))
        return false;
    if (!pare_node_is(node, ARITHMETIC))
        return pare_node_is(node, "Neg");

    double number = 0;
    const pare_value *constant = constant_operand(node);
    if (!pare_constant_number(constant, &number) ||
        !is_per_channel(constant, (struct channels){1, 0, pare_value_rank(step->input)}))
        return false;
    *step = arithmetic_step(node, number);
    return isfinite(number) && isfinite(step->scale);
}

bool is_moderate(double factor, pare_dtype dtype)
{
    if (dtype == PARE_FLOAT16)
        return fabs(factor) >= 0x1p-8 && fabs(factor) <= 1;
    return fabs(factor) >= 0x1p-16 && fabs(factor) <= 0x1p16;
}

struct channels channels_last(const pare_value *value, size_t count)
{
    int rank = pare_value_rank(value) > 1 ? pare_value_rank(value) : 1;
    return (struct channels){count, rank - 1, rank};
}

bool is_per_channel(const pare_value *constant, struct channels channels)
{
    const pare_tensor *tensor = pare_value_constant(constant);
    if (!tensor || !pare_dtype_is_float(pare_tensor_dtype(tensor)))
        return false;

    int rank = pare_tensor_rank(tensor);
    if (rank > 0 && rank > channels.rank)
        return false;
    if (pare_tensor_count(tensor) == 1)
        return true;

    int axis = channels.axis - (channels.rank - rank);
    return pare_tensor_count(tensor) == channels.count && axis >= 0 &&
           pare_tensor_dims(tensor)[axis] == (int64_t)channels.count;
}

double *channels_read(pare_match *m, const pare_value *constant, size_t count)
{
    double *numbers = pare_scratch(m, count, sizeof *numbers);
    const pare_tensor *tensor = pare_value_constant(constant);
    if (!numbers || !tensor)
        return numbers;

    size_t stored = pare_tensor_count(tensor) == 1 ? 1 : count;
    if (!pare_tensor_read_as(tensor, 0, stored, PARE_DOUBLE, numbers))
        return NULL;
    for (size_t i = stored; i < count; i++)
        numbers[i] = numbers[0];
    return numbers;
}

bool affine_new(pare_match *m, size_t count, struct affine *affine)
{
    affine->count = count;
    affine->scale = pare_scratch(m, count, sizeof *affine->scale);
    affine->shift = pare_scratch(m, count, sizeof *affine->shift);
    if (!affine->scale || !affine->shift)
        return false;
    for (size_t i = 0; i < count; i++)
        affine->scale[i] = 1;
    return true;
}

bool batch_norm_infers(const pare_node *node)
{
    for (size_t i = 1; i < pare_node_output_count(node); i++) {
        if (pare_node_output(node, i))
            return false;
    }
    return pare_node_opset(node) >= 7 && pare_node_int(node, "training_mode", 0) == 0 &&
           pare_node_int(node, "spatial", 1) == 1;
}

static pare_status read_batch_norm(pare_match *m, const pare_node *node, struct channels channels,
                                   struct affine *affine)
{
    if (!batch_norm_infers(node))
        return pare_reject(m, "BatchNormalization must be spatial, and not in training mode");
    if (channels.axis != 1)
        return pare_reject(m, "BatchNormalization works on axis 1, where the channels are not");

    enum { SCALE, BIAS, MEAN, VARIANCE, OPERANDS };
    const double *operands[OPERANDS];
    for (size_t i = 0; i < OPERANDS; i++) {
        const pare_value *operand = pare_node_input(node, i + 1);
        if (!is_per_channel(operand, (struct channels){channels.count, 0, 1}))
            return pare_reject(m, "the statistics must be constant, one for each channel");
        operands[i] = channels_read(m, operand, channels.count);
        if (!operands[i])
            return PARE_FAILED;
    }
    if (!affine_new(m, channels.count, affine))
        return PARE_FAILED;

    double epsilon = pare_node_float(node, "epsilon", 0);
    for (size_t i = 0; i < channels.count; i++) {
        affine->scale[i] = operands[SCALE][i] / sqrt(operands[VARIANCE][i] + epsilon);
        affine->shift[i] = operands[BIAS][i] - operands[MEAN][i] * affine->scale[i];
    }
    return PARE_OK;
}

static pare_status read_arithmetic(pare_match *m, const pare_node *node, struct channels channels,
                                   struct affine *affine)
{
    bool negates = pare_node_is(node, "Neg");
    const pare_value *constant = negates ? NULL : constant_operand(node);
    if (!negates && !is_per_channel(constant, channels))
        return pare_reject(m, "the constant must be one number, or one for each channel");

    const double *numbers = channels_read(m, constant, channels.count);
    if (!numbers || !affine_new(m, channels.count, affine))
        return PARE_FAILED;
    for (size_t i = 0; i < channels.count; i++) {
        struct step step = negates ? (struct step){.scale = -1} : arithmetic_step(node, numbers[i]);
        affine->scale[i] = step.scale;
        affine->shift[i] = step.shift;
    }
    return PARE_OK;
}

pare_status affine_read(pare_match *m, const pare_node *node, struct channels channels,
                        struct affine *affine)
{
    pare_status status = pare_node_is(node, "BatchNormalization")
                             ? read_batch_norm(m, node, channels, affine)
                             : read_arithmetic(m, node, channels, affine);
    for (size_t i = 0; status == PARE_OK && i < channels.count; i++) {
        if (!isfinite(affine->scale[i]) || !isfinite(affine->shift[i]))
            return pare_reject(m, "the scale or the shift of channel %zu is not finite", i);
    }
    return status;
}

static bool all_equal(const double *numbers, size_t count, double number)
{
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] != number)
            return false;
    }
    return true;
}

bool affine_scales(const struct affine *affine)
{
    return !all_equal(affine->scale, affine->count, 1);
}

bool affine_shifts(const struct affine *affine)
{
    return !all_equal(affine->shift, affine->count, 0);
}
