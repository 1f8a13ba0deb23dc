/* Fourier transforms, their windows, and operators on text. */
#include "ops/shapes/rules.h"

static pare_dim one_sided(pare_dim length)
{
    return pare_dim_add(pare_dim_floor_div(length, pare_dim_of(2)), pare_dim_of(1));
}

static pare_status infer_window(pare_inference *c, const pare_node *node)
{
    struct shape shape = {1, {dim_of_operand(node, "size")}};
    return infer_shape(c, 0, dtype_of_attribute(node, "output_datatype", PARE_FLOAT), &shape);
}

static pare_status infer_mel_weights(pare_inference *c, const pare_node *node)
{
    struct shape shape = {
        2, {one_sided(dim_of_operand(node, "dft_length")), dim_of_operand(node, "num_mel_bins")}};
    return infer_shape(c, 0, dtype_of_attribute(node, "output_datatype", PARE_FLOAT), &shape);
}

static pare_status infer_dft(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    bool is_one_sided = pare_node_int(node, "onesided", 0) != 0;
    bool gives_reals = is_one_sided && pare_node_int(node, "inverse", 0);
    int64_t axis = pare_node_opset(node) < 20 ? 1 : -2;
    if (pare_operand_ints(node, "axis", &axis, 1) == PARE_UNKNOWN) {
        shape = shape_of_rank(shape.rank);
        return infer_result(c, node, &shape);
    }

    pare_dim length = shape_at(&shape, axis);
    if (pare_operand_value(node, "dft_length"))
        length = dim_of_operand(node, "dft_length");
    else if (gives_reals)
        length = pare_dim_mul(pare_dim_sub(length, pare_dim_of(1)), pare_dim_of(2));
    shape_set(&shape, axis, is_one_sided && !gives_reals ? one_sided(length) : length);
    shape_set(&shape, -1, pare_dim_of(gives_reals ? 1 : 2));
    return infer_result(c, node, &shape);
}

static pare_status infer_stft(pare_inference *c, const pare_node *node)
{
    pare_dim length = better_dim(dim_of_operand(node, "frame_length"), dim_of_input(node, 2, 0));
    pare_dim room = pare_dim_sub(dim_of_input(node, 0, 1), length);
    pare_dim moves = pare_dim_floor_div(room, dim_of_operand(node, "frame_step"));

    struct shape shape = {2, {dim_of_input(node, 0, 0), pare_dim_add(moves, pare_dim_of(1))}};
    /* ONNX's checker takes another default than its specification. */
    if (!pare_node_attribute(node, "onesided"))
        length = pare_dim_unknown();
    shape_push(&shape, pare_node_int(node, "onesided", 1) ? one_sided(length) : length);
    shape_push(&shape, pare_dim_of(2));
    return infer_result(c, node, &shape);
}

static pare_status infer_string_normalizer(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    shape_set(&shape, -1, pare_dim_unknown());
    return infer_shape(c, 0, PARE_STRING, &shape);
}

static pare_status infer_string_split(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    infer_shape(c, 1, PARE_INT64, &shape);
    shape_push(&shape, pare_dim_unknown());
    return infer_shape(c, 0, PARE_STRING, &shape);
}

static pare_status infer_tf_idf(pare_inference *c, const pare_node *node)
{
    size_t count;
    const int64_t *indexes = pare_node_ints(node, "ngram_indexes", &count);
    int64_t last = -1;
    for (size_t i = 0; i < count; i++)
        last = indexes[i] > last ? indexes[i] : last;

    struct shape shape = shape_of_input(node, 0);
    shape_set(&shape, -1, pare_dim_add(pare_dim_of(last), pare_dim_of(1)));
    return infer_shape(c, 0, PARE_FLOAT, &shape);
}

const struct shape_rule signal_shape_rules[] = {
    {"", "BlackmanWindow HammingWindow HannWindow", infer_window},
    {"", "DFT", infer_dft},
    {"", "MelWeightMatrix", infer_mel_weights},
    {"", "STFT", infer_stft},
    {"", "StringNormalizer", infer_string_normalizer},
    {"", "StringSplit", infer_string_split},
    {"", "TfIdfVectorizer", infer_tf_idf},
    {0},
};
