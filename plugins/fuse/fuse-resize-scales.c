/* Resize(x, sizes = [N, C, 2 * H, 2 * W]) -> Resize(x, scales = [1, 1, 2, 2])
 *
 * The arithmetic that computes the sizes can then go. With `sizes`, the scale is the new size
 * divided by the old one. Only a whole number is exact in every runtime, in that division and in
 * the product that gives the size back, so only then do the sizes and the samples stay the same.
 */
#include <onnxpare/plugin.h>

#include <string.h>

enum { LARGEST_SCALE = 64, SCALES_INPUT = 2, SIZES_INPUT = 3 };

/* 0 when there is none. */
static int whole_scale(pare_dim from, pare_dim to)
{
    for (int scale = 1; scale <= LARGEST_SCALE; scale++) {
        if (pare_dim_equal(pare_dim_mul(from, pare_dim_of(scale)), to) == PARE_YES)
            return scale;
    }
    return 0;
}

static bool has_mode(const pare_node *node, const char *name, const char *mode)
{
    return strcmp(pare_node_string(node, name, "stretch"), mode) == 0;
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    pare_node *resize = pare_root(m);
    const pare_value *x = pare_bound(m, "x");
    if (pare_value_constant(pare_bound(m, "sizes")))
        return pare_reject(m, "the sizes are constant already");
    if (!has_mode(resize, "keep_aspect_ratio_policy", "stretch") ||
        has_mode(resize, "coordinate_transformation_mode", "tf_crop_and_resize"))
        return pare_reject(m, "the Resize crops, or keeps the aspect ratio");

    size_t listed = 0;
    const int64_t *axes = pare_node_ints(resize, "axes", &listed);
    pare_dim sizes[PARE_MAX_RANK];
    int64_t count = pare_operand_dims(resize, "sizes", sizes, PARE_MAX_RANK);
    if (count < 1 || count != (axes ? (int64_t)listed : pare_value_rank(x)))
        return pare_reject(m, "the sizes and the rank must be known");

    float scales[PARE_MAX_RANK];
    for (int i = 0; i < count; i++) {
        scales[i] = (float)whole_scale(pare_value_dim(x, axes ? axes[i] : i), sizes[i]);
        if (scales[i] == 0)
            return pare_reject(m, "each size must be a whole multiple of the input's");
    }

    const pare_tensor *tensor = pare_tensor_from(m, PARE_FLOAT, 1, &count, PARE_FLOAT, scales);
    pare_node *scaled = pare_edit(m, resize);
    pare_set_input(scaled, SCALES_INPUT, pare_new_constant(m, tensor));
    pare_set_input(scaled, SIZES_INPUT, NULL);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Resize(x, _?, _?, sizes)", fuse, NULL);
}

PARE_PLUGIN("fuse-resize-scales", "Turn the computed sizes of a Resize into constant scales", init);
