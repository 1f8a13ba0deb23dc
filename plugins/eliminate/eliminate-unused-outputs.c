/* y, indices = MaxPool(x) -> y = MaxPool(x)
 *
 * A runtime need not compute an optional output that nothing reads. BatchNormalization is not
 * listed, since its number of outputs selects training.
 */
#include "support/arguments/spared.h"

#include <string.h>

static const struct optional_outputs {
    const char *operators;
    size_t first;
} optional[] = {
    {"Dropout|LayerNormalization|MaxPool|SoftmaxCrossEntropyLoss|Unique", 1},
    {"RNN|GRU|LSTM", 0},
};

/* SAME can come to a negative pad, which ONNX Runtime only takes in a MaxPool with indices.
 * explicit-pads replaces it where it does not. */
static bool may_pad_negatively(const pare_node *node)
{
    return strncmp(pare_node_string(node, "auto_pad", ""), "SAME", strlen("SAME")) == 0;
}

static pare_status eliminate(pare_match *m, void *data)
{
    const struct optional_outputs *outputs = data;
    pare_node *node = pare_root(m);
    if (is_spared(m, node))
        return pare_reject(m, "the option `spare` lists the operator");
    if (may_pad_negatively(node))
        return pare_reject(m, "the pads must not be left to auto_pad");

    pare_node *draft = NULL;
    bool is_used = false;
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        const pare_value *output = pare_node_output(node, i);
        if (pare_value_use_count(output) > 0) {
            is_used = true;
        } else if (output && i >= outputs->first) {
            draft = draft ? draft : pare_edit(m, node);
            pare_drop_output(draft, i);
        }
    }
    if (!draft || !is_used)
        return pare_reject(m, "some outputs must be used, and some optional ones not");
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_status status = add_spare_option(r);
    for (size_t i = 0; i < sizeof optional / sizeof *optional && status == PARE_OK; i++)
        status = pare_add_node_rule(r, optional[i].operators, eliminate, (void *)&optional[i]);
    return status;
}

PARE_PLUGIN("eliminate-unused-outputs", "Leave out optional outputs that nothing reads", init);
