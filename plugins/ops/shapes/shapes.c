/* Registers the shape rules. */
#include "ops/shapes/shapes.h"

#include "ops/shapes/rules.h"
#include "ops/table/table.h"

/* Before this opset, several operators of the default domain had other operands. */
enum { FIRST_OPSET = 6 };

static const struct shape_rule *const tables[] = {
    attention_shape_rules, control_shape_rules,      einsum_shape_rules,    elementwise_shape_rules,
    generator_shape_rules, indexing_shape_rules,     layer_shape_rules,     movement_shape_rules,
    ml_shape_rules,        concat_split_shape_rules, reduction_shape_rules, resampling_shape_rules,
    reshape_shape_rules,   sequence_shape_rules,     signal_shape_rules,    slice_shape_rules,
    window_shape_rules,    packing_shape_rules,      quantized_shape_rules,
};

static pare_status apply_rule(pare_inference *c, const pare_node *node, void *data)
{
    const struct shape_rule *rule = data;
    return rule->infer(c, node);
}

static void add_rule(pare_registry *r, const struct shape_rule *rule)
{
    int first = rule->domain[0] ? 1 : FIRST_OPSET;
    char name[NAME_SIZE];
    for (const char *names = rule->names; take_name(&names, name);) {
        pare_operator *op = pare_extend_operator(r, rule->domain, name, first, LAST_OPSET);
        pare_operator_set_shape_rule(op, apply_rule, (void *)rule);
    }
}

pare_status add_shape_rules(pare_registry *r)
{
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++) {
        for (const struct shape_rule *rule = tables[i]; rule->names; rule++)
            add_rule(r, rule);
    }
    return PARE_OK;
}
