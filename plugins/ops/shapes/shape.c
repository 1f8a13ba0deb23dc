/* Shapes that a rule reads and builds. */
#include "ops/shapes/shape.h"

#include <inttypes.h>

struct shape shape_of_rank(int64_t rank)
{
    return (struct shape){.rank = rank < 0 || rank > PARE_MAX_RANK ? PARE_UNKNOWN : (int)rank};
}

struct shape shape_of_type(const pare_type *type)
{
    struct shape shape = shape_of_rank(pare_type_rank(type));
    const pare_dim *dims = pare_type_dims(type);
    for (int i = 0; dims && i < shape.rank; i++)
        shape.dims[i] = dims[i];
    return shape;
}

struct shape shape_of_input(const pare_node *node, size_t input)
{
    return shape_of_type(pare_value_type(pare_node_input(node, input)));
}

struct shape shape_of_operand(const pare_node *node, const char *name)
{
    struct shape shape = {0};
    shape.rank = pare_operand_dims(node, name, shape.dims, PARE_MAX_RANK);
    if (shape.rank >= 0)
        return shape;

    const pare_value *list = pare_operand_value(node, name);
    int64_t length = PARE_UNKNOWN;
    if (pare_value_rank(list) == 1)
        pare_dim_is_constant(pare_value_dim(list, 0), &length);
    return shape_of_rank(length);
}

static bool has_axis(int rank, int64_t *axis)
{
    if (rank < 0 || *axis < -rank || *axis >= rank)
        return false;
    if (*axis < 0)
        *axis += rank;
    return true;
}

pare_dim shape_at(const struct shape *shape, int64_t axis)
{
    return has_axis(shape->rank, &axis) ? shape->dims[axis] : pare_dim_unknown();
}

void shape_set(struct shape *shape, int64_t axis, pare_dim dim)
{
    if (has_axis(shape->rank, &axis))
        shape->dims[axis] = dim;
    else
        shape->rank = PARE_UNKNOWN;
}

void shape_insert(struct shape *shape, int64_t axis, pare_dim dim)
{
    if (shape->rank < 0 || shape->rank == PARE_MAX_RANK || !has_axis(shape->rank + 1, &axis)) {
        shape->rank = PARE_UNKNOWN;
        return;
    }
    for (int i = shape->rank++; i > axis; i--)
        shape->dims[i] = shape->dims[i - 1];
    shape->dims[axis] = dim;
}

void shape_remove(struct shape *shape, int64_t axis)
{
    if (!has_axis(shape->rank, &axis)) {
        shape->rank = PARE_UNKNOWN;
        return;
    }
    shape->rank--;
    for (int64_t i = axis; i < shape->rank; i++)
        shape->dims[i] = shape->dims[i + 1];
}

void shape_push(struct shape *shape, pare_dim dim)
{
    shape_insert(shape, -1, dim);
}

static bool has_axes(const struct shape *shape, int64_t first, int64_t end)
{
    return first >= 0 && first <= end && end <= shape->rank;
}

void shape_append(struct shape *shape, const struct shape *other, int64_t first, int64_t end)
{
    if (!has_axes(other, first, end)) {
        shape->rank = PARE_UNKNOWN;
        return;
    }
    for (int64_t i = first; i < end; i++)
        shape_push(shape, other->dims[i]);
}

pare_dim shape_product(const struct shape *shape, int64_t first, int64_t end)
{
    if (!has_axes(shape, first, end))
        return pare_dim_unknown();
    return pare_dim_product(shape->dims + first, (size_t)(end - first));
}

void shape_name_unknowns(const pare_inference *c, struct shape *shape)
{
    for (int i = 0; i < shape->rank; i++) {
        if (!pare_dim_is_known(shape->dims[i]))
            shape->dims[i] = pare_inference_symbol(c, 0, i);
    }
}

pare_status shape_broadcast(pare_inference *c, struct shape *shape, const struct shape *other)
{
    if (shape->rank < 0 || other->rank < 0) {
        shape->rank = PARE_UNKNOWN;
        return PARE_OK;
    }
    while (shape->rank < other->rank)
        shape_insert(shape, 0, pare_dim_of(1));

    pare_dim *dims = shape->dims + (shape->rank - other->rank);
    for (int i = 0; i < other->rank; i++) {
        int64_t a;
        int64_t b;
        if (pare_dim_is_constant(dims[i], &a) && pare_dim_is_constant(other->dims[i], &b) &&
            a != b && a != 1 && b != 1)
            return pare_contradiction(c, "sizes %" PRId64 " and %" PRId64 " do not broadcast", a,
                                      b);
        if (pare_dim_equal(dims[i], pare_dim_of(1)) == PARE_NO &&
            pare_dim_equal(other->dims[i], pare_dim_of(1)) == PARE_NO)
            pare_require_equal(c, dims[i], other->dims[i]);
        dims[i] = pare_dim_broadcast(dims[i], other->dims[i]);
    }
    return PARE_OK;
}

pare_dim better_dim(pare_dim a, pare_dim b)
{
    if (!pare_dim_is_known(a) || (pare_dim_is_constant(b, NULL) && !pare_dim_is_constant(a, NULL)))
        return b;
    return a;
}

bool dims_conflict(pare_dim a, pare_dim b)
{
    return pare_dim_is_constant(a, NULL) && pare_dim_is_constant(b, NULL) && !pare_dim_same(a, b);
}

static const pare_type *either_tensor(pare_model *model, const pare_type *a, const pare_type *b)
{
    struct shape shape = shape_of_type(a);
    struct shape other = shape_of_type(b);
    if (shape.rank != other.rank)
        shape.rank = PARE_UNKNOWN;
    for (int i = 0; i < shape.rank; i++) {
        if (!pare_dim_same(shape.dims[i], other.dims[i]))
            shape.dims[i] = pare_dim_unknown();
    }
    pare_dtype dtype = pare_type_dtype(a);
    return pare_tensor_type(model, dtype == pare_type_dtype(b) ? dtype : PARE_UNDEFINED, shape.rank,
                            shape.dims);
}

const pare_type *either_type(pare_model *model, const pare_type *a, const pare_type *b)
{
    pare_kind kind = pare_type_kind(a);
    if (a == b)
        return a;
    if (kind != pare_type_kind(b))
        return NULL;
    if (kind == PARE_KIND_TENSOR)
        return either_tensor(model, a, b);

    const pare_type *element = either_type(model, pare_type_element(a), pare_type_element(b));
    if (kind == PARE_KIND_SEQUENCE)
        return pare_sequence_type(model, element);
    return kind == PARE_KIND_OPTIONAL ? pare_optional_type(model, element) : NULL;
}

pare_dtype dtype_of_input(const pare_node *node, size_t input)
{
    return pare_value_dtype(pare_node_input(node, input));
}

pare_dtype dtype_of_attribute(const pare_node *node, const char *name, pare_dtype fallback)
{
    int64_t number = pare_node_int(node, name, 0);
    if (number == 0)
        return fallback;
    return number > 0 && number <= PARE_DTYPE_RANGE ? (pare_dtype)number : PARE_UNDEFINED;
}

pare_dim dim_of_input(const pare_node *node, size_t input, int64_t axis)
{
    return pare_value_dim(pare_node_input(node, input), axis);
}

pare_dim dim_of_operand(const pare_node *node, const char *name)
{
    pare_dim dim;
    return pare_operand_dims(node, name, &dim, 1) == 1 ? dim : pare_dim_unknown();
}

pare_dim dim_of_attribute(const pare_node *node, const char *name)
{
    int64_t number = pare_node_int(node, name, PARE_UNKNOWN);
    return number < 0 ? pare_dim_unknown() : pare_dim_of(number);
}

int64_t listed_int(const pare_node *node, const char *name, int index, int64_t fallback)
{
    size_t count;
    const int64_t *numbers = pare_node_ints(node, name, &count);
    return index >= 0 && (size_t)index < count ? numbers[index] : fallback;
}

pare_status check_rank(pare_inference *c, const pare_node *node, size_t input, int rank)
{
    int actual = pare_value_rank(pare_node_input(node, input));
    if (rank < 0 || actual < 0 || actual == rank)
        return PARE_OK;
    return pare_contradiction(c, "its input has rank %d, and must have rank %d", actual, rank);
}

pare_status check_axes(pare_inference *c, const pare_node *node, int rank)
{
    struct shape shape = shape_of_rank(rank);
    int64_t axes[PARE_MAX_RANK];
    int count = pare_operand_ints(node, "axes", axes, PARE_MAX_RANK);
    pare_status status = PARE_OK;
    for (int i = 0; i < count && status == PARE_OK; i++)
        status = resolve_axis(c, &shape, &axes[i]);
    return status;
}

pare_status resolve_axis(pare_inference *c, const struct shape *shape, int64_t *axis)
{
    if (shape->rank < 0 || has_axis(shape->rank, axis))
        return PARE_OK;
    return pare_contradiction(c, "a tensor of rank %d has no axis %" PRId64, shape->rank, *axis);
}

int resolve_axes(const pare_node *node, int rank, int usual, int64_t axes[PARE_MAX_RANK])
{
    int count = pare_operand_ints(node, "axes", axes, PARE_MAX_RANK);
    if (count == PARE_ABSENT && usual <= PARE_MAX_RANK) {
        count = usual;
        for (int i = 0; i < count; i++)
            axes[i] = i;
    }
    if (count < 0 || rank < 0 || !pare_normalize_axes(axes, (size_t)count, rank))
        return PARE_UNKNOWN;
    return count;
}

pare_status infer_shape(pare_inference *c, size_t output, pare_dtype dtype,
                        const struct shape *shape)
{
    for (int i = 0; i < shape->rank; i++) {
        int64_t size;
        if (pare_dim_is_constant(shape->dims[i], &size) && size < 0)
            return pare_contradiction(c, "axis %d of its result would have size %" PRId64, i, size);
    }
    return pare_infer_tensor(c, output, dtype, shape->rank, shape->dims);
}

pare_status infer_result(pare_inference *c, const pare_node *node, const struct shape *shape)
{
    return infer_shape(c, 0, dtype_of_input(node, 0), shape);
}
