/* Registers the shape rules. */
#include "ops/shapes/shapes.h"

#include "ops/shapes/rules.h"
#include "ops/table/table.h"

#include <string.h>

/* Before this opset, several operators of the default domain had other operands. */
enum { FIRST_OPSET = 6 };

static const struct shape_rule *const tables[] = {
    attention_shape_rules, control_shape_rules,      einsum_shape_rules,    elementwise_shape_rules,
    generator_shape_rules, indexing_shape_rules,     layer_shape_rules,     movement_shape_rules,
    ml_shape_rules,        concat_split_shape_rules, reduction_shape_rules, resampling_shape_rules,
    reshape_shape_rules,   sequence_shape_rules,     signal_shape_rules,    slice_shape_rules,
    window_shape_rules,    packing_shape_rules,      quantized_shape_rules,
};

/* The rows for one operator. */
struct operator_rules {
    const struct shape_rule *check; /* or NULL */
    const struct shape_rule *rule;
};

static pare_status apply_rules(pare_inference *c, const pare_node *node, void *data)
{
    const struct operator_rules *rules = data;
    pare_status status = rules->check ? rules->check->infer(c, node) : PARE_OK;
    return status == PARE_OK ? rules->rule->infer(c, node) : status;
}

static const struct shape_rule *find_check(const char *domain, const char *op)
{
    char name[NAME_SIZE];
    for (const struct shape_rule *check = operand_checks; check->names; check++) {
        if (!strstr(check->names, op))
            continue;
        for (const char *names = check->names; take_name(&names, name);) {
            if (strcmp(name, op) == 0 && strcmp(check->domain, domain) == 0)
                return check;
        }
    }
    return NULL;
}

static void add_rule(pare_registry *r, const struct shape_rule *rule)
{
    int first = rule->domain[0] ? 1 : FIRST_OPSET;
    char name[NAME_SIZE];
    for (const char *names = rule->names; take_name(&names, name);) {
        struct operator_rules *rules = pare_registry_alloc(r, sizeof *rules);
        if (!rules)
            return;
        *rules = (struct operator_rules){find_check(rule->domain, name), rule};
        pare_operator *op = pare_extend_operator(r, rule->domain, name, first, LAST_OPSET);
        pare_operator_set_shape_rule(op, apply_rules, rules);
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
