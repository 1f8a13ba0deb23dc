/* Relu(Conv(x, w, b) + residual) -> com.acme::ConvAct(x, w in another order, b, residual)
 *
 * The fusion of acme.ini, as a plugin.
 */
#define PARE_ABI_VERSION 2
#include <onnxpare/plugin.h>

static const char body[] = "c = Conv<@y>(x, Transpose<perm = [3, 2, 0, 1]>(w), b)\n"
                           "y = @y.activation(Add?(c, residual))";

static const char pattern[] = "c = Conv<group = 1>(x:float, w:const:[$channels, _, _, _], b?)\n"
                              "$channels % 16 = 0\n"
                              "y = Relu|Sigmoid|Tanh(Add?(c, residual))";

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const int64_t order[] = {2, 3, 1, 0};
    const pare_tensor *weights = pare_value_constant(pare_bound(m, "w"));
    pare_bind(m, "packed", pare_new_constant(m, pare_tensor_transpose(m, weights, order)));
    pare_emit(m, "y = com.acme::ConvAct<@c, activation = @y>(x, packed, b, residual)");
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_define_operator(r, "y = com.acme::ConvAct(x, w, b?, residual?)", body);
    return pare_add_rule(r, pattern, fuse, NULL);
}

PARE_PLUGIN("acme-conv-act", "Fuse Conv, a residual Add and an activation", init);
