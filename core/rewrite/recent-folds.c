#include "rewrite/recent-folds.h"

#include <onnxpare/plugin.h>

#include <string.h>

static bool is_small(const pare_tensor *tensor)
{
    return tensor && tensor->size <= SMALL_TENSOR_BYTES;
}

static const pare_tensor *input_of(const pare_node *node, size_t index)
{
    return pare_value_constant(pare_node_input(node, index));
}

/* In a function, an attribute may differ from call to call. */
static bool is_comparable(const pare_node *node)
{
    return !node->draft && node->output_count == 1 && node->input_count <= MAX_FOLD_INPUTS &&
           !graph_top(node->graph)->function;
}

static bool is_fold_of(const struct fold *fold, const pare_node *node)
{
    if (fold->node->opcode != node->opcode || !is_comparable(node))
        return false;
    for (size_t i = 0; i < MAX_FOLD_INPUTS; i++) {
        const pare_tensor *input = input_of(node, i);
        if (input != fold->inputs[i] &&
            !(is_small(fold->inputs[i]) && pare_tensors_equal(input, fold->inputs[i])))
            return false;
    }
    return pare_same_operation(fold->node, node);
}

/* Puts the fold first, in place of the one at `index`. */
static void put_first(struct recent_folds *folds, struct fold fold, size_t index)
{
    memmove(folds->items + 1, folds->items, index * sizeof fold);
    folds->items[0] = fold;
}

const pare_tensor *recent_folds_find(struct recent_folds *folds, const pare_node *node)
{
    for (size_t i = 0; i < folds->count; i++) {
        if (is_fold_of(&folds->items[i], node)) {
            put_first(folds, folds->items[i], i);
            return folds->items[0].result;
        }
    }
    return NULL;
}

/* Not so a weight that only this node reads. */
static bool may_come_again(const struct recent_folds *folds, const pare_value *input)
{
    const pare_tensor *tensor = pare_value_constant(input);
    for (size_t i = 0; i < folds->count; i++)
        if (folds->items[i].result == tensor)
            return true;
    return !input || is_small(tensor) || input->use_count > 1;
}

static void forget_last(struct recent_folds *folds)
{
    const struct fold *fold = &folds->items[--folds->count];
    for (size_t i = 0; i < MAX_FOLD_INPUTS; i++)
        if (is_small(fold->inputs[i]))
            tensor_release(fold->inputs[i]);
    tensor_release(fold->result);
}

void recent_folds_add(struct recent_folds *folds, const pare_node *node, const pare_tensor *result)
{
    if (!result || is_small(result) || !is_comparable(node) || pare_node_is_random(node) != PARE_NO)
        return;
    for (size_t i = 0; i < node->input_count; i++)
        if (!may_come_again(folds, node->inputs[i].value))
            return;

    struct fold fold = {.node = node, .result = result};
    tensor_retain(result);
    for (size_t i = 0; i < node->input_count; i++) {
        fold.inputs[i] = input_of(node, i);
        if (is_small(fold.inputs[i]))
            tensor_retain(fold.inputs[i]);
    }
    if (folds->count == MAX_RECENT_FOLDS)
        forget_last(folds);
    put_first(folds, fold, folds->count++);
}

void recent_folds_free(struct recent_folds *folds)
{
    while (folds->count > 0)
        forget_last(folds);
}
