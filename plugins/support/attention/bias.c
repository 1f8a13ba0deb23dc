/* The bias is what the block's steps make of scores that are all 0. A mask's filling is so low
 * that adding a score to it changes nothing. */
#include "support/attention/bias.h"

#include "support/axes/draft-moves.h"
#include "support/graph/draft.h"
#include "support/graph/elements.h"
#include "support/sizes/fill.h"

#include <float.h>
#include <math.h>

enum { FULL_RANK = 4 };

/* Below this, a float32 is too coarse to show a score that is added to it. */
static const double ABSORBING = -1e30;

struct bias {
    pare_value *value; /* NULL while it is 0 */
    int rank;
    axis_set short_axes; /* of the rows and the columns */
    bool is_whole;       /* it has the shape of the scores */
    bool may_be_lowest;
};

/* Whether nothing is done to the scores after this step that depends on their values. */
static bool is_last_change(const struct attention_block *block, int index)
{
    for (int i = index + 1; i < block->step_count; i++) {
        if (block->steps[i].kind != STEP_RESHAPE && block->steps[i].kind != STEP_CAST)
            return false;
    }
    return true;
}

/* Such a mask may put in any very low number, as a row is then either all that or far above. */
static bool is_sole_mask(const struct attention_block *block, int index)
{
    return block->bias_count == 1 && is_last_change(block, index);
}

const char *why_no_bias(const struct attention_block *block)
{
    if (block->bias_count > 0 && pare_value_dtype(block->scores) != PARE_FLOAT)
        return "a mask needs float32: in float16, a row that is all masked depends on rounding";

    for (int i = 0; i < block->step_count; i++) {
        const struct score_step *step = &block->steps[i];
        if (step->kind == STEP_MASK && step->number > ABSORBING && !is_sole_mask(block, i))
            return "a mask's filling is not low enough to be added to the scores";
        if (step->operand && pare_value_rank(step->operand) < 0)
            return "the rank of a mask or factor is not known";
    }
    return NULL;
}

static bool absorbs_scores(double number)
{
    float single = (float)number;
    return isfinite(single) && fabsf(single) > -ABSORBING;
}

/* False only for elements that come from a constant in which none is very low. */
static bool may_be_very_low(const pare_value *value)
{
    const pare_tensor *tensor = pare_value_constant(source_of_elements(value));
    return !tensor || any_element(tensor, absorbs_scores) != PARE_NO;
}

static pare_value *draft_number(pare_match *m, double number)
{
    return pare_new_scalar(m, PARE_FLOAT, number);
}

static pare_value *draft_next_to_lowest(pare_match *m)
{
    return draft_number(m, nextafterf(-FLT_MAX, 0));
}

static pare_value *draft_raised(pare_match *m, pare_value *value)
{
    pare_value *is_lowest = draft_binary(m, "Equal", value, draft_number(m, -FLT_MAX));
    pare_value *operands[] = {is_lowest, draft_next_to_lowest(m), value};
    return pare_node_output(pare_new_node(m, "Where", operands, 3, 1), 0);
}

/* Layers often cut their masks from one that they share, which is then raised only once. */
static pare_value *draft_raised_early(pare_match *m, pare_value *value)
{
    const pare_node *slice = pare_value_producer(value);
    if (!pare_node_is(slice, "Slice"))
        return draft_raised(m, value);
    pare_value *whole = pare_node_input(slice, 0);
    return draft_copy_reading(m, slice, whole, draft_raised(m, whole));
}

static pare_value *value_or_zero(pare_match *m, const struct bias *bias)
{
    return bias->value ? bias->value : draft_number(m, 0);
}

static void apply_mask(const struct extent *extent, int index, struct bias *bias)
{
    pare_match *m = extent->m;
    const struct score_step *step = &extent->block->steps[index];
    bool is_free = is_sole_mask(extent->block, index) && isfinite(step->number);
    pare_value *filling = is_free ? draft_next_to_lowest(m) : draft_number(m, step->number);
    bias->may_be_lowest |= !is_free && isfinite(step->number);

    pare_value *operands[] = {step->operand, filling, filling};
    operands[pare_node_input(step->node, 1) == step->scores ? 1 : 2] = value_or_zero(m, bias);
    bias->value = pare_node_output(pare_new_node(m, "Where", operands, 3, 1), 0);
}

static void apply_reshape(const struct extent *extent, const struct score_step *step,
                          struct bias *bias)
{
    pare_match *m = extent->m;
    if (!bias->is_whole)
        bias->value = draft_widened(extent, value_or_zero(m, bias), (1U << extent->rank) - 1);
    bias->value = draft_copy_reading(m, step->node, step->scores, bias->value);
    bias->is_whole = true;
    bias->short_axes = 0;
    bias->rank = extent->rank;
}

static void apply_step(const struct extent *extent, int index, struct bias *bias)
{
    pare_match *m = extent->m;
    const struct score_step *step = &extent->block->steps[index];
    bool adds = step->kind == STEP_SHIFT || step->kind == STEP_MASK;
    if (step->kind == STEP_RESHAPE)
        apply_reshape(extent, step, bias);
    else if (step->kind == STEP_MASK)
        apply_mask(extent, index, bias);
    else if (adds && !bias->value && pare_node_is(step->node, "Add"))
        bias->value = step->operand;
    else if (adds || (bias->value && (step->kind == STEP_SCALE || step->kind == STEP_FLOOR)))
        bias->value = draft_copy_reading(m, step->node, step->scores, value_or_zero(m, bias));
    else
        return;

    if (step->kind == STEP_FLOOR || (step->kind == STEP_SHIFT && may_be_very_low(step->operand)))
        bias->may_be_lowest = true;
    if (!bias->is_whole) {
        bias->short_axes = short_axes(extent, step->operand, bias->short_axes);
        if (pare_value_rank(step->operand) > bias->rank)
            bias->rank = pare_value_rank(step->operand);
    }
}

static pare_value *draft_with_full_rank(const struct extent *extent, const struct bias *bias)
{
    pare_value *value = draft_widened(extent, bias->value, bias->short_axes);
    int rank = bias->rank;
    int widened_rank = bias->short_axes & 1U << (extent->rank - 2) ? 2 : bias->short_axes != 0;
    if (widened_rank > rank)
        rank = widened_rank;

    /* A block of rank 3 has one head, which comes after the batch. */
    if (rank == 3 && extent->rank == 3)
        return draft_with_axis(extent->m, "Unsqueeze", value, 1);
    for (; rank < FULL_RANK; rank++)
        value = draft_with_axis(extent->m, "Unsqueeze", value, 0);
    return value;
}

pare_value *draft_bias(const struct extent *extent, bool avoids_lowest)
{
    if (extent->block->bias_count == 0)
        return NULL;

    struct bias bias = {.short_axes = 3U << (extent->rank - 2)};
    for (int i = 0; i < extent->block->step_count; i++)
        apply_step(extent, i, &bias);
    if (avoids_lowest && bias.may_be_lowest)
        bias.value = draft_raised_early(extent->m, bias.value);
    return draft_with_full_rank(extent, &bias);
}
