/* MatMul(Cast(Equal(ids, [0, 1, 2, ...])), w) -> Gather(w', Where(ids < 0, n, Min(ids, n)))
 * MatMul(OneHot(ids), w)                      -> Gather(w', Gather(rows, Clip(ids)))
 *
 * A product with a one-hot row picks one row of the weights, if those are finite. An id that is out
 * of range gives zeros, so the table gets a row of zeros as row n, and such an id is led to it.
 */
#include "support/axes/draft-moves.h"
#include "support/graph/draft.h"
#include "support/graph/elements.h"
#include "support/sizes/grid.h"

#include <math.h>

static bool is_not_finite(double number)
{
    return !isfinite(number);
}

static int64_t row_count(pare_match *m)
{
    return pare_tensor_dims(pare_value_constant(pare_bound(m, "w")))[0];
}

static pare_status commit_lookup(pare_match *m, pare_value *rows)
{
    const pare_tensor *weights = pare_value_constant(pare_bound(m, "w"));
    if (!pare_can_emit(m, "Min", pare_value_dtype(pare_bound(m, "ids"))))
        return pare_reject(m, "a Min or a Clip of integers needs opset 12");
    if (any_element(weights, is_not_finite) != PARE_NO)
        return pare_reject(m, "a weight is not finite, so its product with 0 is not 0");

    void *zeros = NULL;
    int64_t dims[] = {1, pare_tensor_dims(weights)[1]};
    const pare_tensor *parts[] = {weights,
                                  pare_tensor_new(m, pare_tensor_dtype(weights), 2, dims, &zeros)};
    pare_value *table = pare_new_constant(m, pare_tensor_concat(m, parts, 2, 0));
    return pare_commit_as(m, draft_gather(m, table, rows, 0));
}

static pare_status fuse_equal(pare_match *m, void *data)
{
    (void)data;
    const pare_tensor *classes = pare_value_constant(pare_bound(m, "classes"));
    pare_value *ids = pare_bound(m, "ids");
    int rank = pare_tensor_rank(classes);
    if (rank < 1 || pare_tensor_dims(classes)[rank - 1] != row_count(m) ||
        (int64_t)pare_tensor_count(classes) != row_count(m) ||
        !pare_dim_is(tensor_count_start(classes, rank - 1, 0, 1), 0))
        return pare_reject(m, "the constant must count the rows of the weights, from 0");
    if (pare_value_rank(ids) < rank || !pare_dim_is(pare_value_dim(ids, -1), 1))
        return pare_reject(m, "the last axis of the ids must have size 1");

    /* A Clip to [-1, n] would be shorter, but OpenCV refuses one of integers. */
    pare_bind(m, "id", draft_with_axis(m, "Squeeze", ids, pare_value_rank(ids) - 1));
    pare_bind(m, "zero", pare_new_scalar(m, pare_value_dtype(ids), 0));
    pare_bind(m, "n", pare_new_scalar(m, pare_value_dtype(ids), (double)row_count(m)));
    const pare_node *rows = pare_emit(m, "rows = Where(Less(id, zero), n, Min(id, n))");
    return commit_lookup(m, pare_node_output(rows, 0));
}

/* OneHot counts a negative id from the end, as Gather does. So the list is 0 to n, and 0 to n - 1.
 */
static pare_value *draft_row_list(pare_match *m, int64_t rows)
{
    void *data = NULL;
    int64_t length = 2 * rows + 1;
    const pare_tensor *list = pare_tensor_new(m, PARE_INT32, 1, &length, &data);
    for (int64_t i = 0; list && i < length; i++)
        ((int32_t *)data)[i] = (int32_t)(i % (rows + 1));
    return pare_new_constant(m, list);
}

static pare_status fuse_one_hot(pare_match *m, void *data)
{
    (void)data;
    const pare_tensor *values = pare_value_constant(pare_bound(m, "values"));
    double off_on[2];
    if (pare_tensor_count(values) != 2 || !pare_tensor_read_as(values, 0, 2, PARE_DOUBLE, off_on) ||
        off_on[0] != 0 || off_on[1] != 1)
        return pare_reject(m, "the values must be 0 and 1");

    /* Empty weights can claim any size, which the new constants would then have. */
    if (pare_tensor_count(pare_value_constant(pare_bound(m, "w"))) == 0)
        return pare_reject(m, "the weights are empty");

    int64_t rows = row_count(m);
    int64_t axis = pare_node_int(pare_bound_node(m, "hot"), "axis", -1);
    bool is_last = axis == -1 || (axis >= 0 && axis == pare_value_rank(pare_bound(m, "ids")));
    if (!is_last || rows > INT32_MAX / 2 ||
        !pare_is_constant_of(pare_bound(m, "depth"), (double)rows))
        return pare_reject(m, "the new axis must be the last, with one place for each row");

    pare_value *ids = pare_bound(m, "ids");
    pare_node *clip = pare_new_node(m, "Clip", &ids, 1, 1);
    pare_set_operand_number(clip, "min", pare_value_dtype(ids), (double)(-rows - 1));
    pare_set_operand_number(clip, "max", pare_value_dtype(ids), (double)rows);
    return commit_lookup(m, draft_gather(m, draft_row_list(m, rows), pare_node_output(clip, 0), 0));
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r,
                  "hot! = Equal(ids:int32|int64, classes:const)\n"
                  "numbers! = Cast(hot)\n"
                  "y = MatMul(numbers, w:const:rank2)",
                  fuse_equal, NULL);
    return pare_add_rule(r,
                         "hot! = OneHot(ids:int32|int64, depth, values:const)\n"
                         "numbers! = Cast?(hot)\n"
                         "y = MatMul(numbers, w:const:rank2)",
                         fuse_one_hot, NULL);
}

PARE_PLUGIN("fuse-one-hot", "Turn a product with one-hot rows into a Gather", init);
