/* Looking up what the plugins have said about an operator. */
#ifndef CORE_OPERATOR_CATALOGUE_H
#define CORE_OPERATOR_CATALOGUE_H

#include "ir/ir.h"
#include "operator/pass.h"

/* What an operator computes, in standard operators. */
struct body {
    pare_registry *pass;
    const struct pattern *call;
    const struct pattern *text;
};

/* Parts that nobody has set are zeros. */
struct definition {
    unsigned traits;
    uint64_t dtypes;
    bool limits_dtypes;
    pare_shape_fn *shape_rule;
    void *shape_data;
    pare_evaluate_fn *evaluator;
    void *evaluator_data;
    pare_random_fn *random_test;
    void *random_data;
    pare_input_traits_fn *input_test;
    void *input_data;
    pare_attribute_fn *attribute_rule;
    void *attribute_data;
    const struct signature *signature;
    const struct body *body;
    pare_form_fn *form_test;
    void *form_data;
};

/* One call of pare_add_operator or pare_extend_operator. */
struct pare_operator {
    pare_registry *registry;
    int first;
    int last;
    bool defines;
    struct definition definition;
    struct list defaults; /* of pare_attribute */
    struct list operands; /* of struct operand */
};

/* All entries with one domain and name. */
struct operator_family {
    const char *domain;
    const char *name;
    struct list entries; /* of pare_operator */
};

/* Merges the entries that cover the opcode's version into it, unless that is done. */
void catalogue_resolve(const struct catalogue *catalogue, pare_model *model, struct opcode *opcode);
/* NULL when no plugin has said anything of the operator. */
struct operator_family *catalogue_family(const struct catalogue *catalogue, const char *domain,
                                         const char *name);
/* Whether the target names the operator among those that it lacks. */
bool catalogue_lists_lacked(const struct catalogue *catalogue, const struct opcode *opcode);
/* The first opset for which an operator is defined; 0 when there is none. */
int catalogue_first_version(const struct catalogue *catalogue, const char *domain,
                            const char *name);
/* The name of the operand at an input that only later opsets give the operator; or NULL. */
const char *catalogue_later_operand(const struct catalogue *catalogue, const struct opcode *opcode,
                                    size_t input);

/* opcode.c */

/* Finds the opcodes of nodes that are yet to be made. */
struct opcode_finder {
    pare_model *model;
    const struct catalogue *catalogue;
    const struct list *new_opsets; /* of struct opset, which the rewrite under way asks for */
};

/* The version of a domain in a graph, once the rewrite under way is committed. */
int future_opset(const struct opcode_finder *finder, const pare_graph *graph, const char *domain);
/* The opcode of "Relu" or "com.acme::Fused" in a graph, at that version. */
struct opcode *opcode_find(const struct opcode_finder *finder, const pare_graph *graph,
                           const char *op);
struct opcode *opcode_find_like(const struct opcode_finder *finder, const pare_graph *graph,
                                const struct opcode *opcode);

#endif
