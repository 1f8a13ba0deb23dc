/* Conv(x, w, zeros) -> Conv(x, w)
 *
 * An optional operand that counts as zeros when it is left out can be left out. For the first
 * state of a recurrent layer, that also removes the nodes that work out its shape.
 */
#include "support/arguments/spared.h"
#include "support/sizes/fill.h"

#include <math.h>

static const struct operand {
    const char *operators;
    size_t input;
    int first_opset; /* in which it is optional */
} operands[] = {
    {"Conv|ConvTranspose", 2, 1}, /* B */
    {"Gemm", 2, 11},              /* C */
    {"RNN|GRU|LSTM", 3, 1},       /* B */
    {"RNN|GRU|LSTM", 5, 1},       /* initial_h */
    {"LSTM", 6, 1},               /* initial_c */
    {"LSTM", 7, 1},               /* P */
};

static pare_status eliminate(pare_match *m, void *data)
{
    const struct operand *operand = data;
    pare_node *node = pare_root(m);
    if (!is_filled_with(pare_node_input(node, operand->input), 0))
        return pare_reject(m, "input %zu is not all zeros", operand->input);
    if (is_spared(m, node))
        return pare_reject(m, "the option `spare` lists the operator");
    if (pare_node_opset(node) < operand->first_opset)
        return pare_reject(m, "the input is required before opset %d", operand->first_opset);
    if (!isfinite(pare_node_float(node, "beta", 1)))
        return pare_reject(m, "beta times zero is not zero");

    pare_set_input(pare_edit(m, node), operand->input, NULL);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_status status = add_spare_option(r);
    for (size_t i = 0; i < sizeof operands / sizeof *operands && status == PARE_OK; i++)
        status = pare_add_node_rule(r, operands[i].operators, eliminate, (void *)&operands[i]);
    return status;
}

PARE_PLUGIN("eliminate-zero-bias", "Leave out a bias or a first state that is all zeros", init);
