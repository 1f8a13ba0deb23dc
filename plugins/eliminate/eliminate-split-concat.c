/* a, b = Split(x)
 * y = Concat(a, b, c) -> y = Concat(x, c)
 *
 * Cuts of one value that follow each other along the joined axis, from its start to its end, are
 * that value. They may come from a Split, from Slices or from Gathers. Some node must go:
 * otherwise nothing is saved, and a runtime can no longer cut the value in place.
 */
#include "support/axes/segment.h"
#include "support/graph/readers.h"
#include "support/graph/value-list.h"

/* How many operands, from `first` on, put `whole` together again; 0 if they do not. */
static size_t count_parts(const pare_node *concat, size_t first, pare_value **whole)
{
    pare_dim reached = pare_dim_of(0);
    for (size_t i = first; i < pare_node_input_count(concat) && i - first < MAX_SEGMENTS; i++) {
        struct segment segment;
        if (!segment_of(pare_node_input(concat, i), &segment) ||
            !works_on_axis(concat, segment.axis))
            return 0;
        if (i == first)
            *whole = segment.source;
        if (segment.source != *whole || pare_dim_equal(segment.start, reached) != PARE_YES)
            return 0;

        reached = pare_dim_add(reached, segment.length);
        if (pare_dim_equal(reached, pare_value_dim(*whole, segment.axis)) == PARE_YES)
            return i - first + 1;
    }
    return 0;
}

static bool frees_a_node(const pare_node *concat, size_t first, size_t parts)
{
    for (size_t i = first; i < first + parts; i++) {
        if (is_only_for(pare_value_producer(pare_node_input(concat, i)), concat))
            return true;
    }
    return parts == pare_node_input_count(concat);
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    pare_node *concat = pare_root(m);
    struct value_list operands = {0};
    for (size_t i = 0; i < pare_node_input_count(concat);) {
        pare_value *whole = NULL;
        size_t parts = count_parts(concat, i, &whole);
        if (parts > 1 && !frees_a_node(concat, i, parts))
            parts = 0;
        value_list_add(m, &operands, parts > 1 ? whole : pare_node_input(concat, i));
        i += parts > 1 ? parts : 1;
    }
    if (operands.count == pare_node_input_count(concat))
        return pare_reject(m, "no run of operands puts a value together again and frees a node");
    if (operands.count == 1)
        return pare_commit_as(m, operands.items[0]);

    pare_set_inputs(pare_edit(m, concat), operands.items, operands.count);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Concat", eliminate, NULL);
}

PARE_PLUGIN("eliminate-split-concat", "Read a value instead of joining its parts again", init);
