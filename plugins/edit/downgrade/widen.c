/* An operator that lacks an element type computes in one that holds all its values, or is spelled
 * with others that have the type. */
#include "edit/downgrade/change.h"
#include "support/graph/draft.h"
#include "support/graph/operator-list.h"
#include "support/lowering/lowering.h"

static pare_dtype input_dtype(struct downgrade *d, size_t index)
{
    return pare_value_dtype(pare_node_input(d->node, index));
}

static void cast_input(struct downgrade *d, size_t index, pare_dtype to)
{
    pare_value *input = pare_node_input(edited(d), index);
    pare_set_input(edited(d), index, draft_cast(d->m, input, input_dtype(d, index), to));
}

/* Casts each input that has the first one's type, and gives the draft's result. */
static pare_value *widen_inputs(struct downgrade *d, pare_dtype wide)
{
    for (size_t i = 0; i < pare_node_input_count(edited(d)); i++) {
        if (input_dtype(d, i) == input_dtype(d, 0))
            cast_input(d, i, wide);
    }
    return pare_node_output(edited(d), 0);
}

static const char *narrow_result(struct downgrade *d, pare_value *result, pare_dtype wide)
{
    pare_dtype dtype = pare_value_dtype(pare_node_output(d->node, 0));
    if (dtype == input_dtype(d, 0))
        replace_output(d->m, 0, draft_cast(d->m, result, wide, dtype));
    return NULL;
}

const char *undo_by_float(struct downgrade *d, const struct change *change)
{
    (void)change;
    return narrow_result(d, widen_inputs(d, PARE_FLOAT), PARE_FLOAT);
}

/* The Cast back drops the high bits, as the narrow operator does when it overflows. */
const char *undo_by_int32(struct downgrade *d, const struct change *change)
{
    (void)change;
    return narrow_result(d, widen_inputs(d, PARE_INT32), PARE_INT32);
}

/* For bool and the 8-bit integers. The extremum of no elements is an infinity in float, which the
 * Clip makes the narrow type's own limit. */
const char *undo_extremum_by_float(struct downgrade *d, const struct change *change)
{
    (void)change;
    pare_dtype dtype = input_dtype(d, 0);
    double highest = dtype == PARE_INT8 ? INT8_MAX : UINT8_MAX;
    pare_bind(d->m, "extremum", widen_inputs(d, PARE_FLOAT));
    bind_number(d->m, "lowest", PARE_FLOAT, dtype == PARE_INT8 ? INT8_MIN : 0);
    bind_number(d->m, "highest", PARE_FLOAT, highest);
    return narrow_result(d, emit_value(d->m, "y = Clip(extremum, lowest, highest)"), PARE_FLOAT);
}

/* ONNX Runtime has no Where for uint64, whose bits pass through int64 unchanged. */
static pare_value *draft_bounded(struct downgrade *d, pare_value *value, pare_value *bound,
                                 bool is_low)
{
    if (!bound)
        return value;
    pare_match *m = d->m;
    pare_dtype dtype = input_dtype(d, 0);
    pare_dtype carrier = dtype == PARE_UINT64 ? PARE_INT64 : dtype;
    pare_bind(m, "is_past", draft_binary(m, is_low ? "Less" : "Greater", value, bound));
    pare_bind(m, "value", draft_cast(m, value, dtype, carrier));
    pare_bind(m, "bound", draft_cast(m, bound, dtype, carrier));
    return draft_cast(m, emit_value(m, "y = Where(is_past, bound, value)"), carrier, dtype);
}

/* Relu, Clip, Max and Min of types that no float32 holds. */
const char *undo_by_where(struct downgrade *d, const struct change *change)
{
    (void)change;
    pare_value *y = pare_node_input(d->node, 0);
    if (node_is_listed(d->node, "", "Relu"))
        y = draft_bounded(d, y, pare_new_scalar(d->m, input_dtype(d, 0), 0), true);
    for (size_t i = 1; i < pare_node_input_count(d->node); i++) {
        bool is_low = node_is_listed(d->node, "", i == 1 ? "Max|Clip" : "Max");
        y = draft_bounded(d, y, pare_node_input(d->node, i), is_low);
    }
    replace_output(d->m, 0, y);
    pare_remove_node(d->m, d->node);
    return NULL;
}

const char *undo_int32_indices(struct downgrade *d, const struct change *change)
{
    (void)change;
    if (input_dtype(d, 1) == PARE_INT32)
        cast_input(d, 1, PARE_INT64);
    return NULL;
}

/* A double rounds a power above 2^53, but a product of integers is exact. */
static bool multiply_out(struct downgrade *d)
{
    pare_value *base = pare_node_input(d->node, 0);
    const pare_value *exponent = pare_node_input(d->node, 1);
    double count;
    if (!pare_dtype_is_integer(input_dtype(d, 0)) || !pare_constant_number(exponent, &count) ||
        !pare_broadcasts_into(exponent, base) || (count != 2 && count != 3))
        return false;

    pare_value *square = draft_binary(d->m, "Mul", base, base);
    replace_output(d->m, 0, count == 2 ? square : draft_binary(d->m, "Mul", square, base));
    pare_remove_node(d->m, d->node);
    return true;
}

/* The type in which a power loses nothing of either operand. Beyond a square or a cube, ONNX
 * Runtime raises integers in double too. */
static pare_dtype power_dtype(struct downgrade *d)
{
    pare_dtype base = input_dtype(d, 0);
    double exponent;
    if (pare_dtype_is_float(base) && pare_constant_number(pare_node_input(d->node, 1), &exponent) &&
        pare_dtype_round(base, exponent) == exponent)
        return base;
    for (size_t i = 0; i < 2; i++) {
        if (input_dtype(d, i) == PARE_DOUBLE || pare_dtype_is_integer(input_dtype(d, i)))
            return PARE_DOUBLE;
    }
    return PARE_FLOAT;
}

/* Base and exponent had one float type. */
const char *undo_power_types(struct downgrade *d, const struct change *change)
{
    (void)change;
    pare_dtype base = input_dtype(d, 0);
    pare_dtype exponent = input_dtype(d, 1);
    if (base == PARE_UNDEFINED || exponent == PARE_UNDEFINED ||
        (base == exponent && pare_dtype_is_float(base)) || multiply_out(d))
        return NULL;

    pare_dtype wide = power_dtype(d);
    cast_input(d, 0, wide);
    cast_input(d, 1, wide);
    return narrow_result(d, pare_node_output(edited(d), 0), wide);
}
