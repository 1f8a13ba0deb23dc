/* Scaled tensors, and whether scaling one is safe.
 *
 * Products are taken in double. Those of 16-bit types pass through float on the way back.
 */
#include "base/system.h"
#include "weights/make.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Loops go in groups of LANES, a fixed count that compilers turn into vector instructions. */
enum { LANES = 8, BLOCK = 1024 };

struct scaling {
    size_t count;
    size_t stride;
    double factors[];
};

/* Steps through runs of elements. With a stride of 1 a run is a row, in which each element takes
 * the next factor. With any other, the elements of a run share a factor. */
struct cursor {
    size_t count;
    size_t stride;
    size_t factor;
    size_t left; /* in this factor's run */
};

static struct cursor cursor_at(size_t count, size_t stride, size_t first)
{
    if (count == 1)
        return (struct cursor){1, SIZE_MAX, 0, SIZE_MAX};
    return (struct cursor){count, stride, first / stride % count, stride - first % stride};
}

/* Moves on by at most `limit` elements, and returns how many. The first takes `*factor`. */
static size_t take_run(struct cursor *cursor, size_t limit, size_t *factor)
{
    *factor = cursor->factor;
    if (cursor->stride == 1) {
        size_t length = smaller_size(cursor->count - cursor->factor, limit);
        cursor->factor = (cursor->factor + length) % cursor->count;
        return length;
    }

    size_t length = smaller_size(cursor->left, limit);
    cursor->left -= length;
    if (cursor->left == 0) {
        cursor->left = cursor->stride;
        cursor->factor = cursor->factor + 1 == cursor->count ? 0 : cursor->factor + 1;
    }
    return length;
}

/* `step` is 0 or 1, and known where this is inlined. */
static inline void scale_run(float *numbers, size_t length, const double *factors, size_t step)
{
    for (; length >= LANES; length -= LANES, numbers += LANES, factors += LANES * step)
        for (size_t lane = 0; lane < LANES; lane++)
            numbers[lane] = (float)(numbers[lane] * factors[lane * step]);
    for (size_t i = 0; i < length; i++)
        numbers[i] = (float)(numbers[i] * factors[i * step]);
}

static void scale_runs(float *numbers, size_t count, const double *factors, struct cursor *cursor)
{
    for (size_t done = 0; done < count;) {
        size_t index;
        size_t length = take_run(cursor, count - done, &index);
        if (cursor->stride == 1)
            scale_run(numbers + done, length, factors + index, 1);
        else
            scale_run(numbers + done, length, factors + index, 0);
        done += length;
    }
}

WIDE_VECTORS static void scale_runs_widely(float *numbers, size_t count, const double *factors,
                                           struct cursor *cursor)
{
    scale_runs(numbers, count, factors, cursor);
}

static void scale_floats(float *numbers, size_t count, const double *factors, struct cursor *cursor)
{
    if (has_wide_vectors())
        scale_runs_widely(numbers, count, factors, cursor);
    else
        scale_runs(numbers, count, factors, cursor);
}

static void scale_doubles(double *numbers, size_t count, const double *factors,
                          struct cursor *cursor)
{
    for (size_t i = 0; i < count; i++) {
        size_t index;
        take_run(cursor, 1, &index);
        numbers[i] *= factors[index];
    }
}

static void scale_halves(pare_dtype dtype, uint16_t *halves, size_t count, const double *factors,
                         struct cursor *cursor)
{
    for (size_t done = 0; done < count; done += BLOCK) {
        float floats[BLOCK];
        size_t length = smaller_size(BLOCK, count - done);
        pare_convert(dtype, halves + done, PARE_FLOAT, floats, length);
        scale_floats(floats, length, factors, cursor);
        pare_convert(PARE_FLOAT, floats, dtype, halves + done, length);
    }
}

static bool fill_scaled(const pare_tensor *const *sources, const void *context, size_t first,
                        size_t count, void *out)
{
    if (!tensor_copy(sources[0], first, count, out))
        return false;

    const struct scaling *scaling = context;
    struct cursor cursor = cursor_at(scaling->count, scaling->stride, first);
    pare_dtype dtype = sources[0]->dtype;
    if (dtype == PARE_FLOAT)
        scale_floats(out, count, scaling->factors, &cursor);
    else if (dtype == PARE_DOUBLE)
        scale_doubles(out, count, scaling->factors, &cursor);
    else
        scale_halves(dtype, out, count, scaling->factors, &cursor);
    return true;
}

static bool is_scalable(const pare_tensor *source, size_t count, size_t stride)
{
    return pare_dtype_is_float(source->dtype) && count > 0 && stride > 0;
}

const pare_tensor *pare_tensor_scale(pare_match *m, const pare_tensor *source,
                                     const double *factors, size_t count, size_t stride)
{
    if (!source || source->count == 0)
        return source;
    if (!is_scalable(source, count, stride))
        return match_refuse_tensor(m, __func__, "it needs a float tensor, a factor and a stride");

    size_t size = sizeof(struct scaling) + count * sizeof *factors;
    struct scaling *scaling = pare_scratch(m, 1, size);
    if (!scaling)
        return NULL;
    scaling->count = count;
    scaling->stride = stride;
    memcpy(scaling->factors, factors, count * sizeof *factors);

    struct recipe recipe = {fill_scaled, &source, 1, scaling, size, NULL};
    return match_derive_tensor(m, source->dtype, source->rank, source->dims, &recipe);
}

/* Finds the largest magnitude that each factor meets. It goes by their bits, which are in the
 * same order, with the NaNs last. */
struct survey {
    pare_dtype dtype;
    struct cursor cursor;
    int32_t *float_peaks;
    int64_t *double_peaks;
};

static int32_t larger_magnitude(int32_t peak, const float *number)
{
    int32_t bits;
    memcpy(&bits, number, sizeof bits);
    bits &= INT32_MAX;
    return bits > peak ? bits : peak;
}

static void raise_peak(int32_t *peak, const float *numbers, size_t count)
{
    int32_t peaks[LANES] = {0};
    for (; count >= LANES; count -= LANES, numbers += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            peaks[lane] = larger_magnitude(peaks[lane], &numbers[lane]);
    for (size_t lane = 0; lane < count; lane++)
        peaks[lane] = larger_magnitude(peaks[lane], &numbers[lane]);
    for (size_t lane = 0; lane < LANES; lane++)
        *peak = peaks[lane] > *peak ? peaks[lane] : *peak;
}

static void raise_peaks(int32_t *restrict peaks, const float *restrict numbers, size_t count)
{
    size_t grouped = count - count % LANES;
    for (size_t i = 0; i < grouped; i++)
        peaks[i] = larger_magnitude(peaks[i], &numbers[i]);
    for (size_t i = grouped; i < count; i++)
        peaks[i] = larger_magnitude(peaks[i], &numbers[i]);
}

static void survey_runs(struct survey *survey, const float *numbers, size_t count)
{
    for (size_t done = 0; done < count;) {
        size_t index;
        size_t length = take_run(&survey->cursor, count - done, &index);
        if (survey->cursor.stride == 1)
            raise_peaks(&survey->float_peaks[index], numbers + done, length);
        else
            raise_peak(&survey->float_peaks[index], numbers + done, length);
        done += length;
    }
}

WIDE_VECTORS static void survey_runs_widely(struct survey *survey, const float *numbers,
                                            size_t count)
{
    survey_runs(survey, numbers, count);
}

static void survey_floats(struct survey *survey, const float *numbers, size_t count)
{
    if (has_wide_vectors())
        survey_runs_widely(survey, numbers, count);
    else
        survey_runs(survey, numbers, count);
}

static void survey_doubles(struct survey *survey, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t index;
        take_run(&survey->cursor, 1, &index);
        int64_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        if ((bits & INT64_MAX) > survey->double_peaks[index])
            survey->double_peaks[index] = bits & INT64_MAX;
    }
}

static double peak_at(const struct survey *survey, size_t index)
{
    float narrow;
    double wide;
    memcpy(&narrow, &survey->float_peaks[index], sizeof narrow);
    memcpy(&wide, &survey->double_peaks[index], sizeof wide);
    return survey->dtype == PARE_DOUBLE ? wide : narrow;
}

static bool survey_elements(const void *elements, size_t first, size_t count, void *data)
{
    (void)first;
    struct survey *survey = data;
    if (survey->dtype == PARE_FLOAT) {
        survey_floats(survey, elements, count);
    } else if (survey->dtype == PARE_DOUBLE) {
        survey_doubles(survey, elements, count);
    } else {
        for (size_t done = 0; done < count; done += BLOCK) {
            float floats[BLOCK];
            size_t length = smaller_size(BLOCK, count - done);
            pare_convert(survey->dtype, (const uint16_t *)elements + done, PARE_FLOAT, floats,
                         length);
            survey_floats(survey, floats, length);
        }
    }
    return true;
}

/* While the largest of some products is a normal number, underflow takes less from any of them
 * than rounding takes from that one. In a 16-bit type this must hold for each factor's products.
 * Wider weights often have dead channels near 1e-40, so there it must hold for the whole tensor. */
static bool products_fit(const struct survey *survey, const double *factors, size_t count)
{
    pare_dtype dtype = survey->dtype;
    bool some_vanish = false;
    bool some_are_normal = false;
    for (size_t i = 0; i < count; i++) {
        double factor = fabs(factors[i]);
        double peak = peak_at(survey, i);
        double product = peak * factor;
        if (isnan(product) || product > pare_dtype_largest(dtype))
            return false;
        if (product >= pare_dtype_smallest(dtype))
            some_are_normal = true;
        else if (peak > 0 && factor > 0 && factor < 1)
            some_vanish = true;
    }
    return !some_vanish || (some_are_normal && pare_dtype_bits(dtype) > 16);
}

bool pare_tensor_can_scale(const pare_tensor *source, const double *factors, size_t count,
                           size_t stride)
{
    if (!source || !is_scalable(source, count, stride))
        return false;
    struct survey survey = {source->dtype, cursor_at(count, stride, 0),
                            calloc(count, sizeof(int32_t)), calloc(count, sizeof(int64_t))};
    bool has_room = survey.float_peaks && survey.double_peaks;
    if (!has_room)
        model_no_memory(source->model);
    bool fits = has_room && tensor_walk(source, 0, source->count, survey_elements, &survey) &&
                products_fit(&survey, factors, count);
    free(survey.float_peaks);
    free(survey.double_peaks);
    return fits;
}
