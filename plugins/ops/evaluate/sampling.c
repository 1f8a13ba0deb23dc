/* AffineGrid and GridSample. A grid's points have coordinates from -1 to 1, last axis first. */
#include "ops/evaluate/evaluation.h"
#include "ops/evaluate/interpolation.h"

enum { MAX_AXES = 3 };

static const pare_tensor *affine_grid(struct evaluation *e)
{
    int rank = e->shape.rank - 2;
    if (rank < 1 || e->shape.dims[rank + 1] != rank ||
        !extents_equal(&e->input, &(struct extent){3, {e->shape.dims[0], rank, rank + 1}}))
        return refuse_malformed(e);
    const double *theta = load_finite(e, e->x);
    double *grid = reserve(e, e->count, sizeof *grid);
    if (!theta || !grid)
        return NULL;

    bool aligns = pare_node_int(e->node, "align_corners", 0);
    int64_t place[PARE_MAX_RANK] = {0};
    for (size_t i = 0; i < e->count; i++, next_place(&e->shape, place)) {
        const double *row = theta + (place[0] * rank + place[rank + 1]) * (rank + 1);
        grid[i] = row[rank];
        for (int axis = 1; axis <= rank; axis++) {
            double last = (double)e->shape.dims[axis] - 1;
            if (last == 0)
                return refuse(e, "runtimes disagree on where a single pixel lies");
            grid[i] += row[rank - axis] * (2 * (double)place[axis] - last) / (last + !aligns);
        }
    }
    return store(e, PARE_DOUBLE, grid);
}

enum padding { ZEROS, BORDER, REFLECTION };

struct sampler {
    struct extent image;
    struct extent taps; /* on each axis 1 for the nearest, 2 for linear and 4 for cubic */
    enum padding padding;
    bool aligns;
};

/* The element that an index stands for; -1 for a zero. */
static int64_t padded_index(const struct sampler *sampler, double index, int64_t size)
{
    if (sampler->padding == ZEROS && (index < 0 || index >= (double)size))
        return -1;
    if (sampler->padding == REFLECTION && size > 1) {
        double edge = sampler->aligns ? 0 : -0.5;
        double period = 2 * ((double)size - sampler->aligns);
        index = edge + fabs(remainder(index - edge, period));
    }
    return clamp_index(index, size);
}

static double tap_weight(int64_t taps, double distance)
{
    if (taps == 1)
        return 1;
    return taps == 2 ? linear_weight(distance) : cubic_weight(distance, -0.75);
}

/* `point` counts in elements of the image. */
static double sample(const struct sampler *sampler, const double *image, const double *point)
{
    double sum = 0;
    int64_t tap[MAX_AXES] = {0};
    do {
        double weight = 1;
        int64_t place[MAX_AXES];
        for (int axis = 0; axis < sampler->image.rank; axis++) {
            int64_t taps = sampler->taps.dims[axis];
            double index = floor(point[axis] + 1 - (double)taps / 2) + (double)tap[axis];
            place[axis] = padded_index(sampler, index, sampler->image.dims[axis]);
            weight *= place[axis] < 0 ? 0 : tap_weight(taps, index - point[axis]);
        }
        if (weight != 0)
            sum += weight * image[place_offset(&sampler->image, place)];
    } while (next_place(&sampler->taps, tap));
    return sum;
}

/* False where rounding or a runtime's own way with the padding would decide the result. */
static bool locate_point(const struct sampler *sampler, const double *coordinates, double *point)
{
    int rank = sampler->image.rank;
    for (int axis = 0; axis < rank; axis++) {
        double size = (double)sampler->image.dims[axis];
        double x = (coordinates[rank - 1 - axis] * (size - sampler->aligns) + size - 1) / 2;
        int64_t taps = sampler->taps.dims[axis];
        if (fabs(x) > 1e6 || (taps == 1 && fabs(x - floor(x) - 0.5) < 1e-6 * (fabs(x) + size)))
            return false;
        if (taps == 4 && sampler->padding == BORDER && (x < 0 || x > size - 1))
            return false;
        point[axis] = x;
    }
    return true;
}

static struct sampler sampler_for(const struct evaluation *e)
{
    struct sampler sampler = {.image = extent_part(&e->input, 2, e->input.rank),
                              .aligns = pare_node_int(e->node, "align_corners", 0)};
    if (attribute_is(e, "padding_mode", "border"))
        sampler.padding = BORDER;
    if (attribute_is(e, "padding_mode", "reflection"))
        sampler.padding = REFLECTION;

    int taps = attribute_is(e, "mode", "cubic") || attribute_is(e, "mode", "bicubic") ? 4 : 2;
    while (sampler.taps.rank < sampler.image.rank)
        sampler.taps.dims[sampler.taps.rank++] = attribute_is(e, "mode", "nearest") ? 1 : taps;
    return sampler;
}

static const pare_tensor *grid_sample(struct evaluation *e)
{
    struct sampler sampler = sampler_for(e);
    int rank = sampler.image.rank;
    size_t points = extent_span(&e->shape, 2, e->shape.rank);
    size_t image_size = extent_count(&sampler.image);
    if (rank < 1 || rank > MAX_AXES || e->shape.rank != e->input.rank || image_size == 0 ||
        extent_span(&e->shape, 0, 2) != extent_span(&e->input, 0, 2) ||
        pare_tensor_count(input_tensor(e, 1)) != e->shape.dims[0] * points * rank)
        return refuse_malformed(e);
    const double *images = load_finite(e, e->x);
    const double *grid = load_finite(e, input_tensor(e, 1));
    double *samples = reserve(e, e->count, sizeof *samples);
    if (!images || !grid || !samples ||
        !spend(e, 16.0 * (double)e->count * (double)extent_count(&sampler.taps)))
        return NULL;

    for (size_t i = 0; i < e->count; i++) {
        size_t image = i / points;
        size_t batch = image / (size_t)e->shape.dims[1];
        double point[MAX_AXES];
        if (!locate_point(&sampler, grid + (batch * points + i % points) * rank, point))
            return refuse(e, "runtimes disagree on what lies at one of its points");
        samples[i] = sample(&sampler, images + image * image_size, point);
    }
    return store(e, PARE_DOUBLE, samples);
}

const struct evaluator sampling_evaluators[] = {
    {"AffineGrid", 2, .evaluate = affine_grid},
    {"GridSample", 2, .evaluate = grid_sample},
    {0},
};
