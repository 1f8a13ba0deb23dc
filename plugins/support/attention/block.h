/* Attention blocks: MatMul(Softmax(steps(MatMul(queries, keys))), values), found from the Softmax.
 *
 * Each step scales, caps, shifts, masks or reshapes the scores. Together they come to one scale,
 * one cap and one bias, whatever their order and spelling.
 */
#ifndef PLUGINS_SUPPORT_ATTENTION_BLOCK_H
#define PLUGINS_SUPPORT_ATTENTION_BLOCK_H

#include <onnxpare/plugin.h>

enum { MAX_SCORE_STEPS = 12 };

enum score_step_kind {
    STEP_SCALE,   /* a Mul or Div by one positive number */
    STEP_FACTOR,  /* any other Mul or Div that is the same along each row */
    STEP_CAP,     /* a Tanh */
    STEP_SHIFT,   /* an Add or Sub */
    STEP_MASK,    /* a Where that puts a very low number in place of some scores */
    STEP_FLOOR,   /* a Max with the lowest finite number */
    STEP_RESHAPE, /* one that keeps the rows */
    STEP_CAST
};

struct score_step {
    enum score_step_kind kind;
    pare_node *node;
    pare_value *scores;  /* the input that holds them */
    pare_value *operand; /* the factor, the shift or the condition */
    double number;       /* the scale, or what a mask puts in */
};

struct attention_block {
    pare_value *queries; /* [..., rows, size] */
    pare_value *keys;    /* [..., size, columns] */
    pare_value *values;  /* [..., columns, size], or transposed */
    pare_value *scores;  /* the first product */
    pare_value *weights; /* [..., rows, columns], as they meet the values */
    pare_node *softmax;
    pare_node *mixer;   /* the second MatMul */
    bool is_transposed; /* the mixer is MatMul(values, Transpose(weights)) */
    bool zeroes_nan;    /* a row of only -inf gives zeros */

    double scale;   /* of the steps, and of factors that were taken off the queries and keys */
    double cap;     /* 0 for none */
    int bias_count; /* the shifts and masks */
    bool is_reshaped;
    int step_count;
    struct score_step steps[MAX_SCORE_STEPS]; /* in order; the last may follow the Softmax */
};

/* Reads the block around a Softmax. Returns why there is none; or NULL. */
const char *attention_block_of(pare_node *softmax, struct attention_block *block);

#endif
