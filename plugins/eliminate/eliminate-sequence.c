/* SequenceAt(SequenceConstruct(a, b), 1)      -> b
 * SequenceAt(SequenceInsert(s, b), -1)        -> b
 * SequenceLength(SequenceConstruct(a, b))     -> 2
 * ConcatFromSequence(SequenceConstruct(a, b)) -> Concat(a, b)
 * SequenceInsert(SequenceConstruct(a), b)     -> SequenceConstruct(a, b)
 *
 * A sequence whose elements are all known need not be built to be taken apart.
 */
#include "support/graph/value-list.h"

enum {
    MAX_LOOK_BACK = 64,
    /* A sequence that is read after each append would be written out anew each time. */
    MAX_GROWING_LENGTH = 256
};

static bool appends(const pare_node *node)
{
    return pare_node_is(node, "SequenceInsert") && pare_node_input(node, 1) &&
           !pare_operand_value(node, "position");
}

static bool is_appended_to(const pare_value *sequence)
{
    for (const pare_use *use = pare_first_use(sequence); use; use = pare_next_use(use)) {
        if (appends(pare_use_node(use)))
            return true;
    }
    return false;
}

static pare_status pick_element(pare_match *m, void *data)
{
    (void)data;
    int64_t position = 0;
    if (pare_operand_ints(pare_root(m), "position", &position, 1) != 1)
        return pare_reject(m, "the position must be constant");

    const pare_node *maker = pare_value_producer(pare_node_input(pare_root(m), 0));
    for (; position < 0 && position >= -MAX_LOOK_BACK && appends(maker); position++) {
        if (position == -1)
            return pare_commit_as(m, pare_node_input(maker, 1));
        maker = pare_value_producer(pare_node_input(maker, 0));
    }
    if (!pare_node_is(maker, "SequenceConstruct"))
        return pare_reject(m, "the sequence must come from a SequenceConstruct");

    if (position < 0)
        position += (int64_t)pare_node_input_count(maker);
    pare_value *element = position < 0 ? NULL : pare_node_input(maker, (size_t)position);
    if (!element)
        return pare_reject(m, "the position is outside the sequence");
    return pare_commit_as(m, element);
}

static pare_status count_elements(pare_match *m, void *data)
{
    (void)data;
    size_t count = pare_node_input_count(pare_bound_node(m, "s"));
    return pare_commit_as(m, pare_new_scalar(m, PARE_INT64, (double)count));
}

static bool is_long(const pare_node *maker)
{
    size_t length = 0;
    for (; appends(maker) && length <= MAX_GROWING_LENGTH; length++)
        maker = pare_value_producer(pare_node_input(maker, 0));
    return length + pare_node_input_count(maker) > MAX_GROWING_LENGTH;
}

/* A run of appends is taken at its last one, in one step. */
static pare_status merge_appends(pare_match *m, void *data)
{
    (void)data;
    const pare_node *node = pare_root(m);
    if (!appends(node))
        return pare_reject(m, "the element must go to the end");
    if (appends(pare_only_user(pare_node_output(node, 0))))
        return pare_reject(m, "the next SequenceInsert takes this one in");

    /* No case: this only bounds the work. */
    if (is_long(node) && is_appended_to(pare_node_output(node, 0)))
        return pare_reject(m, "the sequence is long, and grows further");

    struct value_list appended = {0};
    while (appends(node)) {
        value_list_add(m, &appended, pare_node_input(node, 1));
        if (!pare_only_user(pare_node_input(node, 0)))
            return pare_reject(m, "the shorter sequence has other users");
        node = pare_value_producer(pare_node_input(node, 0));
    }
    if (!pare_node_is(node, "SequenceEmpty|SequenceConstruct"))
        return pare_reject(m, "the elements of the first sequence are not known");

    struct value_list elements = {0};
    for (size_t i = 0; i < pare_node_input_count(node); i++)
        value_list_add(m, &elements, pare_node_input(node, i));
    for (size_t i = appended.count; i-- > 0;)
        value_list_add(m, &elements, appended.items[i]);
    pare_node *construct = pare_new_node(m, "SequenceConstruct", elements.items, elements.count, 1);
    return pare_commit_as(m, pare_node_output(construct, 0));
}

static pare_status init(pare_registry *r)
{
    pare_add_node_rule(r, "SequenceAt", pick_element, NULL);
    pare_add_node_rule(r, "SequenceInsert", merge_appends, NULL);
    pare_add_rule(r,
                  "s! = SequenceConstruct(_...)\n"
                  "y = SequenceLength(s)",
                  count_elements, NULL);
    return pare_add_replacement(r,
                                "s! = SequenceConstruct(elements...)\n"
                                "y = ConcatFromSequence<new_axis = 0>(s)",
                                "y = Concat<axis = @y.axis>(elements...)");
}

PARE_PLUGIN("eliminate-sequence", "Remove a sequence that is built only to be taken apart", init);
