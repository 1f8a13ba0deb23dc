/* Constants in the new type. A finite number stays finite, and one that is not zero stays so:
 * infinity in a mask, or zero for an epsilon, would turn results into NaN. */
#include "edit/dtype/conversion.h"

#include <math.h>

enum { BLOCK = 16384 };

static const float largest_half = 65504.0f;
static const float smallest_half = 0x1p-24f;

static bool is_too_large(float number)
{
    return fabsf(number) > largest_half && !isinf(number);
}

static bool is_too_small(float number)
{
    return fabsf(number) < smallest_half && number != 0;
}

static bool fill_clamped(const pare_tensor *const *sources, const void *context, size_t first,
                         size_t count, void *out)
{
    (void)context;
    float block[BLOCK];
    for (size_t done = 0; done < count; done += BLOCK) {
        size_t length = count - done < BLOCK ? count - done : BLOCK;
        if (!pare_tensor_read(sources[0], first + done, length, block))
            return false;
        for (size_t i = 0; i < length; i++) {
            if (is_too_large(block[i]))
                block[i] = copysignf(largest_half, block[i]);
            if (is_too_small(block[i]))
                block[i] = copysignf(smallest_half, block[i]);
        }
        pare_convert(PARE_FLOAT, block, PARE_FLOAT16, (uint16_t *)out + done, length);
    }
    return true;
}

/* Returns whether there are any. A read that fails also fails the commit. */
static bool count_clamped(struct conversion *c, const pare_tensor *tensor)
{
    float block[BLOCK];
    size_t count = pare_tensor_count(tensor);
    size_t too_large = 0;
    size_t too_small = 0;
    for (size_t done = 0; done < count; done += BLOCK) {
        size_t length = count - done < BLOCK ? count - done : BLOCK;
        if (!pare_tensor_read(tensor, done, length, block))
            break;
        for (size_t i = 0; i < length; i++) {
            too_large += is_too_large(block[i]);
            too_small += is_too_small(block[i]);
        }
    }
    c->too_large_count += too_large;
    c->too_small_count += too_small;
    return too_large + too_small > 0;
}

const pare_tensor *convert_tensor(struct conversion *c, const pare_tensor *tensor)
{
    if (!tensor)
        return NULL;
    if (c->to != PARE_FLOAT16 || pare_tensor_dtype(tensor) != PARE_FLOAT ||
        !count_clamped(c, tensor))
        return pare_tensor_cast(c->m, tensor, c->to);
    return pare_tensor_lazy(c->m, PARE_FLOAT16, pare_tensor_rank(tensor), pare_tensor_dims(tensor),
                            fill_clamped, &tensor, 1, NULL, 0);
}
