/* Layers: nodes with constant float weights and a bias, which can take in a scale and a shift.
 *
 * They are Conv, ConvTranspose, Gemm, MatMul with or without an Add, and the normalizations.
 */
#ifndef PLUGINS_SUPPORT_LAYERS_LAYER_H
#define PLUGINS_SUPPORT_LAYERS_LAYER_H

#include "support/layers/affine.h"

struct layer {
    pare_node *node;
    pare_node *adder; /* the Add that holds a MatMul's bias; else NULL */
    pare_value *output;
    const pare_tensor *weights;
    pare_value *bias; /* may be NULL */
    struct channels inputs;
    struct channels outputs;

    /* The weights seen as [rows, columns, kernel]. The rows are the channels of one side. The
     * columns are the channels of the other side that share a group with the row. */
    size_t rows;
    size_t columns;
    size_t kernel;
    size_t groups;
    bool outputs_are_rows;
};

/* The layer whose result is `value`. False also for one that is quantized. */
bool layer_ending_in(pare_value *value, struct layer *layer);
/* The layer that `node` begins. */
bool layer_starting_at(const pare_node *node, struct layer *layer);

/* These draft a layer in place of the old one, which all its users then read, and set
 * `layer->output` to the draft's. They reject when a number would not fit the weights' type. */

/* The new layer gives `old(x) * scale + shift`. */
pare_status layer_absorb_after(pare_match *m, struct layer *layer, const struct affine *affine);
/* The new layer reads `input`, and gives `old(input * scale + shift)`. With a shift, every
 * weight must meet an element of the input: a Conv must not pad. */
pare_status layer_absorb_before(pare_match *m, struct layer *layer, const struct affine *affine,
                                pare_value *input);

/* Folds a root that scales or shifts the layer's result into the layer, and commits. */
pare_status layer_take_in_root(pare_match *m, struct layer *layer);
/* The same as a rule, for layers that may be two nodes or of many kinds, which `operators` names.
 */
pare_status fold_root_into_layer(pare_match *m, void *operators);

#endif
