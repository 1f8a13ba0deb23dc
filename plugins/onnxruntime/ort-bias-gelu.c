/* Gelu(x + bias) -> com.microsoft::BiasGelu(x, bias)
 *
 * BiasGelu first adds a list to the last axis. FastGelu takes such a list as its second input.
 */
#include "support/graph/draft.h"
#include "support/graph/rounding.h"

static const struct form {
    const char *pattern;
    const char *op;
} forms[] = {
    {"y = Gelu<approximate = \"none\">(Add(x, bias:rank1))", "com.microsoft::BiasGelu"},
    {"y = com.microsoft::Gelu(Add(x, bias:rank1))", "com.microsoft::BiasGelu"},
    {"y = com.microsoft::FastGelu(Add(x, bias:rank1))", "com.microsoft::FastGelu"},
};

static pare_status fuse(pare_match *m, void *op)
{
    pare_value *operands[] = {pare_bound(m, "x"), pare_bound(m, "bias")};
    if (pare_dim_equal(pare_value_dim(operands[0], -1), pare_value_dim(operands[1], 0)) != PARE_YES)
        return pare_reject(m, "the bias must be as long as the last axis");
    if (pare_dim_less(pare_dim_of(0), pare_value_dim(operands[1], 0)) != PARE_YES)
        return pare_reject(m, "the bias could be empty");
    pare_status status = require_float_operator(m, op, operands[0]);
    if (status != PARE_OK)
        return status;
    return commit_reordered_as(m, pare_node_output(pare_new_node(m, op, operands, 2, 1), 0));
}

static pare_status init(pare_registry *r)
{
    pare_status status = PARE_OK;
    for (size_t i = 0; i < sizeof forms / sizeof *forms && status == PARE_OK; i++)
        status = pare_add_rule(r, forms[i].pattern, fuse, (void *)forms[i].op);
    return status;
}

PARE_PLUGIN("ort-bias-gelu", "Fold a bias into com.microsoft's BiasGelu or FastGelu", init);
