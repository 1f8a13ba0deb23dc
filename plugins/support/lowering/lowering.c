#include "support/lowering/lowering.h"

#include "support/graph/draft.h"
#include "support/sizes/reshape-target.h"

/* Before it, broadcasting had another form. */
enum { OLDEST_OPSET = 7 };

struct lowering {
    lowering_fn *lower;
    int first_opset;
};

static pare_status lower_root(pare_match *m, lowering_fn *lower)
{
    const pare_node *node = pare_root(m);
    pare_value *x = pare_node_input(node, 0);
    if (pare_node_opset(node) < OLDEST_OPSET)
        return pare_reject(m, "only opsets from %d on are lowered", OLDEST_OPSET);
    if (pare_value_dtype(x) == PARE_UNDEFINED)
        return pare_reject(m, "the element type is not known");

    pare_bind(m, "x", x);
    return lower(m, node, pare_value_dtype(x));
}

static pare_status lower_if_needed(pare_match *m, void *data)
{
    const struct lowering *lowering = data;
    const pare_node *node = pare_root(m);
    int limit = pare_opset_limit(m);
    bool is_too_new = limit > 0 && limit < lowering->first_opset &&
                      pare_node_opset(node) >= lowering->first_opset;
    if (!pare_node_is_lacked(node) && !is_too_new)
        return pare_reject(m, "the target has this operator");
    return lower_root(m, lowering->lower);
}

pare_status add_lowering_below(pare_registry *r, const char *operators, int opset,
                               lowering_fn *lower)
{
    struct lowering *lowering = pare_registry_alloc(r, sizeof *lowering);
    if (!lowering)
        return PARE_FAILED;
    *lowering = (struct lowering){lower, opset};
    return pare_add_node_rule(r, operators, lower_if_needed, lowering);
}

pare_status add_lowering(pare_registry *r, const char *operators, lowering_fn *lower)
{
    return add_lowering_below(r, operators, 0, lower);
}

pare_value *emit_value(pare_match *m, const char *text)
{
    return pare_node_output(pare_emit(m, text), 0);
}

void bind_number(pare_match *m, const char *name, pare_dtype dtype, double number)
{
    pare_bind(m, name, pare_new_scalar(m, dtype, number));
}

pare_status commit_gated(pare_match *m, pare_value *gate)
{
    pare_value *factor = pare_node_input(pare_root(m), 1);
    return pare_commit_as(m, factor ? draft_binary(m, "Mul", gate, factor) : gate);
}

void replace_output(pare_match *m, size_t index, pare_value *replacement)
{
    pare_value *old = pare_node_output(pare_root(m), index);
    if (old)
        pare_replace(m, old, replacement);
}

pare_value *draft_cast(pare_match *m, pare_value *value, pare_dtype from, pare_dtype to)
{
    if (from == to)
        return value;
    pare_node *cast = pare_new_node(m, "Cast", &value, 1, 1);
    pare_set_int(cast, "to", to);
    return pare_node_output(cast, 0);
}

static pare_value *draft_size_at(pare_match *m, pare_value *value, pare_value *index)
{
    return draft_gather(m, pare_node_output(pare_new_node(m, "Shape", &value, 1, 1), 0), index, 0);
}

pare_value *draft_size(pare_match *m, pare_value *value, int64_t axis)
{
    int64_t size;
    if (pare_dim_is_constant(pare_value_dim(value, axis), &size))
        return pare_new_scalar(m, PARE_INT64, (double)size);
    return draft_size_at(m, value, pare_new_scalar(m, PARE_INT64, (double)axis));
}

pare_value *draft_size_list(pare_match *m, pare_value *value, int64_t axis)
{
    int64_t size;
    if (pare_dim_is_constant(pare_value_dim(value, axis), &size))
        return pare_new_ints(m, &size, 1);
    return draft_size_at(m, value, pare_new_ints(m, &axis, 1));
}

pare_value *draft_on_axes(pare_match *m, const char *op, pare_value *value, const int64_t *axes,
                          size_t count)
{
    pare_node *node = pare_new_node(m, op, &value, 1, 1);
    if (count > 0)
        pare_set_operand_ints(node, "axes", axes, count);
    return pare_node_output(node, 0);
}

bool may_be_empty(const pare_value *value)
{
    int rank = pare_value_rank(value);
    for (int axis = 0; axis < rank; axis++) {
        if (pare_dim_less(pare_dim_of(0), pare_value_dim(value, axis)) != PARE_YES)
            return true;
    }
    return rank < 0;
}

/* Only an empty value can have a 0 in its target, so it gets a shape in which every size is 0. Any
 * other gets the shape [1, ..., 1, its length]. */
pare_value *draft_zeros_to_copy(pare_match *m, pare_value *value, pare_value *target)
{
    pare_bind(m, "elements", value);
    pare_bind(m, "target", target);
    return emit_value(m, "unit = Cast<to = int64>(Cast<to = bool>(Size(elements)))\n"
                         "spread = Expand(Reshape(elements, [-1]), Expand(unit, Shape(target)))");
}

static bool may_read_empty_input(const pare_node *node)
{
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        if (may_be_empty(pare_node_input(node, i)))
            return true;
    }
    return false;
}

pare_value *draft_reshape_to_sizes(pare_match *m, pare_value *value, pare_value *sizes)
{
    bool has_allowzero = pare_node_opset(pare_root(m)) >= OPSET_WITH_ALLOWZERO;
    if (!has_allowzero && may_read_empty_input(pare_root(m)))
        value = draft_zeros_to_copy(m, value, sizes);

    pare_value *result = draft_binary(m, "Reshape", value, sizes);
    if (has_allowzero)
        pare_set_int(pare_value_producer(result), "allowzero", 1);
    return result;
}

pare_value *draft_ramp(pare_match *m, pare_dtype dtype, double alpha, double beta)
{
    bind_number(m, "alpha", dtype, alpha);
    bind_number(m, "beta", dtype, beta);
    pare_node *clip = pare_emit(m, "ramp = Clip(Add(Mul(x, alpha), beta))");
    pare_set_operand_number(clip, "min", dtype, 0);
    pare_set_operand_number(clip, "max", dtype, 1);
    return pare_node_output(clip, 0);
}

/* An entry of a Reshape's target. */
static int64_t size_or_rest(pare_dim dim)
{
    int64_t size;
    return pare_dim_is_constant(dim, &size) && size > 0 ? size : -1;
}

pare_value *draft_heads(pare_match *m, pare_value *value, int64_t heads)
{
    pare_dim size = pare_dim_floor_div(pare_value_dim(value, 2), pare_dim_of(heads));
    int64_t target[] = {0, 0, heads, size_or_rest(size)};
    return draft_binary(m, "Reshape", value, pare_new_ints(m, target, 4));
}

pare_value *draft_joined_heads(pare_match *m, pare_value *value, pare_dim size)
{
    int64_t target[] = {0, 0, size_or_rest(size)};
    return draft_binary(m, "Reshape", value, pare_new_ints(m, target, 3));
}
