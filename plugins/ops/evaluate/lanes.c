/* Operators that work on each lane along an axis by itself. */
#include "ops/evaluate/lanes.h"

#include <math.h>
#include <stdlib.h>

static bool read_lanes(struct evaluation *e, struct lanes *lanes)
{
    int axis = 0;
    if (!read_axis(e, &axis))
        return false;
    /* Until opset 13, these saw their input as a matrix. */
    bool flattens =
        pare_node_opset(e->node) < 13 && pare_node_is(e->node, "Hardmax|LogSoftmax|Softmax");
    *lanes = lanes_along(&e->input, axis, flattens ? e->input.rank : axis + 1);
    return true;
}

bool log_softmax_lanes(double *reals, const struct lanes *lanes)
{
    size_t end = lanes->length * lanes->stride;
    for (size_t lane = 0; lane < lanes->count; lane++) {
        double *x = reals + lane_start(lanes, lane);
        double largest = -INFINITY;
        for (size_t i = 0; i < end; i += lanes->stride)
            largest = fmax(largest, x[i]);
        double sum = 0;
        for (size_t i = 0; i < end; i += lanes->stride)
            sum += exp(x[i] - largest);
        if (isnan(sum))
            return false;
        for (size_t i = 0; i < end; i += lanes->stride)
            x[i] = x[i] - largest - log(sum);
    }
    return true;
}

static const pare_tensor *softmax(struct evaluation *e)
{
    struct lanes lanes;
    double *reals = load_as(e, e->x, PARE_DOUBLE);
    if (!reals || !keeps_shape(e) || !read_lanes(e, &lanes))
        return NULL;
    if (!log_softmax_lanes(reals, &lanes))
        return refuse(e, "runtimes disagree on an infinity or a NaN in it");

    bool is_logarithm = pare_node_is(e->node, "LogSoftmax");
    for (size_t i = 0; !is_logarithm && i < e->count; i++)
        reals[i] = exp(reals[i]);
    return store(e, PARE_DOUBLE, reals);
}

static const pare_tensor *lp_normalization(struct evaluation *e)
{
    struct lanes lanes;
    double *reals = load_finite(e, e->x);
    int64_t order = pare_node_int(e->node, "p", 2);
    if (!reals || !keeps_shape(e) || !read_lanes(e, &lanes) || (order != 1 && order != 2))
        return refuse_malformed(e);

    size_t end = lanes.length * lanes.stride;
    for (size_t lane = 0; lane < lanes.count; lane++) {
        double *x = reals + lane_start(&lanes, lane);
        double norm = 0;
        for (size_t i = 0; i < end; i += lanes.stride)
            norm = order == 1 ? norm + fabs(x[i]) : hypot(norm, x[i]);
        for (size_t i = 0; norm != 0 && i < end; i += lanes.stride)
            x[i] /= norm;
    }
    return store(e, PARE_DOUBLE, reals);
}

static const pare_tensor *cumulate(struct evaluation *e)
{
    struct lanes lanes;
    number *numbers = load_numbers(e, e->x);
    if (!numbers || !keeps_shape(e) || !read_lanes(e, &lanes))
        return NULL;

    bool exclusive = pare_node_int(e->node, "exclusive", 0);
    bool reverse = pare_node_int(e->node, "reverse", 0);
    pare_dtype wide = wide_dtype(e->dtype);
    for (size_t lane = 0; lane < lanes.count; lane++) {
        number total = number_of(wide, e->variant == MULTIPLY);
        for (size_t i = 0; i < lanes.length; i++) {
            size_t place = reverse ? lanes.length - 1 - i : i;
            number *x = &numbers[lane_start(&lanes, lane) + place * lanes.stride];
            number before = total;
            combine(e->variant, e->dtype, &total, x, 1);
            *x = exclusive ? before : total;
        }
    }
    return store(e, wide, numbers);
}

/* log(exp(a) + exp(b)), without overflow. */
static double add_logarithms(double a, double b)
{
    if (isunordered(a, b))
        return NAN;
    double larger = fmax(a, b);
    return isinf(larger) ? larger : larger + log1p(exp(fmin(a, b) - larger));
}

static const pare_tensor *log_cum_sum_exp(struct evaluation *e)
{
    struct lanes lanes;
    double *reals = load_as(e, e->x, PARE_DOUBLE);
    if (!reals || !keeps_shape(e) || !read_lanes(e, &lanes))
        return NULL;

    size_t end = lanes.length * lanes.stride;
    for (size_t lane = 0; lane < lanes.count; lane++) {
        double *x = reals + lane_start(&lanes, lane);
        for (size_t i = lanes.stride; i < end; i += lanes.stride)
            x[i] = add_logarithms(x[i - lanes.stride], x[i]);
    }
    return store(e, PARE_DOUBLE, reals);
}

uint64_t *load_keys(struct evaluation *e, bool wants_largest)
{
    const uint64_t sign = UINT64_C(1) << 63;
    pare_dtype wide = wide_dtype(pare_tensor_dtype(e->x));
    size_t count = pare_tensor_count(e->x);
    const number *numbers = load_numbers(e, e->x);
    uint64_t *keys = reserve(e, count, sizeof *keys);
    if (!numbers || !keys)
        return NULL;

    for (size_t i = 0; i < count; i++) {
        number x = numbers[i];
        if (number_is_nan(wide, x))
            return refuse(e, "a NaN has no place in an order");
        if (wide == PARE_DOUBLE && x.bits & sign)
            x.bits = -(x.bits ^ sign);
        keys[i] = wide == PARE_UINT64 ? x.bits : x.bits ^ sign;
        if (wants_largest)
            keys[i] = ~keys[i];
    }
    return keys;
}

enum extreme { SMALLEST, LARGEST };

/* For each lane, the index of its largest or smallest element. */
static int64_t *find_extremes(struct evaluation *e, const struct lanes *lanes)
{
    if (lanes->length == 0)
        return refuse(e, "its axis is empty");
    const uint64_t *keys = load_keys(e, e->variant == LARGEST);
    int64_t *indices = reserve(e, lanes->count, sizeof *indices);
    if (!keys || !indices)
        return NULL;

    bool takes_last = pare_node_int(e->node, "select_last_index", 0);
    for (size_t lane = 0; lane < lanes->count; lane++) {
        const uint64_t *key = keys + lane_start(lanes, lane);
        for (size_t i = 1; i < lanes->length; i++) {
            uint64_t best = key[indices[lane] * lanes->stride];
            if (key[i * lanes->stride] < best || (takes_last && key[i * lanes->stride] == best))
                indices[lane] = (int64_t)i;
        }
    }
    return indices;
}

static const pare_tensor *arg_extreme(struct evaluation *e)
{
    struct lanes lanes;
    if (!read_lanes(e, &lanes))
        return NULL;
    return store_output(e, 0, PARE_INT64, find_extremes(e, &lanes), lanes.count);
}

static const pare_tensor *hardmax(struct evaluation *e)
{
    struct lanes lanes;
    if (!keeps_shape(e) || !read_lanes(e, &lanes))
        return NULL;
    const int64_t *indices = find_extremes(e, &lanes);
    uint8_t *ones = reserve(e, e->count, sizeof *ones);
    if (!indices || !ones)
        return NULL;

    for (size_t lane = 0; lane < lanes.count; lane++)
        ones[lane_start(&lanes, lane) + indices[lane] * lanes.stride] = 1;
    return store(e, PARE_UINT8, ones);
}

struct candidate {
    uint64_t key;
    size_t index;
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static const pare_tensor *top_k(struct evaluation *e)
{
    struct lanes from;
    if (!pare_node_int(e->node, "sorted", 1))
        return refuse(e, "the order of its result is not defined");
    if (!read_lanes(e, &from) || from.count == 0 || e->count / from.count > from.length)
        return refuse_malformed(e);
    struct lanes to = {from.count, e->count / from.count, from.stride};

    const number *numbers = load_numbers(e, e->x);
    const uint64_t *keys = load_keys(e, pare_node_int(e->node, "largest", 1));
    struct candidate *candidates = reserve(e, from.length, sizeof *candidates);
    number *values = reserve(e, e->count, sizeof *values);
    int64_t *indices = reserve(e, e->count, sizeof *indices);
    if (!numbers || !keys || !candidates || !values || !indices)
        return NULL;

    for (size_t lane = 0; lane < from.count; lane++) {
        size_t start = lane_start(&from, lane);
        for (size_t i = 0; i < from.length; i++)
            candidates[i] = (struct candidate){keys[start + i * from.stride], i};
        qsort(candidates, from.length, sizeof *candidates, compare_candidates);
        for (size_t i = 0; i < to.length; i++) {
            size_t target = lane_start(&to, lane) + i * to.stride;
            values[target] = numbers[start + candidates[i].index * from.stride];
            indices[target] = (int64_t)candidates[i].index;
        }
    }
    store_output(e, 1, PARE_INT64, indices, e->count);
    return store(e, wide_dtype(e->dtype), values);
}

const struct evaluator lane_evaluators[] = {
    {"ArgMax", 1, arg_extreme, .variant = LARGEST},
    {"ArgMin", 1, arg_extreme, .variant = SMALLEST},
    {"CumProd", 2, cumulate, .variant = MULTIPLY},
    {"CumSum", 2, cumulate, .variant = ADD},
    {"Hardmax", 1, hardmax, .variant = LARGEST},
    {"LogCumSumExp", 1, .evaluate = log_cum_sum_exp},
    {"LogSoftmax Softmax", 1, .evaluate = softmax},
    {"LpNormalization", 1, .evaluate = lp_normalization},
    {"TopK", 1, .evaluate = top_k},
    {0},
};
