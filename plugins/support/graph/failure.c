#include "support/graph/failure.h"

#include "support/graph/moderate.h"

#include <string.h>

pare_status drop_failing_branch(pare_match *m, void *data)
{
    (void)data;
    pare_node *node = pare_root(m);
    pare_graph *then_branch = pare_node_body(node, "then_branch");
    pare_graph *else_branch = pare_node_body(node, "else_branch");
    bool then_fails = pare_body_must_fail(m, then_branch);
    bool else_fails = pare_body_must_fail(m, else_branch);
    if (!then_fails && !else_fails)
        return pare_reject(m, "the condition is not known, and either branch may succeed");

    /* Within a subgraph, either one will do to show that the subgraph itself must fail. */
    if (then_fails && else_fails && !pare_graph_owner(pare_node_graph(node)))
        return pare_reject(m, "neither branch can succeed");

    pare_inline(m, node, then_fails ? else_branch : then_branch);
    return pare_commit(m);
}

/* An absent count or condition ends no loop. */
static bool is_absent_or_positive(const pare_value *value)
{
    pare_dim contents[PARE_MAX_CONTENTS];
    return !value || (pare_value_contents(value, contents) == 1 &&
                      pare_dim_less(pare_dim_of(0), contents[0]) == PARE_YES);
}

bool runs_at_least_once(const pare_node *loop)
{
    return pare_node_is(loop, "Loop") && is_absent_or_positive(pare_node_input(loop, 0)) &&
           is_absent_or_positive(pare_node_input(loop, 1));
}

/* What is stacked of `result` along `axis` in no iteration. As in ONNX Runtime, a dim that is not
 * constant is 0. So are dims that no tensor can have. Where there is always an iteration, the run
 * fails, so any rank will do. NULL when the type or the rank is not known. */
static pare_value *empty_stack(pare_match *m, const pare_value *result, int64_t axis,
                               bool always_runs)
{
    const pare_type *type = pare_value_type(result);
    if (pare_type_rank(type) < 0 && pare_value_declared_type(result))
        type = pare_value_declared_type(result);
    int rank = pare_type_rank(type);
    if (rank < 0 && always_runs)
        rank = 0;
    pare_dtype dtype = pare_type_dtype(type);
    bool is_known_dtype = dtype == PARE_STRING || pare_dtype_bits(dtype) > 0;
    if (rank < 0 || rank == PARE_MAX_RANK || !is_known_dtype)
        return NULL;

    int64_t stacked = axis < 0 ? axis + rank + 1 : axis;
    int64_t dims[PARE_MAX_RANK] = {0};
    for (int i = 0; i < rank; i++)
        pare_dim_is_constant(pare_type_dims(type)[i], &dims[i < stacked ? i : i + 1]);
    if (!dims_are_moderate(rank + 1, dims))
        memset(dims, 0, sizeof dims);
    void *elements;
    return pare_new_constant(m, pare_tensor_new(m, dtype, rank + 1, dims, &elements));
}

pare_status drop_failing_loop(pare_match *m, void *data)
{
    (void)data;
    pare_node *loop = pare_root(m);
    const pare_graph *body = pare_node_body(loop, "body");
    if (!pare_body_must_fail(m, body))
        return pare_reject(m, "the body of the loop may succeed");
    bool always_runs = runs_at_least_once(loop);
    if (always_runs && !pare_graph_owner(pare_node_graph(loop)))
        return pare_reject(m, "the loop always runs, and cannot succeed");

    for (size_t i = 0; i < pare_node_output_count(loop); i++) {
        pare_value *output = pare_node_output(loop, i);
        if (!output)
            continue;
        bool is_carried = i + 2 < pare_node_input_count(loop);
        pare_value *result = is_carried
                                 ? pare_node_input(loop, i + 2)
                                 : empty_stack(m, pare_graph_output(body, i + 1), 0, always_runs);
        if (!result)
            return pare_reject(m, "the rank of what the loop stacks is not known");
        pare_replace(m, output, result);
    }
    return pare_commit(m);
}

static int64_t listed_axis(const pare_node *scan, const char *name, size_t index)
{
    size_t count = 0;
    const int64_t *axes = pare_node_ints(scan, name, &count);
    return axes && index < count ? axes[index] : 0;
}

pare_status drop_failing_scan(pare_match *m, void *data)
{
    (void)data;
    pare_node *scan = pare_root(m);
    const pare_graph *body = pare_node_body(scan, "body");
    int64_t scanned = pare_node_int(scan, "num_scan_inputs", 0);
    bool has_batch = pare_node_opset(scan) < 9;
    if (has_batch || scanned < 1 || (uint64_t)scanned > pare_node_input_count(scan) ||
        !pare_body_must_fail(m, body))
        return PARE_REJECTED;
    if (!pare_graph_owner(pare_node_graph(scan)))
        return pare_reject(m, "the Scan is in no branch, and ONNX Runtime fails with no iteration");

    size_t carried = pare_node_input_count(scan) - (size_t)scanned;
    pare_dim steps =
        pare_value_dim(pare_node_input(scan, carried), listed_axis(scan, "scan_input_axes", 0));
    bool always_runs = pare_dim_less(pare_dim_of(0), steps) == PARE_YES;
    for (size_t i = 0; i < pare_node_output_count(scan); i++) {
        pare_value *output = pare_node_output(scan, i);
        if (!output)
            continue;
        pare_value *result = pare_node_input(scan, i);
        if (i >= carried)
            result = empty_stack(m, pare_graph_output(body, i),
                                 listed_axis(scan, "scan_output_axes", i - carried), always_runs);
        if (!result)
            return pare_reject(m, "the rank of what the loop stacks is not known");
        pare_replace(m, output, result);
    }
    return pare_commit(m);
}

pare_status drop_failing_map(pare_match *m, void *data)
{
    (void)data;
    pare_node *map = pare_root(m);
    const pare_graph *body = pare_node_body(map, "body");
    if (!pare_body_must_fail(m, body))
        return PARE_REJECTED;

    for (size_t i = 0; i < pare_node_output_count(map); i++) {
        pare_dtype dtype = pare_value_dtype(pare_graph_output(body, i));
        if (dtype == PARE_UNDEFINED || !pare_node_output(map, i))
            return PARE_REJECTED;
        pare_node *empty = pare_new_node(m, "SequenceEmpty", NULL, 0, 1);
        pare_set_int(empty, "dtype", dtype);
        pare_replace(m, pare_node_output(map, i), pare_node_output(empty, 0));
    }
    return pare_commit(m);
}

/* In the main graph, a known operator is opaque for its form, or as its operands contradict it. */
const pare_node *first_misfit(const pare_graph *graph)
{
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (pare_node_is_defined(node) && pare_node_is_opaque(node) &&
            !pare_node_has_new_form(node))
            return node;
    }
    return NULL;
}
