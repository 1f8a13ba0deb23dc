#include "support/graph/dependence.h"

#include "support/graph/map.h"

/* The last bit stands for all inputs from there on. */
enum { WORD_BITS = 64, WORDS = 8, LAST_BIT = WORDS * WORD_BITS - 1 };
static const uint64_t LAST_MASK = UINT64_C(1) << LAST_BIT % WORD_BITS;

struct input_set {
    uint64_t words[WORDS];
};

const struct input_set *dependence_of(const struct dependence *dependence, const pare_value *value)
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
        set = unite(dependence, set, dependence_of(dependence, pare_node_input(node, i)));
    return set;
}

void dependence_add_input(struct dependence *dependence, const pare_value *input)
{
    size_t bit = dependence->input_count < LAST_BIT ? dependence->input_count++ : LAST_BIT;
    struct input_set *set = pare_scratch(dependence->m, 1, sizeof *set);
    if (set)
        set->words[bit / WORD_BITS] = UINT64_C(1) << bit % WORD_BITS;
    assign(dependence, input, set);
}

void dependence_add_inputs(struct dependence *dependence, const pare_graph *graph)
{
    const pare_node *owner = pare_graph_owner(graph);
    const struct input_set *operands = set_of_operands(dependence, owner);
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        if (owner)
            assign(dependence, pare_graph_input(graph, i), operands);
        else
            dependence_add_input(dependence, pare_graph_input(graph, i));
    }
}

void dependence_add_node(struct dependence *dependence, const pare_node *node)
{
    const struct input_set *set = set_of_operands(dependence, node);
    for (size_t i = 0; i < pare_node_subgraph_count(node); i++) {
        const pare_graph *subgraph = pare_node_subgraph(node, i);
        for (size_t j = 0; j < pare_graph_output_count(subgraph); j++)
            set = unite(dependence, set, dependence_of(dependence, pare_graph_output(subgraph, j)));
    }
    for (size_t i = 0; i < pare_node_output_count(node); i++)
        assign(dependence, pare_node_output(node, i), set);
}

static bool is_uncertain(const struct input_set *set)
{
    return set && (set->words[WORDS - 1] & LAST_MASK);
}

bool dependence_is_within(const struct dependence *dependence, const pare_value *part,
                          const pare_value *whole)
{
    const struct input_set *set = dependence_of(dependence, part);
    return !is_uncertain(set) && is_subset(set, dependence_of(dependence, whole));
}

const struct input_set *dependence_in_common(const struct dependence *dependence,
                                             const struct input_set *set, const pare_value *value)
{
    const struct input_set *other = dependence_of(dependence, value);
    if (!set || !other)
        return NULL;

    struct input_set common;
    for (size_t i = 0; i < WORDS; i++)
        common.words[i] = set->words[i] & other->words[i];
    common.words[WORDS - 1] &= ~LAST_MASK;
    if (is_subset(&common, &(struct input_set){{0}}))
        return NULL;
    if (is_subset(set, &common))
        return set;

    struct input_set *kept = pare_scratch(dependence->m, 1, sizeof *kept);
    if (kept)
        *kept = common;
    return kept;
}

uint64_t dependence_hash(const struct dependence *dependence, const pare_value *value)
{
    const struct input_set *set = dependence_of(dependence, value);
    uint64_t hash = is_uncertain(set) ? map_hash_number(1, pare_value_id(value)) : 0;
    for (size_t i = 0; set && i < WORDS; i++)
        hash = map_hash_number(hash, set->words[i]);
    return hash;
}
