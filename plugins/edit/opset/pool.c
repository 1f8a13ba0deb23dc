/* Before opset 22, ONNX's shape inference counted a last window of a pool with ceil_mode even when
 * it starts in the padding. Runtimes never did. Sizes that a file took from it now contradict it.
 */
#include "edit/opset/step.h"

#include "support/graph/operator-list.h"
#include "support/graph/walk.h"

struct correction {
    pare_match *m;
    bool has_pool;
    bool has_changed;
};

static void find_pool(pare_value *value, void *data)
{
    struct correction *correction = data;
    const pare_node *node = pare_value_producer(value);
    correction->has_pool |= node_is_listed(node, "", "AveragePool|LpPool|MaxPool") &&
                            pare_node_opset(node) >= 22 && pare_node_int(node, "ceil_mode", 0);
}

static void correct_value(pare_value *value, void *data)
{
    struct correction *correction = data;
    const pare_type *declared = pare_value_declared_type(value);
    int rank = pare_type_rank(declared);
    if (!pare_value_producer(value) || pare_type_kind(declared) != PARE_KIND_TENSOR ||
        rank != pare_value_rank(value))
        return;

    bool differs = false;
    pare_dim dims[PARE_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        int64_t size;
        dims[axis] = pare_type_dims(declared)[axis];
        if (pare_dim_is_constant(dims[axis], NULL) &&
            pare_dim_is_constant(pare_value_dim(value, axis), &size) &&
            !pare_dim_is(dims[axis], size)) {
            dims[axis] = pare_dim_of(size);
            differs = true;
        }
    }
    if (!differs)
        return;
    pare_model *model = pare_match_model(correction->m);
    pare_declare(correction->m, value,
                 pare_tensor_type(model, pare_type_dtype(declared), rank, dims));
    correction->has_changed = true;
}

pare_status correct_pooled_sizes(pare_match *m, pare_graph *graph, void *data)
{
    (void)graph;
    (void)data;
    struct correction correction = {.m = m};
    walk_model_values(pare_match_model(m), find_pool, &correction);
    if (correction.has_pool)
        walk_model_values(pare_match_model(m), correct_value, &correction);
    return correction.has_changed ? pare_commit(m) : pare_reject(m, "no pool changes its size");
}
