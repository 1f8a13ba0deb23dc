#include "support/attention/block.h"

#include "support/axes/permutation.h"
#include "support/graph/q-dq.h"
#include "support/layers/affine.h"

enum { OPSET_WITH_SINGLE_AXIS_SOFTMAX = 13 };

/* Scores are taken to be far smaller than this, so a place that holds it gets no weight. */
static const double VERY_LOW = -1e9;

static bool read_factor(const pare_value *result, struct score_step *step)
{
    struct step affine;
    if (step_of(result, &affine) && affine.input == step->scores && affine.scale > 0) {
        step->kind = STEP_SCALE;
        step->number = affine.scale;
        return true;
    }
    step->kind = STEP_FACTOR;
    int rank = pare_value_rank(step->operand);
    return rank <= pare_value_rank(step->scores) &&
           (rank == 0 || pare_dim_is(pare_value_dim(step->operand, -1), 1));
}

static bool read_mask(size_t input, struct score_step *step)
{
    const pare_tensor *filling = pare_value_constant(pare_node_input(step->node, 3 - input));
    step->kind = STEP_MASK;
    step->operand = pare_node_input(step->node, 0);
    return filling && pare_tensor_count(filling) == 1 &&
           pare_tensor_rank(filling) <= pare_value_rank(step->scores) &&
           pare_tensor_is_uniform(filling, &step->number) && step->number <= VERY_LOW;
}

/* Reads a node as a step that takes the scores from this input. */
static bool read_step(pare_node *node, size_t input, struct score_step *step)
{
    const pare_value *result = pare_node_output(node, 0);
    pare_value *scores = pare_node_input(node, input);
    *step = (struct score_step){.node = node, .scores = scores};
    if (pare_node_is(node, "Where"))
        return input > 0 && read_mask(input, step);
    if (input > (pare_node_is(node, "Add|Mul|Max") ? 1 : 0))
        return false;

    step->operand = pare_node_input(node, 1 - input);
    if (pare_node_is(node, "Mul|Div"))
        return read_factor(result, step);
    if (pare_node_is(node, "Max")) {
        step->kind = STEP_FLOOR;
        return pare_node_input_count(node) == 2 && pare_value_rank(step->operand) == 0 &&
               pare_is_constant_of(step->operand, -pare_dtype_largest(pare_value_dtype(result)));
    }

    step->kind = pare_node_is(node, "Tanh")      ? STEP_CAP
                 : pare_node_is(node, "Cast")    ? STEP_CAST
                 : pare_node_is(node, "Reshape") ? STEP_RESHAPE
                                                 : STEP_SHIFT;
    return pare_node_is(node, "Tanh|Cast|Reshape|Add|Sub");
}

/* Looks for a way back to a MatMul, and lists its steps. `depth` steps follow the value. */
static bool find_scores(pare_value *value, int depth, struct attention_block *block)
{
    pare_node *node = pare_value_producer(value);
    if (!pare_only_user(value) || !pare_dtype_is_float(pare_value_dtype(value)))
        return false;
    if (pare_node_is(node, "MatMul")) {
        block->scores = value;
        return pare_value_rank(pare_node_input(node, 1)) > 2;
    }

    /* One place is kept for a Reshape after the Softmax. */
    for (size_t input = 0; input < 3 && depth < MAX_SCORE_STEPS - 1; input++) {
        struct score_step step;
        if (read_step(node, input, &step) && find_scores(step.scores, depth + 1, block)) {
            block->steps[block->step_count++] = step;
            return true;
        }
    }
    return false;
}

/* The result of Where(IsNaN(weights), 0, weights); else NULL. */
static pare_value *without_nan(const pare_value *weights)
{
    const pare_node *test = pare_child(pare_value_producer(weights), "IsNaN");
    const pare_node *choice = pare_only_user(pare_node_output(test, 0));
    const pare_value *zero = pare_node_input(choice, 1);
    bool is_guard = pare_value_use_count(weights) == 2 && pare_node_is(choice, "Where") &&
                    pare_node_input(choice, 2) == weights && pare_is_constant_of(zero, 0) &&
                    pare_broadcasts_into(zero, weights);
    return is_guard ? pare_node_output(choice, 0) : NULL;
}

static bool find_mixer(struct attention_block *block)
{
    pare_value *weights = pare_node_output(block->softmax, 0);
    block->zeroes_nan = without_nan(weights) != NULL;
    if (block->zeroes_nan)
        weights = without_nan(weights);
    if (pare_node_is(pare_only_user(weights), "Cast"))
        weights = pare_node_output(pare_only_user(weights), 0);
    if (pare_node_is(pare_only_user(weights), "Reshape")) {
        read_step(pare_only_user(weights), 0, &block->steps[block->step_count++]);
        weights = pare_node_output(pare_only_user(weights), 0);
    }

    block->weights = weights;
    block->is_transposed = swaps_axis_with_next(pare_only_user(weights), -2);
    if (block->is_transposed)
        weights = pare_node_output(pare_only_user(weights), 0);
    block->mixer = pare_only_user(weights);
    block->values = pare_node_input(block->mixer, !block->is_transposed);
    return pare_node_is(block->mixer, "MatMul") &&
           pare_node_input(block->mixer, block->is_transposed) == weights;
}

/* Takes a constant factor off an operand of the first product. */
static pare_value *unscaled(pare_value *operand, struct attention_block *block)
{
    struct step step;
    if (!pare_only_user(operand) || !step_of(operand, &step) || step.shift != 0 ||
        step.scale <= 0 || !is_moderate(step.scale, pare_value_dtype(operand)))
        return operand;
    block->scale *= step.scale;
    return step.input;
}

static const char *add_up_steps(struct attention_block *block)
{
    for (int i = 0; i < block->step_count; i++) {
        const struct score_step *step = &block->steps[i];
        bool is_plain = block->bias_count == 0 && block->cap == 0;
        if (step->kind == STEP_FACTOR && (!is_plain || block->is_reshaped))
            return "a factor that is not one positive number must come first";
        if (step->kind == STEP_CAP && !is_plain)
            return "a Tanh must come before the mask";
        if (step->kind == STEP_CAST &&
            pare_only_user(pare_node_output(step->node, 0)) != block->softmax)
            return "a Cast of the scores must come just before the Softmax";

        if (step->kind == STEP_CAP)
            block->cap = 1;
        if (step->kind == STEP_SCALE) {
            block->scale *= step->number;
            block->cap *= step->number;
        }
        block->bias_count += step->kind == STEP_SHIFT || step->kind == STEP_MASK;
        block->is_reshaped |= step->kind == STEP_RESHAPE;
    }
    return NULL;
}

static bool works_on_rows(const pare_node *softmax)
{
    int64_t fallback = pare_node_opset(softmax) < OPSET_WITH_SINGLE_AXIS_SOFTMAX ? 1 : -1;
    int64_t axis = pare_node_int(softmax, "axis", fallback);
    return axis == -1 || axis == pare_value_rank(pare_node_input(softmax, 0)) - 1;
}

const char *attention_block_of(pare_node *softmax, struct attention_block *block)
{
    *block = (struct attention_block){.softmax = softmax, .scale = 1};
    if (!works_on_rows(softmax))
        return "the Softmax must work on the last axis";
    if (!find_scores(pare_node_input(softmax, 0), 0, block))
        return "its input must be a MatMul's result that is only scaled, shifted or masked, and "
               "that nothing else reads";
    if (!find_mixer(block))
        return "its result must go to one MatMul and nowhere else";

    const pare_node *product = pare_value_producer(block->scores);
    block->queries = unscaled(pare_node_input(product, 0), block);
    block->keys = unscaled(pare_node_input(product, 1), block);
    const pare_value *operands[] = {block->queries, block->keys, block->values, block->weights};
    for (size_t i = 0; i < sizeof operands / sizeof *operands; i++) {
        if (pare_value_rank(operands[i]) != pare_value_rank(block->scores) ||
            pare_value_dtype(operands[i]) != pare_value_dtype(block->scores))
            return "the queries, keys, values and weights must have one rank and one type";
        if (is_q_or_dq(pare_value_producer(operands[i])))
            return "a DequantizeLinear must stay next to its operator";
    }
    return add_up_steps(block);
}
