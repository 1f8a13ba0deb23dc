/* Gather(Shape(q), 0), ..., Gather(Shape(k), 0) -> Gather(Shape(q), 0)
 *
 * Values whose elements inference has proved equal are computed once, however differently they
 * were written. A dozen layers that each ask for `batch` then share one answer.
 */
#include "support/sizes/sizes.h"

static void merge(pare_match *m, const struct sizes *sizes, const struct size_list *wanted)
{
    const pare_value *result = pare_node_output(pare_root(m), 0);
    struct candidates equal = sizes_equal_to(sizes, wanted->items, wanted->count);
    for (size_t i = 0; i < equal.count; i++) {
        if (pare_value_dtype(equal.items[i]) == pare_value_dtype(result) &&
            pare_same_shape(equal.items[i], result)) {
            pare_commit_as(m, equal.items[i]);
            return;
        }
    }
    pare_reject(m, "no earlier value has these sizes and reads only inputs that this one reads");
}

static pare_status run(pare_match *m, pare_graph *graph, void *data)
{
    (void)graph;
    (void)data;
    return sizes_walk(m, merge);
}

static pare_status init(pare_registry *r)
{
    return pare_add_model_pass(r, run, NULL);
}

PARE_PLUGIN("merge-equal-shapes", "Compute sizes that are provably equal only once", init);
