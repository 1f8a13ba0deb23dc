/* Convolutions and pooling: a kernel slides over the axes that follow batch and channel. */
#include "ops/evaluate/evaluation.h"

#include <math.h>

enum { LARGEST_SETTING = 1 << 20 };

/* Place p with tap t of the kernel reads p * stride + t * dilation - pad of the image. */
struct window {
    struct extent image;
    struct extent places;
    struct extent kernel;
    int64_t strides[PARE_MAX_RANK];
    int64_t dilations[PARE_MAX_RANK];
    int64_t pads[2 * PARE_MAX_RANK];
};

static bool read_setting(const struct evaluation *e, const char *name, int count, int64_t least,
                         int64_t *out)
{
    size_t given_count = 0;
    const int64_t *given = pare_node_ints(e->node, name, &given_count);
    if (given && given_count != (size_t)count)
        return false;
    for (int i = 0; i < count; i++) {
        out[i] = given ? given[i] : least;
        if (out[i] < least || out[i] > LARGEST_SETTING)
            return false;
    }
    return true;
}

static bool pad_automatically(struct evaluation *e, struct window *window)
{
    int rank = window->image.rank;
    bool is_lower = attribute_is(e, "auto_pad", "SAME_LOWER");
    for (int axis = 0; axis < rank; axis++) {
        int64_t total = (window->places.dims[axis] - 1) * window->strides[axis] +
                        window->kernel.dims[axis] - window->image.dims[axis];
        if (total < 0 || window->dilations[axis] != 1)
            return refuse(e, "runtimes disagree on what auto_pad does with this kernel");
        window->pads[axis] = is_lower ? total - total / 2 : total / 2;
        window->pads[rank + axis] = total - window->pads[axis];
    }
    return true;
}

/* The work of trying every tap at every place, once for each channel. */
static double steps_of(const struct window *window, const struct extent *places)
{
    return 4.0 * (double)extent_count(places) * (double)extent_count(&window->kernel);
}

/* The caller has set the kernel. */
static bool read_window(struct evaluation *e, const struct extent *image,
                        const struct extent *places, struct window *window)
{
    int rank = image->rank - 2;
    window->image = extent_part(image, 2, image->rank);
    window->places = extent_part(places, 2, places->rank);
    if (rank < 1 || window->places.rank != rank || window->kernel.rank != rank ||
        image->dims[0] != places->dims[0] || extent_count(image) == 0 ||
        extent_count(places) == 0 || !extent_is_moderate(&window->kernel) ||
        extent_count(&window->kernel) == 0 ||
        !read_setting(e, "strides", rank, 1, window->strides) ||
        !read_setting(e, "dilations", rank, 1, window->dilations) ||
        !read_setting(e, "pads", 2 * rank, 0, window->pads))
        return refuse_malformed(e);
    if (!spend(e, steps_of(window, places)))
        return false;

    if (attribute_is(e, "auto_pad", "NOTSET"))
        return true;
    if (pare_node_attribute(e->node, "pads"))
        return refuse_malformed(e);
    return attribute_is(e, "auto_pad", "VALID") || pad_automatically(e, window);
}

enum { IN_PADDING = -1, PAST_PADDING = -2 };

/* The offset in the image that a place reads with a tap. */
static int64_t locate(const struct window *window, const int64_t *place, const int64_t *tap)
{
    int rank = window->image.rank;
    bool is_inside = true;
    int64_t offset = 0;
    for (int axis = 0; axis < rank; axis++) {
        int64_t size = window->image.dims[axis];
        int64_t index = place[axis] * window->strides[axis] + tap[axis] * window->dilations[axis] -
                        window->pads[axis];
        if (index >= size + window->pads[rank + axis])
            return PAST_PADDING;
        is_inside = is_inside && index >= 0 && index < size;
        offset = is_inside ? offset * size + index : IN_PADDING;
    }
    return offset;
}

/* Adds what one channel of the input gives to one of the output. A ConvTranspose swaps the
 * image and the places. */
static void add_channel(const struct window *window, bool is_transposed, const double *input,
                        const double *weights, double *output)
{
    int64_t place[PARE_MAX_RANK] = {0};
    int64_t tap[PARE_MAX_RANK] = {0};
    size_t here = 0;
    do {
        const double *weight = weights;
        do {
            int64_t there = locate(window, place, tap);
            if (there >= 0 && is_transposed)
                output[there] += *weight * input[here];
            else if (there >= 0)
                output[here] += *weight * input[there];
            weight++;
        } while (next_place(&window->kernel, tap));
        here++;
    } while (next_place(&window->places, place));
}

static double *start_from_bias(struct evaluation *e)
{
    const pare_tensor *given = input_tensor(e, 2);
    double *output = reserve(e, e->count, sizeof *output);
    if (!output || !given)
        return output;

    size_t channels = (size_t)e->shape.dims[1];
    size_t size = extent_span(&e->shape, 2, e->shape.rank);
    const double *bias = load_finite(e, given);
    if (!bias || pare_tensor_count(given) != channels)
        return refuse_malformed(e);
    for (size_t i = 0; i < e->count; i++)
        output[i] = bias[i / size % channels];
    return output;
}

/* The weights have a row for each channel of the places, and a column for each channel of the
 * image that is in the row's group. */
static const pare_tensor *convolve(struct evaluation *e)
{
    bool is_transposed = pare_node_is(e->node, "ConvTranspose");
    const struct extent *image = is_transposed ? &e->shape : &e->input;
    const struct extent *places = is_transposed ? &e->input : &e->shape;
    struct extent shape = extent_of(input_tensor(e, 1));
    struct window window = {.kernel = extent_part(&shape, 2, shape.rank)};
    if (is_transposed &&
        (pare_node_attribute(e->node, "output_shape") || !attribute_is(e, "auto_pad", "NOTSET")))
        return refuse(e, "runtimes disagree on pads that are not given");
    if (!read_window(e, image, places, &window))
        return NULL;

    int64_t groups = pare_node_int(e->node, "group", 1);
    size_t rows = (size_t)shape.dims[0];
    size_t columns = (size_t)shape.dims[1];
    if (groups < 1 || shape.dims[0] != places->dims[1] || rows % groups != 0 ||
        image->dims[1] % groups != 0 || image->dims[1] / groups != shape.dims[1])
        return refuse_malformed(e);
    if (!spend(e, steps_of(&window, places) * (double)(columns - 1)))
        return NULL;

    const double *input = load_finite(e, e->x);
    const double *weights = load_finite(e, input_tensor(e, 1));
    double *output = start_from_bias(e);
    if (!input || !weights || !output)
        return NULL;
    for (size_t row = 0; row < extent_span(places, 0, 2); row++) {
        for (size_t column = 0; column < columns; column++) {
            size_t here = row * extent_count(&window.places);
            size_t there = (row / (rows / groups) * columns + column) * extent_count(&window.image);
            size_t kernel = (row % rows * columns + column) * extent_count(&window.kernel);
            add_channel(&window, is_transposed, input + (is_transposed ? here : there),
                        weights + kernel, output + (is_transposed ? there : here));
        }
    }
    return store(e, PARE_DOUBLE, output);
}

enum pooling { AVERAGE, LARGEST, NORM };

struct pool {
    enum pooling pooling;
    bool counts_padding;
    double order; /* of the norm; 1 for the others */
};

static bool pool_place(const struct window *window, const struct pool *pool, const double *image,
                       const int64_t *place, double *result)
{
    double total = pool->pooling == LARGEST ? -INFINITY : 0;
    size_t inside = 0;
    size_t padded = 0;
    int64_t tap[PARE_MAX_RANK] = {0};
    do {
        int64_t offset = locate(window, place, tap);
        padded += offset != PAST_PADDING;
        if (offset < 0)
            continue;
        inside++;
        if (pool->pooling == LARGEST)
            total = fmax(total, image[offset]);
        else
            total += pool->pooling == NORM ? pow(fabs(image[offset]), pool->order) : image[offset];
    } while (next_place(&window->kernel, tap));

    if (pool->pooling == AVERAGE)
        total /= (double)(pool->counts_padding ? padded : inside);
    *result = pool->pooling == NORM ? pow(total, 1 / pool->order) : total;
    return inside > 0 && (!pool->counts_padding || padded == extent_count(&window->kernel));
}

static const pare_tensor *pool_windows(struct evaluation *e)
{
    struct window window = {.kernel.rank = e->input.rank - 2};
    if (!read_setting(e, "kernel_shape", window.kernel.rank, 0, window.kernel.dims) ||
        !read_window(e, &e->input, &e->shape, &window) || e->input.dims[1] != e->shape.dims[1])
        return refuse_malformed(e);
    const double *input = load_finite(e, e->x);
    double *output = reserve(e, e->count, sizeof *output);
    if (!input || !output)
        return NULL;

    struct pool pool = {.pooling = e->variant,
                        .counts_padding = pare_node_int(e->node, "count_include_pad", 0),
                        .order = (double)pare_node_int(e->node, "p", 1)};
    int64_t place[PARE_MAX_RANK] = {0};
    for (size_t i = 0; i < e->count; i++, next_place(&window.places, place)) {
        const double *image =
            input + i / extent_count(&window.places) * extent_count(&window.image);
        if (!pool_place(&window, &pool, image, place, &output[i]))
            return refuse(e, "runtimes disagree on a window that reaches so far out");
    }
    return store(e, PARE_DOUBLE, output);
}

const struct evaluator window_evaluators[] = {
    {"AveragePool", 1, pool_windows, .variant = AVERAGE},
    {"Conv ConvTranspose", 2, .evaluate = convolve},
    {"LpPool", 1, pool_windows, .variant = NORM},
    {"MaxPool", 1, pool_windows, .variant = LARGEST},
    {0},
};
