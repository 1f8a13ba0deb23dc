#include "support/graph/dependence.h"

/* The last bit stands for all inputs from there on. */
enum { WORD_BITS = 64, WORDS = 8, LAST_BIT = WORDS * WORD_BITS - 1 };

struct input_set {
    uint64_t words[WORDS];
};

static const struct input_set *set_of(const struct dependence *dependence, const pare_value *value)
{
    size_t id = pare_value_id(value);
    return value && id < dependence->capacity ? dependence->sets[id] : NULL;
}

static bool make_room(struct dependence *dependence)
{
    size_t needed = pare_model_value_limit(pare_match_model(dependence->m));
    size_t capacity = needed + needed / 2;
    const struct input_set **sets = pare_scratch(dependence->m, capacity, sizeof(void *));
    if (!sets)
        return false;

    for (size_t id = 0; id < dependence->capacity; id++)
        sets[id] = dependence->sets[id];
    dependence->sets = sets;
    dependence->capacity = capacity;
    return true;
}

static void assign(struct dependence *dependence, const pare_value *value,
                   const struct input_set *set)
{
    if (value && (pare_value_id(value) < dependence->capacity || make_room(dependence)))
        dependence->sets[pare_value_id(value)] = set;
}

static bool is_subset(const struct input_set *part, const struct input_set *whole)
{
    if (!part || part == whole)
        return true;

    for (size_t i = 0; whole && i < WORDS; i++) {
        if (part->words[i] & ~whole->words[i])
            return false;
    }
    return whole != NULL;
}

static const struct input_set *unite(struct dependence *dependence, const struct input_set *a,
                                     const struct input_set *b)
{
    if (is_subset(b, a))
        return a;
    if (is_subset(a, b))
        return b;

    struct input_set *both = pare_scratch(dependence->m, 1, sizeof *both);
    for (size_t i = 0; both && i < WORDS; i++)
        both->words[i] = a->words[i] | b->words[i];
    return both;
}

static const struct input_set *set_of_operands(struct dependence *dependence, const pare_node *node)
{
    const struct input_set *set = NULL;
    for (size_t i = 0; i < pare_node_input_count(node); i++)
        set = unite(dependence, set, set_of(dependence, pare_node_input(node, i)));
    return set;
}

static const struct input_set *set_of_one(struct dependence *dependence, size_t input)
{
    size_t bit = input < LAST_BIT ? input : LAST_BIT;
    struct input_set *set = pare_scratch(dependence->m, 1, sizeof *set);
    if (set)
        set->words[bit / WORD_BITS] = UINT64_C(1) << bit % WORD_BITS;
    return set;
}

void dependence_add_inputs(struct dependence *dependence, const pare_graph *graph)
{
    const pare_node *owner = pare_graph_owner(graph);
    const struct input_set *operands = set_of_operands(dependence, owner);
    for (size_t i = 0; i < pare_graph_input_count(graph); i++)
        assign(dependence, pare_graph_input(graph, i),
               owner ? operands : set_of_one(dependence, i));
}

void dependence_add_node(struct dependence *dependence, const pare_node *node)
{
    const struct input_set *set = set_of_operands(dependence, node);
    for (size_t i = 0; i < pare_node_subgraph_count(node); i++) {
        const pare_graph *subgraph = pare_node_subgraph(node, i);
        for (size_t j = 0; j < pare_graph_output_count(subgraph); j++)
            set = unite(dependence, set, set_of(dependence, pare_graph_output(subgraph, j)));
    }
    for (size_t i = 0; i < pare_node_output_count(node); i++)
        assign(dependence, pare_node_output(node, i), set);
}

bool dependence_is_within(const struct dependence *dependence, const pare_value *part,
                          const pare_value *whole)
{
    const struct input_set *set = set_of(dependence, part);
    bool is_uncertain = set && set->words[WORDS - 1] >> LAST_BIT % WORD_BITS;
    return !is_uncertain && is_subset(set, set_of(dependence, whole));
}
