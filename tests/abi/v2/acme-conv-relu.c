/* Relu(Conv(x, w, b)) -> com.acme::ConvRelu(x, w, b)
 *
 * Acme's accelerator has one kernel for both, on float32 and with weights known in advance.
 */
#include <onnxpare/plugin.h>

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    if (pare_value_dtype(pare_bound(m, "x")) != PARE_FLOAT)
        return pare_reject(m, "the input is not float32");

    pare_node *fused = pare_emit(m, "y = com.acme::ConvRelu(x, w, b)");
    pare_copy_attributes(fused, pare_bound_node(m, "c"));
    return pare_commit(m);
}

/* Relu keeps the shape, so the result is that of a Conv with the same operands. */
static pare_status infer(pare_inference *c, const pare_node *node, void *data)
{
    (void)node;
    (void)data;
    return pare_infer_as(c, "Conv");
}

static pare_status init(pare_registry *r)
{
    pare_operator *op = pare_add_operator(r, "com.acme", "ConvRelu", 1, 1);
    pare_operator_set_shape_rule(op, infer, NULL);

    const char *pattern = "c = Conv(x, w:const, b?)\n"
                          "y = Relu(c)";
    return pare_add_rule(r, pattern, fuse, NULL);
}

PARE_PLUGIN("acme-conv-relu", "Fuse Conv and Relu for Acme's accelerator", init);
