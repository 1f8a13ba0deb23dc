/* Slice(Concat(a, b)) -> a
 * Split(Concat(a, b)) -> a, b
 *
 * A segment along the joined axis that starts where an operand does, and is as long, is that operand.
 */
#include "support/axes/segment.h"

static pare_value *operand_at(const pare_node *concat, const struct segment *segment)
{
    pare_dim start = pare_dim_of(0);
    for (size_t i = 0; i < pare_node_input_count(concat) && i < MAX_SEGMENTS; i++) {
        pare_value *operand = pare_node_input(concat, i);
        pare_dim length = pare_value_dim(operand, segment->axis);
        if (pare_dim_equal(start, segment->start) == PARE_YES &&
            pare_dim_equal(length, segment->length) == PARE_YES)
            return operand;
        start = pare_dim_add(start, length);
    }
    return NULL;
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    const pare_node *node = pare_root(m);
    const pare_node *concat = pare_value_producer(pare_node_input(node, 0));
    if (!pare_node_is(concat, "Concat"))
        return pare_reject(m, "the input must come from a Concat");

    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        pare_value *part = pare_node_output(node, i);
        if (pare_value_use_count(part) == 0)
            continue;

        struct segment segment;
        if (!segment_of(part, &segment) || !works_on_axis(concat, segment.axis))
            return pare_reject(m, "the node must take one stretch of the joined axis");
        pare_value *operand = operand_at(concat, &segment);
        if (!operand)
            return pare_reject(m, "the stretch is not exactly one operand of the Concat");
        if (pare_value_is_output(part) && pare_node_output_count(node) > 1)
            return pare_reject(m, "a part is an output of the graph, and could need an Identity");
        pare_replace(m, part, operand);
    }
    pare_remove_node(m, pare_root(m));
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Slice|Split|Gather", eliminate, NULL);
}

PARE_PLUGIN("eliminate-concat-split", "Read an operand of a Concat instead of cutting it out",
            init);
