/* Scaled tensors, and whether scaling one is safe.
 *
 * Products are taken in double. Those of 16-bit types pass through float on the way back.
 */
#include "ir/ir.h"
#include "ir/tensor-make.h"
#include "match/callback.h"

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

/* Steps through the runs of elements that share a factor. */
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

/* Moves on by at most `limit` elements, and returns how many. They share `*factor`. */
static size_t take_run(struct cursor *cursor, size_t limit, size_t *factor)
{
    size_t length = smaller_size(cursor->left, limit);
    *factor = cursor->factor;
    cursor->left -= length;
    if (cursor->left == 0) {
        cursor->left = cursor->stride;
        cursor->factor = cursor->factor + 1 == cursor->count ? 0 : cursor->factor + 1;
    }
    return length;
}

static void scale_floats(float *numbers, size_t count, const double *factors, struct cursor *cursor)
{
    while (count > 0) {
        size_t index;
        size_t length = take_run(cursor, count, &index);
        double factor = factors[index];
        count -= length;
        for (; length >= LANES; length -= LANES, numbers += LANES)
            for (size_t lane = 0; lane < LANES; lane++)
                numbers[lane] = (float)(numbers[lane] * factor);
        for (; length > 0; length--, numbers++)
            *numbers = (float)(*numbers * factor);
    }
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

    struct recipe recipe = {fill_scaled, &source, 1, scaling, size, false};
    return match_derive_tensor(m, source->dtype, source->rank, source->dims, &recipe);
}

/* Finds the largest magnitude that each factor meets. A NaN counts as infinite. */
struct survey {
    pare_dtype dtype;
    struct cursor cursor;
    double *peaks;
};

/* Magnitudes are in the order of their bits, with the NaNs last. */
static int32_t larger_magnitude(int32_t peak, const float *number)
{
    int32_t bits;
    memcpy(&bits, number, sizeof bits);
    bits &= INT32_MAX;
    return bits > peak ? bits : peak;
}

static float peak_of(const float *numbers, size_t count)
{
    int32_t peak = 0;
    size_t grouped = count - count % LANES;
    for (size_t i = 0; i < grouped; i++)
        peak = larger_magnitude(peak, &numbers[i]);
    for (size_t i = grouped; i < count; i++)
        peak = larger_magnitude(peak, &numbers[i]);

    float magnitude;
    memcpy(&magnitude, &peak, sizeof magnitude);
    return magnitude;
}

static void raise_peak(double *peak, double magnitude)
{
    if (isnan(magnitude))
        *peak = INFINITY;
    else if (magnitude > *peak)
        *peak = magnitude;
}

static void survey_floats(struct survey *survey, const float *numbers, size_t count)
{
    for (size_t done = 0; done < count;) {
        size_t index;
        size_t length = take_run(&survey->cursor, count - done, &index);
        raise_peak(&survey->peaks[index], peak_of(numbers + done, length));
        done += length;
    }
}

static bool survey_elements(const void *elements, size_t first, size_t count, void *data)
{
    (void)first;
    struct survey *survey = data;
    if (survey->dtype == PARE_FLOAT) {
        survey_floats(survey, elements, count);
    } else if (survey->dtype == PARE_DOUBLE) {
        for (size_t i = 0; i < count; i++) {
            size_t index;
            take_run(&survey->cursor, 1, &index);
            raise_peak(&survey->peaks[index], fabs(((const double *)elements)[i]));
        }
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
static bool products_fit(pare_dtype dtype, const double *peaks, const double *factors, size_t count)
{
    bool some_vanish = false;
    bool some_are_normal = false;
    for (size_t i = 0; i < count; i++) {
        double factor = fabs(factors[i]);
        double product = peaks[i] * factor;
        if (isnan(product) || product > pare_dtype_largest(dtype))
            return false;
        if (product >= pare_dtype_smallest(dtype))
            some_are_normal = true;
        else if (peaks[i] > 0 && factor > 0 && factor < 1)
            some_vanish = true;
    }
    return !some_vanish || (some_are_normal && pare_dtype_bits(dtype) > 16);
}

bool pare_tensor_can_scale(const pare_tensor *source, const double *factors, size_t count,
                           size_t stride)
{
    if (!source || !is_scalable(source, count, stride))
        return false;
    double *peaks = calloc(count, sizeof *peaks);
    if (!peaks) {
        model_no_memory(source->model);
        return false;
    }
    struct survey survey = {source->dtype, cursor_at(count, stride, 0), peaks};
    bool fits = tensor_walk(source, 0, source->count, survey_elements, &survey) &&
                products_fit(source->dtype, peaks, factors, count);
    free(peaks);
    return fits;
}
