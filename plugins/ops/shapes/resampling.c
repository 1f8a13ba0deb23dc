/* Operators that sample an image at other positions. */
#include "ops/shapes/rules.h"

#include <math.h>
#include <string.h>

/* A size that is not constant is scaled only by a small multiple of 1/SCALE_STEPS. */
enum { SCALE_STEPS = 16, LARGEST_SCALE = 512 };

static bool has_mode(const pare_node *node, const char *name, const char *mode)
{
    return strcmp(pare_node_string(node, name, ""), mode) == 0;
}

/* Runtimes work in float or in double, so a size is known only where the two agree. */
static pare_dim agreed_size(float single, double precise)
{
    if (single != precise || !(precise >= 0 && precise <= (double)PARE_MAX_SIZE))
        return pare_dim_unknown();
    return pare_dim_of((int64_t)precise);
}

static pare_dim scaled_size(pare_dim size, double scale)
{
    int64_t number;
    if (!(scale > 0 && scale <= (double)PARE_MAX_SIZE))
        return pare_dim_unknown();
    if (pare_dim_is_constant(size, &number))
        return agreed_size(floorf((float)number * (float)scale), floor((double)number * scale));

    double steps = scale * SCALE_STEPS;
    if (steps != floor(steps) || scale > LARGEST_SCALE)
        return pare_dim_unknown();
    pare_dim scaled = pare_dim_mul(size, pare_dim_of((int64_t)steps));
    return pare_dim_floor_div(scaled, pare_dim_of(SCALE_STEPS));
}

static void resize_by_scales(const pare_node *node, struct shape *shape, const int64_t *axes,
                             int count)
{
    /* The specification then scales only the region of interest, and ONNX Runtime everything. */
    bool is_cropped = has_mode(node, "coordinate_transformation_mode", "tf_crop_and_resize");
    double scales[PARE_MAX_RANK];
    bool is_known = pare_operand_numbers(node, "scales", scales, PARE_MAX_RANK) == count;
    for (int i = 0; i < count; i++) {
        pare_dim *size = &shape->dims[axes[i]];
        *size = is_known && !is_cropped ? scaled_size(*size, scales[i]) : pare_dim_unknown();
    }
}

/* Scales all the axes alike, by the least or the greatest ratio of a target to its size. */
static bool resize_in_proportion(struct shape *shape, const struct shape *targets,
                                 const int64_t *axes, bool not_larger)
{
    int64_t sizes[PARE_MAX_RANK];
    double scale = not_larger ? INFINITY : 0;
    for (int i = 0; i < targets->rank; i++) {
        int64_t target;
        if (!pare_dim_is_constant(shape->dims[axes[i]], &sizes[i]) || sizes[i] == 0 ||
            !pare_dim_is_constant(targets->dims[i], &target))
            return false;
        double ratio = (double)target / (double)sizes[i];
        scale = not_larger ? fmin(scale, ratio) : fmax(scale, ratio);
    }
    for (int i = 0; i < targets->rank; i++) {
        shape->dims[axes[i]] =
            agreed_size(roundf((float)scale * (float)sizes[i]), round(scale * (double)sizes[i]));
    }
    return true;
}

/* ONNX Runtime leaves such an axis out when it keeps the aspect ratio. */
static bool has_negative_axis(const pare_node *node, int count)
{
    for (int i = 0; i < count; i++) {
        if (listed_int(node, "axes", i, 0) < 0)
            return true;
    }
    return false;
}

static void resize_by_sizes(const pare_node *node, struct shape *shape, const int64_t *axes,
                            int count)
{
    struct shape targets = shape_of_operand(node, "sizes");
    bool not_larger = has_mode(node, "keep_aspect_ratio_policy", "not_larger");
    bool keeps_ratio = not_larger || has_mode(node, "keep_aspect_ratio_policy", "not_smaller");
    if (targets.rank == count && keeps_ratio && !has_negative_axis(node, count) &&
        resize_in_proportion(shape, &targets, axes, not_larger))
        return;

    bool is_known = targets.rank == count && !keeps_ratio;
    for (int i = 0; i < count; i++)
        shape->dims[axes[i]] = is_known ? targets.dims[i] : pare_dim_unknown();
}

static pare_status infer_resize(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    int64_t axes[PARE_MAX_RANK];
    int count = resolve_axes(node, shape.rank, shape.rank, axes);
    const pare_value *sizes = pare_operand_value(node, "sizes");
    if (count < 0)
        shape = shape_of_rank(shape.rank);
    else if (sizes && !pare_dim_is(pare_value_dim(sizes, 0), 0))
        resize_by_sizes(node, &shape, axes, count);
    else
        resize_by_scales(node, &shape, axes, count);
    return infer_result(c, node, &shape);
}

static pare_status infer_grid_sample(pare_inference *c, const pare_node *node)
{
    struct shape grid = shape_of_input(node, 1);
    struct shape shape = {2, {dim_of_input(node, 0, 0), dim_of_input(node, 0, 1)}};
    shape_append(&shape, &grid, 1, grid.rank - 1);
    return infer_result(c, node, &shape);
}

static pare_status infer_affine_grid(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_operand(node, "size");
    shape_remove(&shape, 1);
    shape_push(&shape, pare_dim_of(shape.rank - 1));
    return infer_result(c, node, &shape);
}

static pare_status infer_regions(pare_inference *c, const pare_node *node, int64_t height,
                                 int64_t width)
{
    struct shape shape = {2, {dim_of_input(node, 1, 0), dim_of_input(node, 0, 1)}};
    shape_push(&shape, pare_dim_of(height));
    shape_push(&shape, pare_dim_of(width));
    return infer_result(c, node, &shape);
}

static pare_status infer_roi_align(pare_inference *c, const pare_node *node)
{
    return infer_regions(c, node, pare_node_int(node, "output_height", 1),
                         pare_node_int(node, "output_width", 1));
}

static pare_status infer_roi_pool(pare_inference *c, const pare_node *node)
{
    return infer_regions(c, node, listed_int(node, "pooled_shape", 0, -1),
                         listed_int(node, "pooled_shape", 1, -1));
}

const struct shape_rule resampling_shape_rules[] = {
    {"", "AffineGrid", infer_affine_grid}, {"", "GridSample", infer_grid_sample},
    {"", "MaxRoiPool", infer_roi_pool},    {"", "Resize Upsample", infer_resize},
    {"", "RoiAlign", infer_roi_align},     {0},
};
