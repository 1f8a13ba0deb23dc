/* Questions about a node that its operator's definition answers. */
#include "operator/catalogue.h"

static const struct definition *definition_of(const pare_node *node)
{
    return node && !pare_node_is_opaque(node) ? node->opcode->definition : NULL;
}

bool pare_node_is_defined(const pare_node *node)
{
    return node && node->opcode->definition;
}

bool pare_node_is_lacked(const pare_node *node)
{
    return node && node->opcode->is_lacked;
}

bool pare_node_has_trait(const pare_node *node, pare_trait trait)
{
    const struct definition *definition = definition_of(node);
    return definition && (definition->traits & trait);
}

uint64_t pare_node_dtypes(const pare_node *node)
{
    return pare_node_is_defined(node) ? node->opcode->definition->dtypes : 0;
}

static pare_truth either(pare_truth a, pare_truth b)
{
    if (a == PARE_YES || b == PARE_YES)
        return PARE_YES;
    return a == PARE_NO && b == PARE_NO ? PARE_NO : PARE_MAYBE;
}

static pare_truth graph_is_random(const pare_graph *graph)
{
    pare_truth is_random = PARE_NO;
    for (const pare_node *node = graph->first; node && is_random != PARE_YES; node = node->next)
        is_random = either(is_random, pare_node_is_random(node));
    return is_random;
}

/* No rewrite makes a function more random, so the answer is kept for a whole sweep. */
static pare_truth function_is_random(const pare_graph *body)
{
    struct function *function = body->function;
    if (!function->knows_randomness) {
        function->is_random = graph_is_random(body);
        function->knows_randomness = true;
    }
    return function->is_random;
}

static pare_truth operator_is_random(const pare_node *node)
{
    const struct definition *definition = node->opcode->definition;
    if (node->opcode->function)
        return function_is_random(node->opcode->function);
    if (!definition)
        return PARE_MAYBE;
    if (!definition->random_test)
        return definition->traits & PARE_RANDOM ? PARE_YES : PARE_NO;
    if (pare_node_is_opaque(node))
        return PARE_MAYBE;
    return definition->random_test(node, definition->random_data);
}

pare_truth pare_node_is_random(const pare_node *node)
{
    if (!node)
        return PARE_MAYBE;

    pare_truth is_random = operator_is_random(node);
    for (size_t i = 0; i < node->subgraph_count; i++)
        is_random = either(is_random, graph_is_random(pare_node_subgraph(node, i)));
    return is_random;
}
