/* Attention(q, Repeat(Concat(past_k, k)), Repeat(Concat(past_v, v)), mask)
 *     -> Attention(q, k, v, mask, past_k, past_v)
 *
 * The operator shares a head of the keys and values among a group of queries by itself, and it
 * joins them to their caches. Its further outputs are the new caches.
 */
#include "support/attention/cache.h"
#include "support/attention/equalities.h"
#include "support/attention/repeat.h"
#include "support/graph/draft.h"
#include "support/graph/readers.h"
#include "support/sizes/size-of.h"

enum { KEYS = 1, VALUES = 2, PAST_KEYS = 4, PAST_VALUES = 5, INPUTS = 6 };
enum { HEADS_AXIS = 1, LENGTH_AXIS = 2, RANK = 4 };

/* Whether the repeat leaves the other axes alone. A cache that is not empty cannot broadcast. */
static bool only_repeats_heads(const struct equalities *equalities, const pare_value *value,
                               const struct repeat *repeat)
{
    const pare_value *source = pare_node_input(repeat->copier, 0);
    const pare_value *cache = pare_node_input(pare_value_producer(source), 0);
    for (int axis = 0; axis < RANK; axis++) {
        pare_dim size =
            axis == HEADS_AXIS ? pare_dim_of(repeat->slices) : pare_value_dim(value, axis);
        bool is_of_cache = axis == LENGTH_AXIS && cache_concat_of(cache) &&
                           pare_dim_same(repeat->dims[axis], pare_value_dim(cache, axis));
        if (!is_of_cache && !sizes_agree(equalities, repeat->dims[axis], size))
            return false;
    }
    return true;
}

static pare_status drop_repeats(pare_match *m, struct equalities *equalities,
                                const struct repeat *keys, const struct repeat *values)
{
    pare_node *node = pare_root(m);
    if (keys->times != values->times)
        return pare_reject(m, "the keys and the values must be repeated equally often");

    bool keys_broadcast = !only_repeats_heads(equalities, pare_node_input(node, KEYS), keys);
    bool values_broadcast = !only_repeats_heads(equalities, pare_node_input(node, VALUES), values);
    pare_value *fewer_keys = draft_unrepeated(m, keys, keys_broadcast);
    pare_value *fewer_values = draft_unrepeated(m, values, values_broadcast);
    pare_node *draft = pare_edit(m, node);
    pare_set_input(draft, KEYS, fewer_keys);
    pare_set_input(draft, VALUES, fewer_values);
    pare_remove_attribute(draft, "kv_num_heads");
    return pare_commit(m);
}

/* Whether a use of the joined cache comes too early to read the operator's output. */
static bool is_early(const pare_use *use, const pare_node *attention)
{
    const pare_node *reader = pare_use_node(use);
    while (reader && pare_node_graph(reader) != pare_node_graph(attention))
        reader = pare_graph_owner(pare_node_graph(reader));
    return reader && !pare_node_precedes(attention, reader);
}

static bool can_join(const pare_node *attention, size_t input)
{
    const pare_value *joined = pare_node_input(attention, input);
    if (!cache_concat_of(joined) || pare_value_graph(joined) != pare_node_graph(attention) ||
        pare_value_use_count(joined) > MAX_READERS)
        return false;

    for (const pare_use *use = pare_first_use(joined); use; use = pare_next_use(use)) {
        const pare_node *reader = pare_use_node(use);
        bool is_own = reader == attention && pare_use_index(use) == input;
        if (!is_own && is_early(use, attention) && !pare_node_is(reader, "Shape"))
            return false;
    }
    return true;
}

/* Drafts what a Shape of the joined cache gives, from its parts. */
static pare_value *draft_shape_of_parts(pare_match *m, const pare_node *shape,
                                        const pare_node *concat)
{
    int count;
    int start = axes_of_shape(shape, &count);
    pare_value *sizes[RANK];
    for (int i = 0; i < count; i++) {
        int axis = start + i;
        sizes[i] = draft_size_of(m, pare_node_input(concat, 1), axis);
        if (axis == LENGTH_AXIS) {
            pare_value *past = draft_size_of(m, pare_node_input(concat, 0), axis);
            sizes[i] = draft_binary(m, "Add", past, sizes[i]);
        }
    }
    return count > 0 ? draft_concat(m, sizes, (size_t)count, 0) : pare_new_ints(m, NULL, 0);
}

/* A mask is often cut to the length of the joined cache, which the operator gives too late. */
static pare_status replace_early_shapes(pare_match *m, const pare_node *attention, size_t input)
{
    const pare_value *joined = pare_node_input(attention, input);
    bool has_drafts = false;
    for (const pare_use *use = pare_first_use(joined); use; use = pare_next_use(use)) {
        pare_node *shape = pare_use_node(use);
        if (shape == attention || !is_early(use, attention))
            continue;
        pare_focus(m, shape);
        pare_replace(m, pare_node_output(shape, 0),
                     draft_shape_of_parts(m, shape, pare_value_producer(joined)));
        has_drafts = true;
    }
    return has_drafts ? pare_commit(m) : PARE_OK;
}

static bool have_one_length(const struct equalities *equalities, const pare_node *keys,
                            const pare_node *values)
{
    return axes_agree(equalities, pare_node_input(keys, 1), LENGTH_AXIS, pare_node_input(values, 1),
                      LENGTH_AXIS);
}

static pare_status take_caches(pare_match *m, struct equalities *equalities)
{
    pare_node *node = pare_root(m);
    if (!can_join(node, KEYS) || !can_join(node, VALUES))
        return pare_reject(m, "the keys and values must be Concats that no earlier node reads");
    if (pare_node_int(node, "is_causal", 0) != 0 || pare_node_input_count(node) > PAST_KEYS)
        return pare_reject(m, "a past would change what is_causal or the further inputs mean");

    const pare_node *keys = cache_concat_of(pare_node_input(node, KEYS));
    const pare_node *values = cache_concat_of(pare_node_input(node, VALUES));
    if (!have_one_length(equalities, keys, values))
        return pare_reject(m, "the new keys and values must provably have one length");

    pare_value *inputs[INPUTS] = {pare_node_input(node, 0), [3] = pare_node_input(node, 3)};
    for (size_t i = KEYS; i <= VALUES; i++) {
        const pare_node *concat = i == KEYS ? keys : values;
        inputs[i] = pare_node_input(concat, 1);
        inputs[i + PAST_KEYS - KEYS] = pare_node_input(concat, 0);
        pare_status status = replace_early_shapes(m, node, i);
        if (status != PARE_OK)
            return status;
    }

    pare_focus(m, node);
    pare_node *draft = pare_copy_node(m, node, inputs, INPUTS, 3);
    pare_replace(m, pare_node_input(node, KEYS), pare_node_output(draft, KEYS));
    pare_replace(m, pare_node_input(node, VALUES), pare_node_output(draft, VALUES));
    return pare_commit_as(m, pare_node_output(draft, 0));
}

static pare_status fuse_at(pare_match *m, struct equalities *equalities)
{
    const pare_node *node = pare_root(m);
    if (pare_node_output_count(node) > 1 || pare_node_input(node, PAST_KEYS) ||
        pare_value_rank(pare_node_input(node, KEYS)) != RANK)
        return pare_reject(m, "it must have one output, no past, and operands of rank 4");

    equalities_learn(equalities);
    struct repeat keys;
    struct repeat values;
    if (repeat_of(pare_node_input(node, KEYS), &keys) && keys.axis == HEADS_AXIS &&
        repeat_of(pare_node_input(node, VALUES), &values) && values.axis == HEADS_AXIS)
        return drop_repeats(m, equalities, &keys, &values);
    return take_caches(m, equalities);
}

static pare_status fuse(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    return walk_with_equalities(m, graph, "Attention", fuse_at);
}

static pare_status init(pare_registry *r)
{
    return pare_add_graph_pass(r, fuse, NULL);
}

PARE_PLUGIN("fuse-attention-cache", "Let Attention group its heads and extend its cache itself",
            init);
