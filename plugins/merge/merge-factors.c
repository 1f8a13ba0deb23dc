/* Mul(Mul(x, a), b) -> Mul(x, a * b)
 *
 * Constant factors and divisors of a float in a row are one, up to rounding, when their product
 * neither overflows nor underflows. A Neg is a factor of -1.
 *
 * Where the result is then rounded to an integer, as sizes are, its last bit counts: 41 * 2 / 41
 * is 2, but 41 * (2 / 41) is just below.
 */
#include "support/graph/draft.h"
#include "support/graph/rounding.h"
#include "support/layers/activation.h"

#include <math.h>

enum { MAX_FACTORS = 65536 };

struct scaling {
    pare_value *input;
    const pare_value *constant; /* NULL for a Neg */
    bool divides;
};

static bool read_scaling(const pare_node *node, struct scaling *scaling)
{
    *scaling = (struct scaling){pare_node_input(node, 0), NULL, pare_node_is(node, "Div")};
    if (pare_node_is(node, "Neg"))
        return scaling->input != NULL;
    if (!pare_node_is(node, "Mul|Div"))
        return false;

    scaling->constant = pare_node_input(node, 1);
    if (!scaling->divides && !pare_value_constant(scaling->constant)) {
        scaling->constant = pare_node_input(node, 0);
        scaling->input = pare_node_input(node, 1);
    }
    const pare_tensor *tensor = pare_value_constant(scaling->constant);
    return scaling->input && tensor && pare_tensor_count(tensor) > 0 &&
           pare_tensor_count(tensor) <= MAX_FACTORS;
}

/* Whether `narrow` is one number that broadcasts into `wide`, or has the same shape. */
static bool fits(const pare_value *narrow, const pare_value *wide)
{
    if (!narrow || !wide)
        return !narrow;
    if (pare_tensor_count(pare_value_constant(narrow)) == 1)
        return pare_value_rank(narrow) <= pare_value_rank(wide);
    return pare_same_shape(narrow, wide);
}

/* Multiplies the scaling into `count` products, which will be divisors if `as_divisor`. */
static bool accumulate(pare_match *m, const struct scaling *scaling, bool as_divisor,
                       double *products, size_t count)
{
    const pare_tensor *tensor = pare_value_constant(scaling->constant);
    size_t own_count = tensor ? pare_tensor_count(tensor) : 1;
    double *own = pare_scratch(m, own_count, sizeof *own);
    if (!own)
        return false;
    own[0] = -1;
    if (tensor && !pare_tensor_read_as(tensor, 0, own_count, PARE_DOUBLE, own))
        return false;

    for (size_t i = 0; i < count; i++) {
        double number = own[i % own_count];
        products[i] = scaling->divides == as_divisor ? products[i] * number : products[i] / number;
    }
    return true;
}

static bool all_normal(pare_dtype dtype, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double size = fabs(numbers[i]);
        if (isnan(size) || size < pare_dtype_smallest(dtype) || size > pare_dtype_largest(dtype))
            return false;
    }
    return true;
}

static pare_status commit_product(pare_match *m, const struct scaling *inner,
                                  const struct scaling *outer, const pare_tensor *widest)
{
    size_t count = pare_tensor_count(widest);
    double *products = pare_scratch(m, count, sizeof *products);
    if (!products)
        return PARE_FAILED;
    for (size_t i = 0; i < count; i++)
        products[i] = 1;

    pare_dtype dtype = pare_tensor_dtype(widest);
    /* A Neg goes into a divisor exactly, which the reciprocal would not. */
    bool divides = (inner->divides || !inner->constant) && (outer->divides || !outer->constant);
    pare_dtype narrowest = pare_narrowest_dtype(m, dtype);
    if (!accumulate(m, inner, divides, products, count) ||
        !accumulate(m, outer, divides, products, count) || !all_normal(narrowest, products, count))
        return pare_reject(m, "the product is zero, or does not fit %s",
                           pare_dtype_name(narrowest));

    const pare_tensor *product = pare_tensor_from(m, dtype, pare_tensor_rank(widest),
                                                  pare_tensor_dims(widest), PARE_DOUBLE, products);
    pare_value *constant = pare_new_constant(m, product);
    return pare_commit_as(m, draft_binary(m, divides ? "Div" : "Mul", inner->input, constant));
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    struct scaling outer;
    struct scaling inner;
    if (!read_scaling(pare_root(m), &outer) ||
        !read_scaling(pare_value_producer(outer.input), &inner))
        return pare_reject(m, "the node and its parent must both scale by a constant");
    if (!pare_only_user(outer.input))
        return pare_reject(m, "the first product has other users");
    if (is_gelu_half(pare_value_producer(outer.input)))
        return pare_reject(m, "runtimes look for Gelu's factor of 0.5");
    if (is_hard_swish_sixth(pare_value_producer(outer.input)))
        return pare_reject(m, "runtimes look for the division by 6 of a hard-swish");
    bool is_exact = !inner.constant || !outer.constant;
    pare_status status = is_exact ? PARE_OK : require_free_last_bit(m, pare_bound(m, "y"));
    if (status != PARE_OK)
        return status;

    const pare_value *widest =
        fits(inner.constant, outer.constant) ? outer.constant : inner.constant;
    if (!fits(inner.constant, widest) || !fits(outer.constant, widest))
        return pare_reject(m, "the constants must have one shape, or one be a single number");
    if (!pare_dtype_is_float(pare_value_dtype(widest)))
        return pare_reject(m, "the constants must be floats");
    return commit_product(m, &inner, &outer, pare_value_constant(widest));
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Mul|Div|Neg(_...)", merge, NULL);
}

PARE_PLUGIN("merge-factors", "Join constant factors in a row into one", init);
