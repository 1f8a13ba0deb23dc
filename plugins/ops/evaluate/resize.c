/* Resize and Upsample, one axis after another. */
#include "ops/evaluate/interpolation.h"
#include "ops/evaluate/selection.h"

#include <math.h>

enum mapping { HALF_PIXEL, HALF_PIXEL_SYMMETRIC, PYTORCH_HALF_PIXEL, ALIGN_CORNERS, ASYMMETRIC };

struct stretch {
    enum mapping mapping;
    double scale;
    int64_t from;
    int64_t to;
};

static bool read_mapping(struct evaluation *e, enum mapping *mapping)
{
    static const char *const names[] = {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                                        "align_corners", "asymmetric"};
    for (*mapping = HALF_PIXEL; *mapping <= ASYMMETRIC; ++*mapping) {
        if (attribute_is(e, "coordinate_transformation_mode", names[*mapping]))
            return true;
    }
    *mapping = ASYMMETRIC;
    if (pare_node_opset(e->node) >= 11)
        return refuse(e, "it is not evaluated for this coordinate_transformation_mode");
    return true;
}

/* One factor for all the listed axes, which then fit within their sizes or cover them. */
static double common_scale(const struct evaluation *e, const double *scales, int count)
{
    bool covers = attribute_is(e, "keep_aspect_ratio_policy", "not_smaller");
    double scale = scales[0];
    for (int i = 1; i < count; i++)
        scale = covers ? fmax(scale, scales[i]) : fmin(scale, scales[i]);
    return scale;
}

static bool read_scales(struct evaluation *e, double scales[PARE_MAX_RANK])
{
    int64_t axes[PARE_MAX_RANK];
    double given[PARE_MAX_RANK];
    int count = read_axes(e, e->input.rank, e->input.rank, axes);
    if (count < 1)
        return refuse_malformed(e);

    bool has_sizes = pare_operand_numbers(e->node, "sizes", given, PARE_MAX_RANK) == count;
    if (!has_sizes && pare_operand_numbers(e->node, "scales", given, PARE_MAX_RANK) != count)
        return refuse_malformed(e);
    for (int i = 0; has_sizes && i < count; i++)
        given[i] /= (double)e->input.dims[axes[i]];

    bool keeps_ratio = has_sizes && (attribute_is(e, "keep_aspect_ratio_policy", "not_larger") ||
                                     attribute_is(e, "keep_aspect_ratio_policy", "not_smaller"));
    for (int axis = 0; axis < e->input.rank; axis++)
        scales[axis] = 1;
    for (int i = 0; i < count; i++)
        scales[axes[i]] = keeps_ratio ? common_scale(e, given, count) : given[i];
    return true;
}

/* The specification and runtimes part where a scale does not give a whole size. */
static bool is_agreed(struct evaluation *e, const struct stretch *stretch)
{
    double rest = fabs(stretch->scale * (double)stretch->from - (double)stretch->to);
    if (!(rest < 1))
        return refuse_malformed(e);
    if (stretch->from == stretch->to || (stretch->mapping == ALIGN_CORNERS && rest > 1e-6))
        return refuse(e, "runtimes disagree on a scale that gives no whole size");
    if (stretch->mapping == PYTORCH_HALF_PIXEL && stretch->to == 1 &&
        (attribute_is(e, "mode", "cubic") || pare_node_int(e->node, "antialias", 0)))
        return refuse(e, "runtimes disagree on where a single pixel lies");
    return true;
}

/* Where index `place` of the result lies in the input, in arithmetic of this precision. */
static double coordinate(const struct stretch *stretch, int64_t place, pare_dtype precision)
{
    double scale = pare_dtype_round(precision, stretch->scale);
    double x = (double)place;
    double from = (double)stretch->from;
    double to = (double)stretch->to;
    double centered = pare_dtype_round(precision, (x + 0.5) / scale) - 0.5;
    switch (stretch->mapping) {
    case HALF_PIXEL: return centered;
    case HALF_PIXEL_SYMMETRIC: return centered + (from - to / scale) / 2;
    case PYTORCH_HALF_PIXEL: return to > 1 ? centered : 0;
    case ALIGN_CORNERS: return to > 1 ? pare_dtype_round(precision, x * (from - 1) / (to - 1)) : 0;
    default: return pare_dtype_round(precision, x / scale);
    }
}

static int64_t nearest_index(const struct evaluation *e, double x, int64_t size)
{
    if (attribute_is(e, "nearest_mode", "round_prefer_floor"))
        return clamp_index(ceil(x - 0.5), size);
    if (attribute_is(e, "nearest_mode", "round_prefer_ceil"))
        return clamp_index(floor(x + 0.5), size);
    return clamp_index(attribute_is(e, "nearest_mode", "ceil") ? ceil(x) : floor(x), size);
}

/* Whether a coordinate is exact, or else too far from a boundary for rounding to matter. */
static bool is_decisive(const struct evaluation *e, const struct stretch *stretch, int64_t place)
{
    double x = coordinate(stretch, place, PARE_DOUBLE);
    if (stretch->mapping != HALF_PIXEL_SYMMETRIC && 2 * x == round(2 * x) &&
        x == coordinate(stretch, place, PARE_FLOAT))
        return true;
    double error = 1e-6 * (fabs(x) + 2);
    return nearest_index(e, x - error, stretch->from) == nearest_index(e, x + error, stretch->from);
}

static const pare_tensor *take_nearest(struct evaluation *e, const pare_tensor *source, int axis,
                                       const struct stretch *stretch)
{
    if (pare_node_opset(e->node) < 11 && stretch->scale < 1)
        return refuse(e, "this opset does not say which element is nearest");
    int64_t *indices = reserve(e, (size_t)stretch->to, sizeof *indices);
    for (int64_t place = 0; indices && place < stretch->to; place++) {
        if (!is_decisive(e, stretch, place))
            return refuse(e, "which element is nearest depends on rounding");
        indices[place] = nearest_index(e, coordinate(stretch, place, PARE_DOUBLE), stretch->from);
    }
    struct extent shape = extent_of(source);
    return take_along(e, source, &shape, axis, indices, (size_t)stretch->to);
}

struct filter {
    bool is_cubic;
    bool excludes_outside;
    double a;     /* the cubic's coefficient */
    double width; /* above 1 for antialiasing */
    double reach; /* in elements of the input */
};

static struct filter filter_for(const struct evaluation *e, double scale)
{
    bool antialiases = pare_node_int(e->node, "antialias", 0) && scale < 1;
    struct filter filter = {.is_cubic = attribute_is(e, "mode", "cubic"),
                            .excludes_outside = pare_node_int(e->node, "exclude_outside", 0),
                            .a = pare_node_float(e->node, "cubic_coeff_a", 0),
                            .width = antialiases ? 1 / scale : 1};
    filter.reach = filter.width * (filter.is_cubic ? 2 : 1);
    return filter;
}

static double weight_at(const struct filter *filter, double distance)
{
    distance /= filter->width;
    return filter->is_cubic ? cubic_weight(distance, filter->a) : linear_weight(distance);
}

/* Computes index `place` of every lane, from the input's elements around `x`. */
static void blend(const struct filter *filter, double x, const double *source,
                  const struct lanes *from, double *target, const struct lanes *to)
{
    int64_t size = (int64_t)from->length;
    double total = 0;
    for (int64_t tap = (int64_t)ceil(x - filter->reach); (double)tap <= x + filter->reach; tap++) {
        if (filter->excludes_outside && (tap < 0 || tap >= size))
            continue;
        double weight = weight_at(filter, (double)tap - x);
        const double *row = source + clamp_index((double)tap, size) * from->stride;
        for (size_t lane = 0; lane < from->count; lane++)
            target[lane_start(to, lane)] += weight * row[lane_start(from, lane)];
        total += weight;
    }
    for (size_t lane = 0; lane < to->count; lane++)
        target[lane_start(to, lane)] /= total;
}

static const pare_tensor *interpolate(struct evaluation *e, const pare_tensor *source, int axis,
                                      const struct stretch *stretch)
{
    struct filter filter = filter_for(e, stretch->scale);
    struct extent shape = extent_of(source);
    struct lanes from = lanes_along(&shape, axis, axis + 1);
    shape.dims[axis] = stretch->to;
    if (!extent_is_moderate(&shape) || !spend(e, 8 * filter.reach * (double)extent_count(&shape)))
        return refuse_malformed(e);

    struct lanes to = lanes_along(&shape, axis, axis + 1);
    const double *reals = load_finite(e, source);
    double *blended = reserve(e, extent_count(&shape), sizeof *blended);
    if (!reals || !blended)
        return NULL;
    for (int64_t place = 0; place < stretch->to; place++) {
        double x = coordinate(stretch, place, PARE_DOUBLE);
        blend(&filter, x, reals, &from, blended + place * to.stride, &to);
    }
    pare_dtype precision = e->dtype == PARE_DOUBLE ? PARE_DOUBLE : PARE_FLOAT;
    return pare_tensor_from(e->m, precision, shape.rank, shape.dims, PARE_DOUBLE, blended);
}

static const pare_tensor *resize(struct evaluation *e)
{
    enum mapping mapping;
    double scales[PARE_MAX_RANK];
    if (e->input.rank != e->shape.rank || pare_tensor_count(e->x) == 0 ||
        pare_tensor_dtype(e->x) != e->dtype || !read_mapping(e, &mapping) ||
        !read_scales(e, scales))
        return refuse_malformed(e);
    if (attribute_is(e, "mode", "cubic") && pare_node_opset(e->node) < 11)
        return refuse(e, "this opset has no cubic mode");

    bool is_nearest = attribute_is(e, "mode", "nearest");
    const pare_tensor *result = e->x;
    for (int axis = 0; result && axis < e->input.rank; axis++) {
        struct stretch stretch = {mapping, scales[axis], e->input.dims[axis], e->shape.dims[axis]};
        if (stretch.scale == 1)
            continue;
        if (!is_agreed(e, &stretch))
            return NULL;
        result = is_nearest ? take_nearest(e, result, axis, &stretch)
                            : interpolate(e, result, axis, &stretch);
    }
    return pare_tensor_cast(e->m, result, e->dtype);
}

const struct evaluator resize_evaluators[] = {
    {"Resize Upsample", 1, .evaluate = resize},
    {0},
};
