/* Cast<to = C>(Cast<to = B>(x: A)) -> Cast<to = C>(x)
 *
 * The first Cast can go when B holds every value of A. Among integers, where a Cast keeps the low
 * bits, it can also go when B is at least as wide as C.
 */
#include <onnxpare/plugin.h>

/* The significant bits of a float, and the bits of an integer's magnitude. */
static size_t precision(pare_dtype dtype)
{
    switch (dtype) {
    case PARE_BOOL:
        return 1;
    case PARE_BFLOAT16:
        return 8;
    case PARE_FLOAT16:
        return 11;
    case PARE_FLOAT:
        return 24;
    case PARE_DOUBLE:
        return 53;
    default:
        return pare_dtype_bits(dtype) - (pare_dtype_is_unsigned(dtype) ? 0 : 1);
    }
}

static bool holds_all_of(pare_dtype wide, pare_dtype narrow)
{
    if (wide == narrow || narrow == PARE_BOOL)
        return true;
    if (pare_dtype_is_float(narrow))
        return pare_dtype_is_float(wide) && pare_dtype_bits(wide) > pare_dtype_bits(narrow);
    if (pare_dtype_is_unsigned(wide) && !pare_dtype_is_unsigned(narrow))
        return false;
    return precision(wide) >= precision(narrow);
}

static bool can_skip(pare_dtype from, pare_dtype through, pare_dtype to)
{
    if (pare_dtype_is_integer(from) && pare_dtype_is_integer(to)) {
        if (pare_dtype_is_integer(through) && pare_dtype_bits(through) >= pare_dtype_bits(to))
            return true;
        /* Out of range, an integer wraps, but what a float does is up to the runtime. */
        if (pare_dtype_is_float(through) && !holds_all_of(to, from))
            return false;
    }
    return holds_all_of(through, from);
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    pare_value *x = pare_bound(m, "x");
    pare_dtype from = pare_value_dtype(x);
    pare_dtype through = pare_value_dtype(pare_bound(m, "inner"));
    pare_dtype to = pare_value_dtype(pare_bound(m, "y"));
    if (!pare_dtype_is_ordinary(from) || !pare_dtype_is_ordinary(through) ||
        !pare_dtype_is_ordinary(to))
        return pare_reject(m, "all three types must be known, and be ordinary numbers or bool");
    if (!can_skip(from, through, to))
        return pare_reject(m, "the Cast from %s to %s may change values", pare_dtype_name(from),
                           pare_dtype_name(through));
    if (from == to)
        return pare_commit_as(m, x);

    pare_set_input(pare_edit(m, pare_root(m)), 0, x);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "inner! = Cast(x)\n"
                         "y = Cast(inner)",
                         merge, NULL);
}

PARE_PLUGIN("merge-casts", "Skip a Cast that loses nothing on the way to another", init);
