/* Reductions. They read their input in chunks, so it may be of any size. */
#include "ops/evaluate/evaluation.h"

#include <math.h>

enum reduction { SUM, MEAN, PRODUCT, LARGEST, SMALLEST, L1, L2, SUM_SQUARE, LOG_SUM, LOG_SUM_EXP };

static double first_real(enum reduction reduction)
{
    switch (reduction) {
    case PRODUCT: return 1;
    case LARGEST:
    case LOG_SUM_EXP: return -INFINITY;
    case SMALLEST: return INFINITY;
    default: return 0;
    }
}

static bool add_real(enum reduction reduction, double *total, double x)
{
    switch (reduction) {
    case PRODUCT: *total *= x; return true;
    case LARGEST: *total = fmax(*total, x); return !isnan(x);
    case SMALLEST: *total = fmin(*total, x); return !isnan(x);
    case L1: *total += fabs(x); return true;
    case L2:
    case SUM_SQUARE: *total += x * x; return true;
    case LOG_SUM_EXP: *total = fmax(*total, x) + log1p(exp(-fabs(*total - x))); return isfinite(x);
    default: *total += x; return true;
    }
}

static double finish_real(enum reduction reduction, double total, size_t length)
{
    switch (reduction) {
    case MEAN: return total / (double)length;
    case L2: return sqrt(total);
    case LOG_SUM: return log(total);
    default: return total;
    }
}

/* `total` has the largest or smallest of the integers so far, which may be any. */
static void add_extreme(enum reduction reduction, pare_dtype wide, number *total, number x)
{
    if (reduction == LARGEST ? number_is_less(wide, *total, x) : number_is_less(wide, x, *total))
        *total = x;
}

struct totals {
    enum reduction reduction;
    pare_dtype wide;
    double limit; /* for integers that are added up as doubles; else 0 */
    number *numbers;
    struct extent kept; /* the input's shape, with 1 on the reduced axes */
};

static bool add(const struct totals *totals, size_t index, number x)
{
    number *total = &totals->numbers[index];
    if (totals->wide != PARE_DOUBLE) {
        add_extreme(totals->reduction, totals->wide, total, x);
        return true;
    }
    if (!add_real(totals->reduction, &total->real, x.real))
        return false;
    return totals->limit == 0 || fmax(fabs(x.real), fabs(total->real)) < totals->limit;
}

static size_t total_index(const struct extent *kept, const int64_t *place)
{
    size_t index = 0;
    for (int axis = 0; axis < kept->rank; axis++) {
        if (kept->dims[axis] != 1)
            index = index * (size_t)kept->dims[axis] + (size_t)place[axis];
    }
    return index;
}

static bool add_chunks(struct evaluation *e, const struct totals *totals, struct buffer *buffer)
{
    size_t count = pare_tensor_count(e->x);
    int64_t place[PARE_MAX_RANK] = {0};
    for (size_t done = 0; done < count; done += buffer->capacity) {
        size_t size = chunk_size(buffer->capacity, done, count);
        if (!pare_tensor_read_as(e->x, done, size, totals->wide, buffer->numbers))
            return false;
        for (size_t i = 0; i < size; i++, next_place(&e->input, place)) {
            if (!add(totals, total_index(&totals->kept, place), buffer->numbers[i]))
                return refuse(e, "runtimes disagree on an overflow, an infinity or a NaN in it");
        }
    }
    return true;
}

static bool add_all(struct evaluation *e, const struct totals *totals)
{
    struct buffer buffer;
    buffer_open(&buffer, pare_tensor_count(e->x));
    bool added = add_chunks(e, totals, &buffer);
    buffer_close(&buffer);
    return added;
}

/* Runtimes add integers up in doubles or in their own type, and saturate or wrap. They agree
 * with exact arithmetic for as long as both hold the total. */
static bool choose_arithmetic(struct evaluation *e, struct totals *totals, number *first)
{
    enum reduction reduction = totals->reduction;
    totals->wide = PARE_DOUBLE;
    first->real = first_real(reduction);
    if (pare_dtype_is_float(e->dtype))
        return true;
    if (!pare_dtype_is_ordinary(e->dtype) || reduction == L2 || reduction >= LOG_SUM)
        return refuse(e, "it is not evaluated for this element type");

    if (reduction != LARGEST && reduction != SMALLEST) {
        totals->limit = fmin(0x1p53, ldexp(1, (int)pare_dtype_bits(e->dtype) - 1));
        return true;
    }
    if (pare_tensor_count(e->x) == 0)
        return refuse(e, "it reduces no elements");
    totals->wide = wide_dtype(e->dtype);
    uint64_t largest = totals->wide == PARE_INT64 ? INT64_MAX : UINT64_MAX;
    first->bits = reduction == SMALLEST ? largest : ~largest;
    return true;
}

static const pare_tensor *reduce_to(struct evaluation *e, const struct extent *kept)
{
    struct totals totals = {.reduction = e->variant, .kept = *kept};
    size_t length = pare_tensor_count(e->x) / e->count;
    if (extent_count(kept) != e->count || pare_tensor_dtype(e->x) != e->dtype)
        return refuse_malformed(e);
    if (length == 0 && totals.reduction == MEAN)
        return refuse(e, "it reduces no elements");

    number first;
    totals.numbers = reserve(e, e->count, sizeof(number));
    if (!totals.numbers || !choose_arithmetic(e, &totals, &first) ||
        !spend(e, 4.0 * (double)pare_tensor_count(e->x)))
        return NULL;
    for (size_t i = 0; i < e->count; i++)
        totals.numbers[i] = first;
    if (!add_all(e, &totals))
        return NULL;

    for (size_t i = 0; totals.wide == PARE_DOUBLE && i < e->count; i++)
        totals.numbers[i].real = finish_real(totals.reduction, totals.numbers[i].real, length);
    return store(e, totals.wide, totals.numbers);
}

static const pare_tensor *reduce(struct evaluation *e)
{
    int64_t axes[PARE_MAX_RANK];
    int count = read_axes(e, e->input.rank, 0, axes);
    if (count < 0)
        return NULL;
    if (count == 0 && pare_node_int(e->node, "noop_with_empty_axes", 0)) {
        if (e->variant >= L1)
            return refuse(e, "runtimes disagree on what it does with no axes");
        return e->x;
    }

    struct extent kept = e->input;
    for (int i = 0; i < (count ? count : kept.rank); i++)
        kept.dims[count ? axes[i] : i] = 1;
    return reduce_to(e, &kept);
}

static const pare_tensor *global_pool(struct evaluation *e)
{
    struct extent kept = e->input;
    for (int axis = 2; axis < kept.rank; axis++)
        kept.dims[axis] = 1;
    return load_finite(e, e->x) ? reduce_to(e, &kept) : NULL;
}

const struct evaluator reduction_evaluators[] = {
    {"GlobalAveragePool", 1, global_pool, .variant = MEAN},
    {"GlobalMaxPool", 1, global_pool, .variant = LARGEST},
    {"ReduceL1", 1, reduce, .variant = L1},
    {"ReduceL2", 1, reduce, .variant = L2},
    {"ReduceLogSum", 1, reduce, .variant = LOG_SUM},
    {"ReduceLogSumExp", 1, reduce, .variant = LOG_SUM_EXP},
    {"ReduceMax", 1, reduce, .variant = LARGEST},
    {"ReduceMean", 1, reduce, .variant = MEAN},
    {"ReduceMin", 1, reduce, .variant = SMALLEST},
    {"ReduceProd", 1, reduce, .variant = PRODUCT},
    {"ReduceSum", 1, reduce, .variant = SUM},
    {"ReduceSumSquare", 1, reduce, .variant = SUM_SQUARE},
    {0},
};
