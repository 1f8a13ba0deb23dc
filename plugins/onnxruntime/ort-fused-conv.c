/* Relu(Conv(x, w, b)) -> com.microsoft::FusedConv<activation = "Relu">(x, w, b)
 *
 * FusedConv is a Conv and then the named activation, whose attributes it takes as a list.
 */
#include "support/graph/draft.h"
#include "support/graph/q-dq.h"
#include "support/graph/rounding.h"

#include <math.h>

static const char FUSED[] = "com.microsoft::FusedConv";

enum { MAX_PARAMETERS = 2 };

static const struct activation {
    const char *op;
    const char *parameters[MAX_PARAMETERS];
} activations[] = {
    {"Relu", {NULL}},         {"Sigmoid", {NULL}},      {"Tanh", {NULL}},
    {"LeakyRelu", {"alpha"}}, {"Clip", {"min", "max"}}, {"HardSigmoid", {"alpha", "beta"}},
};

static pare_status fuse(pare_match *m, void *data)
{
    const struct activation *activation = data;
    const pare_node *root = pare_root(m);
    pare_node *conv = pare_parent(root, 0, "Conv");
    if (pare_only_user(pare_node_output(conv, 0)) != root)
        return pare_reject(m, "the input must be a Conv with no other users");
    if (pare_value_dtype(pare_node_output(conv, 0)) != PARE_FLOAT)
        return pare_reject(m, "ONNX Runtime only has FusedConv for float32");
    if (is_q_or_dq(pare_value_producer(pare_node_input(conv, 0))) ||
        is_q_or_dq(pare_value_producer(pare_node_input(conv, 1))))
        return pare_reject(m, "ONNX Runtime looks for the quantized Conv as it is");

    float parameters[MAX_PARAMETERS];
    size_t count = 0;
    for (; count < MAX_PARAMETERS && activation->parameters[count]; count++) {
        double number = 0;
        if (pare_operand_numbers(root, activation->parameters[count], &number, 1) != 1 ||
            isnan(number))
            return pare_reject(m, "%s must be a given constant", activation->parameters[count]);
        parameters[count] = (float)number;
    }

    pare_status status = require_float_operator(m, FUSED, pare_node_output(conv, 0));
    if (status != PARE_OK)
        return status;

    pare_node *fused = pare_edit(m, conv);
    pare_set_op(fused, FUSED);
    pare_set_string(fused, "activation", activation->op);
    if (count > 0)
        pare_set_floats(fused, "activation_params", parameters, count);
    return commit_reordered_as(m, pare_node_output(fused, 0));
}

static pare_status init(pare_registry *r)
{
    pare_status status = PARE_OK;
    for (size_t i = 0; i < sizeof activations / sizeof *activations && status == PARE_OK; i++)
        status = pare_add_node_rule(r, activations[i].op, fuse, (void *)&activations[i]);
    return status;
}

PARE_PLUGIN("ort-fused-conv", "Fuse Conv and an activation into com.microsoft's FusedConv", init);
